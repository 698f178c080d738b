"""Rules that lower parallel loops to nests of `scf.for`, in row-major order."""

from collections.abc import Sequence

from .....ir import Failure, Op
from .....ir.mlir.attributes import index
from .....ir.mlir.ssa.cfg_edit import CfgEdit
from .....ir.mlir.ssa.drafts import Argument, BlockDraft, Draft, Operand
from .....strategies import rule
from .... import arith
from ...ops.checks import only_block
from ...ops.loops import for_
from ...ops.parallel import Bound, forall, parallel
from ...ops.terminators import yield_
from ...rules.regions import inline, terminator


@rule(parallel, produces=["scf"])
def lower_parallel(op: Op) -> Op:
    """parallel (i, j) init(x) { reduce(y) { f } } =>

    for i iter_args(a = x) { for j iter_args(b = a) { yield f(b, y) } }
    """
    return _serial(op, parallel.dimensions(op))


@rule(forall, produces=["arith", "scf"])
def lower_forall(op: Op) -> Op | Failure | None:
    """forall (i, j) { body } => for i { for j { body } }, if it shares no tensors"""
    if op.inits or any(terminator(op.body).children()):
        return Failure("it writes to shared tensors, so it has to be bufferized first")
    dimensions = forall.dimensions(op)
    return _serial(op, dimensions) if dimensions else inline(op, op.body)


def _serial(op: Op, dimensions: Sequence[tuple[Bound, Bound, Bound]]) -> Op:
    """Insert a nest of empty loops, and move the parallel loop's body and reductions into it."""
    outermost = op.insert(_nest(op, dimensions))
    op, blocks = op.ir_revisit(outermost), [only_block(outermost.body)]
    for _ in dimensions[1:]:
        blocks.append(only_block(blocks[-1].ops[-2].body))
    edit, end, reduce = CfgEdit(op), terminator(blocks[-1].region), terminator(op.body)
    edit.splice(only_block(op.body), [block.arguments[0] for block in blocks], end)
    reductions = reduce.regions if op.results else ()
    for total, value, region in zip(blocks[-1].arguments[1:], reduce.operands, reductions):
        edit.splice(only_block(region), [total, value], end)
    edit.set_operands(end, [terminator(region).operands[0] for region in reductions])
    edit.replace(op, outermost.results)
    return edit.finish()


def _nest(op: Op, dimensions: Sequence[tuple[Bound, Bound, Bound]]) -> Draft:
    ivs = only_block(op.body).arguments
    carried = [[Argument(result.type) for result in op.results] for _ in dimensions]
    inits: list[Sequence[Operand]] = [op.inits, *carried]
    ops: list[Draft] = [yield_(carried[-1])]
    for iv, bounds, given, taken in reversed(list(zip(ivs, dimensions, inits, carried))):
        body = BlockDraft(ops, [Argument(index, iv.name, iv.location), *taken])
        lower, upper, step = (arith.constant(b, index) if isinstance(b, int) else b for b in bounds)
        loop = for_(lower, upper, step, given, body=body)
        ops = [loop, yield_(loop.results)]
    names = tuple(result.name for result in op.results)
    return Draft.__new__(Draft).ir_fill(loop.head, loop.operands, loop.regions, names=names)

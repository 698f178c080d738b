"""The canonicalization rules of linalg."""

from typing import Any

from ...drivers.mlir.folding import simplifies
from ...ir import Op
from .. import tensor
from . import generated, named  # noqa: F401  (importing it registers the named ops)
from .ops import transpose
from .structured import Structured


def _copied(op: Any) -> list[int] | None:
    """The operand from which each output is copied, if the body only yields its arguments."""
    block = op.body.entry
    last, arguments = block.terminator, block.arguments
    if last != block.first or not all(value in arguments for value in last.operands):
        return None
    return [value.index for value in last.operands]


@simplifies(Structured)
def drop_identity(op: Op) -> Op | None:
    """op(x, into y) => x, if it copies each element of x to the same place

    On memrefs x must be y. So it must in a `copy`, which is there to make a new buffer later.
    """
    sources, operands = _copied(op), op.operands
    if not sources:
        return None
    maps = op.indexing_maps
    for output, source in enumerate(sources, len(op.inputs)):
        x, y = operands[source], operands[output]
        replaces_all = op.results and maps[output].is_permutation and op.name != "linalg.copy"
        if maps[source] != maps[output] or not (x == y or (replaces_all and x.type is y.type)):
            return None
    return op.replace(*(operands[source] for source in sources)) if op.results else op.erase()


@simplifies(transpose)
def join_transposes(op: Op) -> Op | None:
    """transpose(transpose(x, p), q) => transpose(x, [p[i] for i in q])"""
    inner: Any = op.input.op
    if not isinstance(inner, transpose) or not _copied(op) == _copied(inner) == [0]:
        return None
    joined = transpose(inner.input, op.init, [inner.permutation[i] for i in op.permutation])
    return op.replace(joined.but(attributes=op.attributes))


@simplifies(tensor.dim)
def dim_of_structured(op: Op) -> Op | None:
    """dim(op(x, into y), i) => dim(y, i)"""
    source = op.operands[0]
    if not isinstance(source, Structured):
        return None
    return op.set_operand(0, source.outputs[source.index])


@simplifies(tensor.extract)
def extract_of_fill(op: Op) -> Op | None:
    """extract(fill(x, into y), i) => x"""
    source: Any = op.operands[0]
    if not isinstance(source, generated.fill) or _copied(source) != [0]:
        return None
    return op.replace(source.inputs[0]) if source.inputs[0].type is op.type else None

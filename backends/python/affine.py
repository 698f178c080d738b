"""Translations of the affine ops. An expression is computed exactly, and poison if it overflows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any

from ...ir import Op
from ...ir.core.trampoline import Task
from ...ir.mlir.attributes import index
from ...ir.mlir.store.registry import definition
from ..errors import Unsupported
from .control import grid_loop_header
from .memrefs import ATOMICS
from .plan import attribute
from .scalars import expression
from .writer import Writer, translates

_OPERATORS = {
    "+": "({} + {})",
    "*": "({} * {})",
    "floordiv": "({} // positive({}))",
    "ceildiv": "(-(-{} // positive({})))",
    "mod": "({} % positive({}))",
}
_MAX_TEXT = 80
"""A longer subexpression gets a variable, since Python limits the nesting of parentheses."""

_IDENTITIES = {
    **dict.fromkeys(["addi", "ori", "xori", "maxui"], "0"),
    **dict.fromkeys(["andi", "minui"], "-1"),
    **dict.fromkeys(["maxnumf", "minnumf"], "float('nan')"),
    "muli": "{t}.wrap(1)",
    "maxsi": "-{t}.half",
    "minsi": "{t}.half - 1",
    "addf": "0.0",
    "mulf": "1.0",
    "maximumf": "-float('inf')",
    "minimumf": "float('inf')",
}


def _maps(w: Writer, op: Op) -> list[list[str]]:
    """Return the text of each expression of each of the op's maps, or of its set."""
    known: Any = definition(op.name)
    return [
        [_text(w, each, w.names(values), map.num_dims) for each in expressions]
        for map, _, values in known.applications(op)
        for expressions in [map.constraints if op.name == "affine.if" else map.results]
    ]


def _text(w: Writer, root: Any, names: Sequence[str], dims: int) -> str:
    texts: dict[Any, str] = {}
    for node in root.walk():
        if hasattr(node, "position"):
            text = names[node.position + dims * node.is_symbolic]
        elif hasattr(node, "value"):
            text = str(node.value)
        else:
            text = _OPERATORS[node.kind].format(texts[node.lhs], texts[node.rhs])
        texts[node] = text if len(text) <= _MAX_TEXT else _saved(w, text)
    return f"{w.kind(index)}.fitted({texts[root]})" if hasattr(root, "kind") else texts[root]


def _saved(w: Writer, text: str) -> str:
    w.line(f"{(name := w.temporary('part'))} = {text}")
    return name


def _extreme(function: str, texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else f"{function}({', '.join(texts)})"


@translates("affine", "apply min max")
def _apply(w: Writer, op: Op) -> None:
    w.emit(op.results, _extreme("least" if op.name == "affine.min" else "greatest", *_maps(w, op)))


@translates("affine", "load")
def _load(w: Writer, op: Op) -> None:
    w.emit(op.results, f"{w.name(op.memref)}.load({', '.join(*_maps(w, op))})")


@translates("affine", "store")
def _store(w: Writer, op: Op) -> None:
    w.line(f"{w.name(op.memref)}.store({', '.join([w.name(op.value), *_maps(w, op)[0]])})")


@translates("affine", "prefetch")
def _prefetch(w: Writer, op: Op) -> None:
    w.line("pass")


def _radices(w: Writer, op: Op) -> list[str]:
    return [str(each) if isinstance(each, int) else w.name(each) for each in op.radices]


@translates("affine", "delinearize_index")
def _delinearize(w: Writer, op: Op) -> None:
    rest = w.name(op.linear_index)
    for result, radix in zip(op.results[::-1], _radices(w, op)[::-1]):
        w.emit([result], f"{rest} % positive({radix})")
        rest = _saved(w, f"{rest} // {radix}")
    w.emit(op.results[:1], rest)


@translates("affine", "linearize_index")
def _linearize(w: Writer, op: Op) -> None:
    total = "0"
    for digit, radix in zip(w.names(op.multi_index), ["0", *_radices(w, op)]):
        total = _saved(w, f"{total} * {radix} + {digit}")
    w.emit(op.results, f"{w.kind(index)}.fitted({total})")


@translates("affine", "if")
def _if(w: Writer, op: Op) -> Task[None]:
    pairs = zip(_maps(w, op)[0], op.condition.equalities)
    test = " and ".join(f"{text} {'==' if is_equality else '>='} 0" for text, is_equality in pairs)
    for header, region in zip([f"if {test}", "else"], op.regions):
        if region.entry:
            with w.indented(header):
                yield w.region(region, op.results)


@translates("affine", "for")
def _for(w: Writer, op: Op) -> Task[None]:
    bounds = ", ".join(map(_extreme, ["greatest", "least"], _maps(w, op)))
    counter, *carried = op.body.entry.arguments
    w.assign(carried, op.inits)
    with w.indented(f"for {w.targets([counter])[0]} in steps({bounds}, {op.step})"):
        w.use_fuel()
        yield w.region(op.body, carried)
    w.assign(op.results, carried)


@translates("affine", "parallel")
def _parallel(w: Writer, op: Op) -> Task[None]:
    """Iterations run in row-major order, and each reduction starts from its identity."""
    sides = ("greatest", op.lower_bounds_groups), ("least", op.upper_bounds_groups)
    bounds = [
        [_extreme(function, [*islice(texts, size)]) for size in sizes.values]
        for (function, sizes), texts in zip(sides, map(iter, _maps(w, op)))
    ]
    names = [ATOMICS[each.value] for each in attribute(op, "reductions")]
    for total, name in zip(op.results, names):
        if name not in _IDENTITIES:
            raise Unsupported.at(op, f"cannot be run with the reduction '{name}'")
        w.emit([total], _IDENTITIES[name].format(t=w.kind(total.type)))
    with w.indented(grid_loop_header(w, op.body.entry, *bounds, [*map(str, op.steps)])):
        w.use_fuel()
        last = yield w.block(op.body.entry)
        for total, value, name in zip(op.results, last.operands, names):
            kind = w.kind(total.type)
            w.emit([total], expression(name, w.names([total, value]), kind, kind))

"""The ops of the builtin dialect."""

from collections.abc import Iterable

from ...ir import BlockDraft, Draft, Op
from ...ir.mlir.kit import (
    PURE,
    STRING,
    SYMBOL_NAME,
    Many,
    Mismatch,
    OpDef,
    Property,
    Results,
    Traits,
    operands,
    prop,
    region,
    results,
)
from ...ir.mlir.kit.opdef import Folded


class module(
    OpDef,
    name="builtin.module",
    traits=Traits(isolated=True, graph=True, symbol=True, symbol_table=True),
    syntax="($sym_name^)? attr-dict-with-keyword $body",
    default_dialect="builtin",
):
    """The root op of a program, which is a symbol table."""

    sym_name: Property[str | None] = prop(SYMBOL_NAME, default=None)
    sym_visibility: Property[str | None] = prop(STRING, default=None)
    body = region(single_block=True)

    def __init__(self, ops: Iterable[Draft] = (), name: str | None = None) -> None:
        self.ir_build(sym_name=name, body=BlockDraft(ops))

    @classmethod
    def verify(cls, op: Op) -> None:
        if op.body.entry.arguments:
            raise Mismatch("region should have no arguments")
        for key in op.attributes:
            if "." not in key:
                rule = "can only contain attributes with dialect-prefixed names"
                raise Mismatch(f"{rule}, found: '{key}'")


class unrealized_conversion_cast(
    OpDef,
    name="builtin.unrealized_conversion_cast",
    traits=PURE,
    syntax="($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
):
    """Treats values as values of other types, until a later conversion removes the cast."""

    inputs: Many = operands()
    outputs: Results = results()

    @classmethod
    def verify(cls, op: Op) -> None:
        if not op.results:
            raise Mismatch("expected at least one result for cast operation")

    @classmethod
    def fold(cls, op: Op) -> Folded:
        """cast(xs) => xs and cast(cast(xs)) => xs, if the results have the types of xs"""
        candidates = [op.operands]
        inner = op.operands[0].op if op.operands else None
        if inner is not None and inner.name == op.name and inner.results == op.operands:
            candidates.append(inner.operands)
        for values in candidates:
            is_cyclic = not set(values).isdisjoint(op.results)  # possible in a graph region
            if values and tuple(each.type for each in values) == op.head.types and not is_cyclic:
                return values
        return None

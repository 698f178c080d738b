"""The builtin dialect: modules, and casts that a conversion has yet to resolve."""

from collections.abc import Iterable

from ..ir.kit import (
    PURE,
    STRING,
    SYMBOL_NAME,
    Many,
    OpDef,
    Results,
    Traits,
    operands,
    prop,
    region,
    results,
)
from ..ir.ssa.drafts import BlockDraft, Draft

__all__ = ["module", "unrealized_conversion_cast"]


class module(
    OpDef,
    name="builtin.module",
    traits=Traits(isolated=True, graph=True, symbol=True, symbol_table=True),
    syntax="($sym_name^)? attr-dict-with-keyword $body",
    default_dialect="builtin",
):
    """A table of symbols, and the root of every program."""

    sym_name = prop(SYMBOL_NAME, default=None)
    sym_visibility = prop(STRING, default=None)
    body = region(single_block=True)

    def __init__(self, ops: Iterable[Draft] = (), name: str | None = None) -> None:
        self._build(sym_name=name, body=BlockDraft(ops))


class unrealized_conversion_cast(
    OpDef,
    name="builtin.unrealized_conversion_cast",
    traits=PURE,
    syntax="($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
):
    """Stands for values of some types as values of others."""

    inputs: Many = operands()
    outputs: Results = results()

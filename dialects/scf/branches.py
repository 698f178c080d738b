"""Choosing between regions."""

from attrs import evolve

from ...ir.errors import IRError
from ...ir.kit import (
    ARROW_TYPES,
    BOOL,
    PURE,
    BodyLike,
    OpDef,
    build_body,
    check_passed,
    operand,
    passed_on,
    region,
    results,
)
from ...ir.ssa.drafts import Operand
from .terminators import yield_


class if_(
    OpDef,
    name="scf.if",
    traits=evolve(PURE, recursive=True),
    syntax="$condition `` custom<Arrow>(type($outputs)) $then (`else` $otherwise^)? attr-dict",
    directives={"Arrow": ARROW_TYPES},
):
    """Runs one of two regions, and gives what it yields: `scf.if_(c, lambda: x, lambda: y)`."""

    condition = operand(BOOL)
    outputs = results()
    then = region(terminator="scf.yield")
    otherwise = region(terminator="scf.yield", default=())

    def __init__(
        self, condition: Operand, then: BodyLike, otherwise: BodyLike | None = None
    ) -> None:
        first = build_body(then, (), yield_)
        second = () if otherwise is None else build_body(otherwise, (), yield_)
        types = passed_on(first, "scf.yield") or []
        if types and otherwise is None:
            raise IRError("'scf.if' op has results, so it needs `otherwise`")
        check_passed("scf.if", second, "scf.yield", types)
        self._build(condition=condition, outputs=types, then=first, otherwise=second)

"""`select`: a test of an op's name and attributes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...ir.core.failure import NO_MATCH, WRONG_HEAD, Failure
from ...ir.core.handle import Handle
from ...ir.mlir import attributes as builtin
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store.registry import definition
from ...strategies.budget import Budget
from ...strategies.core import Guarantees, Result, Strategy, combinator, primitive
from ...strategies.heads import as_heads
from .conversion.target import checked_name


@combinator
def select(*ops: str | type | Mapping[str, object], **attributes: object) -> Strategy:
    """Succeed, changing nothing, at an op that has one of these names and all these attributes.

    A name is that of an op or a dialect, or an op's class. With none, any op will do. Attributes
    and properties are given as keywords, or in a mapping. A number matches at any width, and `True`
    matches a unit attribute too. A string matches a string, a symbol, an enum's case, or the
    attribute's MLIR text. `...` stands for any value, and None for none.
    """
    wanted = {
        k: v for each in (*ops, attributes) if isinstance(each, Mapping) for k, v in each.items()
    }
    keys = as_heads([each for each in ops if not isinstance(each, Mapping)]) or frozenset()
    names = sorted(str(checked_name(key)) for key in keys)
    if not all(isinstance(key, str) for key in (*keys, *wanted)) or not (names or wanted):
        raise TypeError("select takes names of ops or attributes, as in select('scf.for', tag=1)")
    builtin.DictionaryAttr({k: v for k, v in wanted.items() if v is not None and v is not ...})
    other = Failure(f"it is for {' or '.join(map(repr, names)) or 'ops'}", nearness=WRONG_HEAD)

    def apply(here: Handle, budget: Budget) -> Result:
        if not isinstance(here, Op) or here.is_vacant:
            return other
        if names and here.name not in keys and here.name.partition(".")[0] not in keys:
            return other
        for key, value in wanted.items():
            found = here.properties.get(key, here.attributes.get(key))
            if not _matches(found, value) and not _is_case(here, key, value):
                has = (
                    f"its '{key}' is {str(found)[:80]}"
                    if found is not None
                    else f"it has no '{key}'"
                )
                return Failure(
                    has, nearness=WRONG_HEAD if found is None and not names else NO_MATCH
                )
        return here

    heads = keys if names and all("." in name for name in names) else None
    return primitive(apply, Guarantees(heads, local=True))


def _is_case(op: Op, key: str, wanted: object) -> bool:
    """Whether the op's definition reads the property `key` as the string `wanted`."""
    known = definition(op.name) if isinstance(wanted, str) else None
    return known is not None and key in known.fields and bool(getattr(op, key) == wanted)


def _matches(found: Any, wanted: Any) -> bool:
    match wanted, found:
        case _, None:
            return wanted is None or wanted is False
        case True, builtin.UnitAttr():
            return True
        case str(), builtin.StringAttr(text) | builtin.SymbolRefAttr(text, ()) if text == wanted:
            return True
        case str(), _:
            return str(found) == wanted
        case int(), builtin.IntegerAttr() if not isinstance(wanted, bool):
            return wanted in (found.value, found.unsigned)
        case int() | float(), builtin.FloatAttr() if not isinstance(wanted, bool):
            return found is builtin.FloatAttr(wanted, found.type)
        case list() | tuple(), builtin.ArrayAttr():
            return len(found) == len(wanted) and all(map(_matches, found, wanted))
        case list() | tuple(), builtin.DenseArrayAttr():
            return found.values == tuple(wanted)
    return wanted is ... or (wanted is not None and found is builtin.as_attribute(wanted))

"""Calling the Python functions that a pattern names, and checking what they return."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any, TypeAlias

from ....ir import Draft, IRError, Op, ParseError, Value
from ....ir.mlir.attributes import as_attribute, as_type
from ....ir.mlir.ssa.drafts import DraftResult
from ....strategies.groups import unknown
from ..ops.types import ATTRIBUTE, OPERATION, TYPE, element_of
from .model import Line, Pattern

Natives: TypeAlias = Mapping[str, Callable[..., Any]]


def call(pattern: Pattern, line: Line, natives: Natives, arguments: list[Any]) -> Any:
    what = "native constraint" if line.kind == "apply_native_constraint" else "native rewrite"
    if line.name not in natives:
        raise pattern.error(line, unknown(what, str(line.name), natives))
    function = natives[str(line.name)]
    try:
        return function(*arguments)
    except TypeError:
        try:
            signature(function).bind(*arguments)
        except TypeError as error:
            problem = f"the {what} '{line.name}' cannot take {len(arguments)} arguments: {error}"
            raise pattern.error(line, problem) from None
        except ValueError:  # it has no signature
            pass
        raise


def outputs(pattern: Pattern, line: Line, returned: Any) -> list[Any]:
    """Convert what a native function returned to the pdl types of the instruction's results."""
    count = len(line.outputs)
    items = [returned] if count == 1 else returned
    if not isinstance(items, list | tuple) or len(items) != count:
        raise pattern.error(line, f"'{line.name}' must return {count} results, not {returned!r}")
    found = []
    for variable, given in zip(line.outputs, items):
        sort = pattern.sorts[variable]
        element = element_of(sort)
        try:
            if element is sort:
                found.append(_as_sort(sort, given))
            else:
                found.append(tuple(_as_sort(element, each) for each in given))
        except (TypeError, IRError, ParseError):
            raise pattern.error(
                line, f"'{line.name}' must return a {sort}, not {given!r}"
            ) from None
    return found


def _as_sort(sort: object, given: Any) -> Any:
    if sort is ATTRIBUTE:
        return as_attribute(given)
    if sort is TYPE:
        return as_type(given)
    if isinstance(given, Op | Draft):
        if sort is OPERATION:
            return given
        if len(given.results) == 1:
            return given.results[0]
    elif sort is not OPERATION and isinstance(given, Value | DraftResult):
        return given
    raise TypeError(given)

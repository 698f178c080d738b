"""Evaluating, swapping and inverting the predicates of `cmpi` and `cmpf`.

Most end in a relation such as "lt", after a letter for signed, unsigned, ordered or unordered.
"""

import operator
from typing import Any

_SWAPPED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_INVERSE = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
_INVERSE_SPECIAL = {"true": "false", "false": "true", "ord": "uno", "uno": "ord"}


def holds(relation: str, a: Any, b: Any) -> bool:
    return bool(getattr(operator, relation)(a, b))


def holds_for_floats(predicate: str, a: Any, b: Any) -> bool:
    if a != a or b != b:
        return predicate == "true" or predicate.startswith("u")
    if predicate in _INVERSE_SPECIAL:
        return predicate in ("true", "ord")
    return holds(predicate[1:], a, b)


def swap_predicate(predicate: str) -> str:
    """The equivalent predicate for swapped operands."""
    return predicate[:-2] + _SWAPPED.get(predicate[-2:], predicate[-2:])


def invert_predicate(predicate: str) -> str:
    """The negation of an integer predicate."""
    return predicate[:-2] + _INVERSE[predicate[-2:]]


def invert_float_predicate(predicate: str) -> str:
    if predicate in _INVERSE_SPECIAL:
        return _INVERSE_SPECIAL[predicate]
    return ("u" if predicate[0] == "o" else "o") + _INVERSE[predicate[1:]]


def integer_predicate(relation: str, is_signed: bool) -> str:
    """The signed or unsigned `cmpi` predicate for a relation such as "lt"."""
    return relation if relation in ("eq", "ne") else ("s" if is_signed else "u") + relation

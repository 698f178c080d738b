"""Evaluating, swapping and inverting the predicates of `cmpi` and `cmpf`.

Most end in a relation such as "lt", after a letter for signed, unsigned, ordered or unordered.
"""

import operator
from typing import Any

_MIRRORED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
_OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
_OPPOSITE_WHOLE = {"true": "false", "false": "true", "ord": "uno", "uno": "ord"}


def holds(relation: str, a: Any, b: Any) -> bool:
    return bool(getattr(operator, relation)(a, b))


def holds_of_floats(predicate: str, a: Any, b: Any) -> bool:
    if a != a or b != b:
        return predicate == "true" or predicate.startswith("u")
    if predicate in _OPPOSITE_WHOLE:
        return predicate in ("true", "ord")
    return holds(predicate[1:], a, b)


def mirrored(predicate: str) -> str:
    """The equivalent predicate for swapped operands."""
    return predicate[:-2] + _MIRRORED.get(predicate[-2:], predicate[-2:])


def opposite(predicate: str) -> str:
    """The negation of an integer predicate."""
    return predicate[:-2] + _OPPOSITE[predicate[-2:]]


def opposite_of_floats(predicate: str) -> str:
    if predicate in _OPPOSITE_WHOLE:
        return _OPPOSITE_WHOLE[predicate]
    return ("u" if predicate[0] == "o" else "o") + _OPPOSITE[predicate[1:]]


def on_integers(relation: str, is_signed: bool) -> str:
    """The signed or unsigned `cmpi` predicate for a relation such as "lt"."""
    return relation if relation in ("eq", "ne") else ("s" if is_signed else "u") + relation

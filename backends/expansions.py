"""The meanings of users' ops, as expansions into ops that can be run and proved."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from ..ir import IRError, Op, verify
from .errors import Unsupported

F = TypeVar("F", bound=Callable[[Any], Any])

_EXPANSIONS: dict[str, Callable[[Op], Any]] = {}
_MAX_ROUNDS = 20
"""How deep expansions may use each other."""


def expands(*ops: Any) -> Callable[[F], F]:
    """A decorator that gives ops a meaning, so that they can be run, checked and proved.

    Name each op by its class or as a string. The function takes one such op, and returns what
    `op.replace` takes: drafts of arith, scf or other ops that have a meaning, or existing values.
    It may also return the edited `Op`, as a rule does, or None if this op has no meaning.
    """
    names = [getattr(op, "op_name", op) for op in ops]
    if not names or not all(isinstance(name, str) and "." in name for name in names):
        raise TypeError("expands takes the classes or names of ops, as in @expands('toy.clamp')")

    def register(function: F) -> F:
        _EXPANSIONS.update(dict.fromkeys(names, function))
        return function

    return register


def expanded(start: Op) -> Op:
    """`start` in a version of its program where the ops that have expansions are replaced."""
    now, rounds = start.root, 0
    refused: set[int] = set()
    while _EXPANSIONS and (
        found := [op for op in now.walk() if op.name in _EXPANSIONS and op.ir_slot not in refused]
    ):
        if (rounds := rounds + 1) > _MAX_ROUNDS:
            raise Unsupported.at(found[0], "has an expansion that does not end")
        for old in reversed(found):  # inner ops first, since an expansion may copy its regions
            if (result := _expand(old.ir_with_version(now.ir_version))) is None:
                refused.add(old.ir_slot)
            else:
                now = result.root
    if not rounds:
        return start
    end = start.ir_revisit(now)
    try:
        verify(end)
    except IRError as error:
        error.add_note("after the expansion of ops by their @expands functions")
        raise
    return end


def _expand(op: Op) -> Op | None:
    try:
        new = _EXPANSIONS[op.name](op)
        if isinstance(new, Op) and new.ir_version.step is not op.ir_version.step:
            return new
        return None if new is None else op.replace(new)
    except IRError as error:
        raise Unsupported.at(op, f"cannot be expanded: {error}") from error

"""Rules on trees that know which names are in scope.

An environment is a function of a place, so there is nothing to undo when a scope ends or a rule
fails. It is kept in the zipper's frames, which an edit above or beside the place replaces.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import Parameter, signature
from typing import Any, TypeAlias

from pyrsistent import PMap, pmap

from ...ir.core.failure import NO_MATCH, Failure
from ...ir.core.handle import Handle
from ...ir.tree.cursor import Cursor
from ...ir.tree.frames import Frame
from ...ir.tree.shapes import SHAPES, is_node
from ..budget import Budget
from ..core import Admitted, Heads, Result, Strategy, frozen_argument
from ..expression import Expression, find, pickles_by_name
from ..rules import as_heads, blame, record

Environment: TypeAlias = "PMap[Any, Any]"
_Scopes: TypeAlias = "Environment | dict[int, _Scopes]"
"""One environment for all of a value, or else the scopes of some of its parts, by index."""


class Binders:
    """How a language's nodes bind names for their children. Make one with `binders`."""

    def __init__(self, function: Callable[..., Any], heads: Heads, initial: Environment) -> None:
        self._function, self._heads, self._initial = function, heads, initial
        self._classes = tuple(head for head in heads or [object] if isinstance(head, type))
        self.__doc__ = function.__doc__

    def at(self, place: Cursor) -> Environment:
        """The environment at a place in a tree."""
        if not isinstance(place, Cursor):
            raise TypeError(f"{self} needs a place in a tree, not {type(place).__name__}")
        # A frame notes the environment of its node, or of the node that holds its container.
        env, below = self._initial, []
        while (frame := place.ir_frame) is not None:
            below.append((place, frame))
            if id(self) in frame.notes:
                env = frame.notes[id(self)].outer
                break
            place = Cursor(frame.value, place.ir_path[0], frame.above, place.ir_version)
        for place, frame in reversed(below):
            note = frame.notes.setdefault(id(self), _Note(self, env))
            if place is below[0][0] or is_node(place.node):
                env = self._inside(place, frame, note)
        return env

    def rule(self, *heads: Any) -> Callable[[Callable[..., Any]], Any]:
        """Like `rule`, for a function of a node and its environment, and of any parameters."""
        keys = as_heads(heads)

        def decorate(function: Callable[..., Any]) -> Any:
            parameters = list(signature(function).parameters.values())
            if len(parameters) < 2:
                raise TypeError(f"{function.__name__} must take a node and an environment")
            if all(each.default is not Parameter.empty for each in parameters[2:]):
                return _ScopedRule(self, keys, function, Expression(function, function.__name__))

            @wraps(function)
            def family(*args: Any, **kwargs: Any) -> Strategy:
                args = tuple(map(frozen_argument, args))
                named = tuple((key, frozen_argument(value)) for key, value in kwargs.items())
                signature(function).bind(None, None, *args, **kwargs)
                made = Expression(family, function.__name__, args, named)
                return _ScopedRule(self, keys, function, made)

            family.makes_strategies = True  # type: ignore[attr-defined]
            return family

        return decorate

    def _inside(self, place: Cursor, frame: Frame, note: _Note) -> Environment:
        """The environment that the nearest node above gives to this place."""
        way, holder, path = [place.ir_path[1]], frame, place.ir_path
        while not holder.shape.is_node and holder.above is not None:
            holder, path = holder.above, path[0]
            way.append(path[1])
        if not holder.shape.is_node or not isinstance(holder.value, self._classes):
            return note.outer
        is_as_found = place.node is frame.parts[way[0]]
        scopes = note.scopes if is_as_found else None
        if scopes is None:
            for _ in way:
                place = place.ir_up()
            # A constructor of the user's may simplify the binder away before its time.
            node = place.node if type(place.node) is type(holder.value) else holder.value
            given = self._function(node, note.outer)
            scopes = {} if given is None else self._by_index(node, given)
            if is_as_found:
                note.scopes = scopes
        while isinstance(scopes, dict):
            scopes = scopes.get(way.pop(), note.outer) if way else note.outer
        return scopes

    def _by_index(self, value: Any, given: Any) -> _Scopes:
        if isinstance(given, PMap):
            return given
        if not isinstance(given, dict | list | tuple):
            raise TypeError(f"{self} must give environments, or dicts or lists of them: {given!r}")
        shape = SHAPES[type(value)]
        parts = shape.split(value) if shape else ()
        indices = {shape.label(value, at): at for at in range(len(parts))} if shape else {}
        scopes = {}
        for key, inner in given.items() if isinstance(given, dict) else enumerate(given):
            at = indices.get(f".{key}", indices.get(f"[{key!r}]"))
            if at is None:
                raise TypeError(f"{self} binds in {key!r}, which a {type(value).__name__} lacks")
            if not isinstance(inner, PMap) and (below := SHAPES[type(parts[at])]) and below.is_node:
                raise TypeError(f"{self} must give {key!r} an environment, such as env.set(k, v)")
            scopes[at] = self._by_index(parts[at], inner)
        return scopes

    @property
    def _parts(self) -> tuple[Any, ...]:
        return self._function, self._heads, self._initial

    def __repr__(self) -> str:
        return self._function.__name__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Binders) and self._parts == other._parts

    def __hash__(self) -> int:
        return hash(self._function)

    def __reduce__(self) -> tuple[Any, ...]:
        if pickles_by_name(self, self._function, "_function"):
            return find, (self._function.__module__, self._function.__qualname__)
        return Binders, self._parts


def binders(
    *heads: Any, initial: Mapping[Any, Any] | None = None
) -> Callable[[Callable[..., Any]], Binders]:
    """Make `function(node, env)` say how nodes of these classes, or any, bind names.

    It returns the environments of the children that differ from `env`, by field: for a let,
    `{"body": env.set(node.name, node.value)}`. A field that is a list or a dict may be given a
    list or a dict of environments. It must be pure. `initial` is what is bound at the root.
    """
    keys = as_heads(heads)
    return lambda function: Binders(function, keys, pmap(initial or {}))


class _Note:
    __slots__ = ("outer", "owner", "scopes")

    def __init__(self, owner: Binders, outer: Environment) -> None:
        self.owner = owner  # so that its id stays its own
        self.outer = outer
        self.scopes: _Scopes | None = None


class _ScopedRule(Strategy):
    """It counts as local, because a sweep sees from the frames' notes where it looked further."""

    _binders: Binders

    def __init__(
        self, scope: Binders, heads: Heads, function: Callable[..., Any], made: Expression
    ) -> None:
        name, args, kwargs = str(made), made.args or (), dict(made.kwargs)

        def apply(here: Any, budget: Budget) -> Result:
            if not admitted[here.ir_key]:
                return self.mismatch(here)
            try:
                env = scope.at(here)
                outcome = function(here.node, env, *args, **kwargs)
                if outcome is None or isinstance(outcome, Failure):
                    return Failure("no match", nearness=NO_MATCH) if outcome is None else outcome
                edited: Handle = here.ir_replace(outcome)
                return record(name, here, edited, budget)
            except Exception as error:
                blame(error, name, here)
                raise

        super().__init__(apply, heads, expression=made)
        admitted = Admitted(self)
        vars(self).update(_binders=scope, __doc__=function.__doc__)

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) and self._binders == getattr(other, "_binders", None)

    __hash__ = Strategy.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        made = self.expression
        if made.args is not None or pickles_by_name(self, made.function):
            return super().__reduce__()
        return _ScopedRule, (self._binders, self.heads, made.function, made)

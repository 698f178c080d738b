"""Rules on trees that know which names are in scope.

An environment is a function of a place, so there is nothing to undo when a scope ends or a rule
fails. It is cached in the zipper's frames, which an edit above or beside the place replaces.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import update_wrapper
from inspect import Signature
from itertools import count
from typing import Any, TypeAlias, Unpack

from pyrsistent import PMap, pmap

from ...ir.core.signatures import signature
from ...ir.tree.cursor import Cursor
from ...ir.tree.frames import Frame
from ...ir.tree.shapes import Shapes
from ..heads import Heads, as_heads
from ..pickling import PickledByName, Recipe
from ..rules import RuleOptions, rule
from ..with_place import WithPlace

Environment: TypeAlias = "PMap[Any, Any]"
_Scopes: TypeAlias = "Environment | dict[int, _Scopes]"
"""One environment for all of a value, or else the scopes of some of its parts, by index."""


class Binders(PickledByName):
    """How a language's nodes bind names for their children. Make one with `binders`."""

    def __init__(
        self,
        function: Callable[..., Any],
        heads: Heads,
        initial: Environment,
        references: Mapping[type, str] | None = None,
    ) -> None:
        self._references = dict(references or {})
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
            if place is below[0][0] or place.ir_shapes.is_node(place.node):
                env = self._inside(place, frame, note)
        return env

    def rule(
        self, *heads: Any, **options: Unpack[RuleOptions]
    ) -> Callable[[Callable[..., Any]], Any]:
        """Like `rule`, for a function of a node, its environment and any further parameters."""
        place = options.get("place", False)
        return lambda function: rule(*heads, **options)(
            _WithEnvironment(WithPlace(function) if place else function, self, place)
        )

    def free(self, subject: Any) -> frozenset[Any]:
        """The names that a tree, or the subtree at a place, refers to and does not itself bind."""
        return frozenset(name for env, names in self._uses(subject) for name in names - {*env})

    def fresh(self, place: Cursor, base: str = "x") -> str:
        """The first of `x`, `x1`, `x2`... that is neither bound at `place` nor found below it."""
        taken = {*self.at(place)}.union(*({*env, *names} for env, names in self._uses(place)))
        names = (f"{base}{number or ''}" for number in count())
        return next(name for name in names if name not in taken)

    def _uses(self, subject: Any) -> list[tuple[Environment, set[Any]]]:
        """Each environment that a subtree makes, with the names that it refers to there."""
        if not self._references:
            raise TypeError(f"{self} does not know what refers to a name: give it references=")
        inner = Binders(self._function, self._heads, pmap())
        top = subject if isinstance(subject, Cursor) else Cursor(subject)
        found: dict[int, tuple[Environment, set[Any]]] = {}
        for place in Cursor(top.node, _version=top.ir_version).walk():
            _, names = found.setdefault(id(env := inner.at(place)), (env, set()))
            for cls, field in self._references.items():
                if isinstance(place.node, cls):
                    names.add(getattr(place.node, field))
        return list(found.values())

    def _inside(self, place: Cursor, frame: Frame, note: _Note) -> Environment:
        """The environment that the nearest node above gives to this place."""
        indices_up, holder, path = [place.ir_path[1]], frame, place.ir_path
        while not holder.shape.is_node and holder.above is not None:
            holder, path = holder.above, path[0]
            indices_up.append(path[1])
        if not holder.shape.is_node or not isinstance(holder.value, self._classes):
            return note.outer
        is_unchanged = not place.is_vacant and place.node is frame.parts[indices_up[0]]
        scopes = note.scopes if is_unchanged else None
        if scopes is None:
            for _ in indices_up:
                place = place.ir_up()
            # A constructor of the user's may simplify the binder away when it is rebuilt.
            node = place.node if type(place.node) is type(holder.value) else holder.value
            given = self._function(node, note.outer)
            scopes = {} if given is None else self._by_index(node, given, place.ir_shapes)
            if is_unchanged:
                note.scopes = scopes
        while isinstance(scopes, dict):
            scopes = scopes.get(indices_up.pop(), note.outer) if indices_up else note.outer
        return scopes

    def _by_index(self, value: Any, given: Any, shapes: Shapes) -> _Scopes:
        if isinstance(given, PMap):
            return given
        if not isinstance(given, dict | list | tuple):
            raise TypeError(f"{self} must give environments, or dicts or lists of them: {given!r}")
        shape = shapes[type(value)]
        parts = shape.split(value) if shape else ()
        indices = {shape.label(value, at): at for at in range(len(parts))} if shape else {}
        scopes = {}
        for key, inner in given.items() if isinstance(given, dict) else enumerate(given):
            at = indices.get(f".{key}", indices.get(f"[{key!r}]"))
            if at is None:
                raise TypeError(f"{self} binds in {key!r}, which a {type(value).__name__} lacks")
            if not isinstance(inner, PMap) and (below := shapes[type(parts[at])]) and below.is_node:
                raise TypeError(f"{self} must give {key!r} an environment, such as env.set(k, v)")
            scopes[at] = self._by_index(parts[at], inner, shapes)
        return scopes

    @property
    def _parts(self) -> tuple[Any, ...]:
        return self._function, self._heads, self._initial, self._references

    def __repr__(self) -> str:
        return self._function.__name__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Binders) and self._parts == other._parts

    def __hash__(self) -> int:
        return hash(self._function)

    def _named_after(self) -> Callable[..., Any]:
        return self._function

    def _recipe(self) -> Recipe:
        return Binders, self._parts


def binders(
    *heads: Any,
    initial: Mapping[Any, Any] | None = None,
    references: Mapping[type, str] | None = None,
) -> Callable[[Callable[..., Any]], Binders]:
    """Make `function(node, env)` say how nodes of these classes, or any, bind names.

    It returns the environments of the children that differ from `env`, by field: for a let,
    `{"body": env.set(node.name, node.value)}`. A field that is a list or a dict may be given a
    list or a dict of environments. It must be pure. `initial` is what is bound at the root.

    `free` and `fresh` need `references`: for each class that refers to a name, the field that holds
    it, as in `{Var: "name"}`.
    """
    keys = as_heads(heads)
    return lambda function: Binders(function, keys, pmap(initial or {}), references)


class _Note:
    __slots__ = ("outer", "owner", "scopes")

    def __init__(self, owner: Binders, outer: Environment) -> None:
        self.owner = owner  # keeps it alive, so that its id is not reused
        self.outer = outer
        self.scopes: _Scopes | None = None


class _WithEnvironment:
    """Adapts a function of a node and its environment to take a handle.

    Its rule is still `local`: a sweep sees from the frames' notes where an environment was read.
    """

    takes_place = True

    def __init__(self, function: Callable[..., Any], scope: Binders, place: bool) -> None:
        parameters = list(signature(function).parameters.values())
        if len(parameters) < 2:
            raise TypeError(f"{function.__name__} must take a node and an environment")
        update_wrapper(self, function)
        self.__signature__ = Signature([parameters[0], *parameters[2:]])
        self.function, self.scope, self.passes_place = function, scope, place

    def __call__(self, place: Cursor, /, *args: Any, **kwargs: Any) -> Any:
        environment = self.scope.at(place)
        return self.function(
            place if self.passes_place else place.node, environment, *args, **kwargs
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _WithEnvironment) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash(self.function)

    def __reduce__(self) -> tuple[Any, ...]:
        return _WithEnvironment, (self.function, self.scope, self.passes_place)

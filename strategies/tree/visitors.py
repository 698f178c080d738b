"""The code of a normaliser: for each class, functions that return a normal form.

A *visitor* takes a value from the tree. A *maker* takes the fields of a node of a right side, which
are normal already, and builds the node only if no equation applies to it. Both go on to the right
side of the equation that does, and so never look again at what its variables are bound to.

Each is generated twice. One calls the others, and has `room` for only so many levels of calls. It
then passes the work to its twin, a generator that yields its calls to `finish`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import NoneType
from typing import Any

from pyrsistent import PVector

from ...ir.core.failure import Failure
from ...ir.core.trampoline import finish
from ...ir.tree.cursor import NOT_NODES
from ...ir.tree.records import read
from ...ir.tree.shape import Shape
from ...ir.tree.shapes import SHAPES, fields
from ..equations.classes import is_plain
from ..equations.compiling import Case, takes_in_order
from ..equations.conditions import Conditions, Scope
from ..equations.equation import Equation
from ..equations.patterns import Items, Literal, Node, Pattern, Rest, Variable, subpatterns, walk
from ..rules import RuleIndex
from .sharing import holders

_ODD = NOT_NODES | {NoneType, Failure}

_SHARED = """\
if run.has_met(node):
    return run.reuse(node, path)
since = len(run.log)
result = ({call} visit(node, path, room, run))
run.known[id(node)] = node, result, path, since, len(run.log)
return result"""

_PART = """\
visit = visitors[type({old})]
if visit is None:
    {new} = {old}
elif holders({old}) > run.unshared{slack}:
    {new} = ({call} shared(visit, {old}, (path, {at}, depth), room, run))
else:
    {new} = ({call} visit({old}, (path, {at}, depth), room, run))"""


class HandOver(Exception):
    """This run needs the general loop."""


class _Table(dict[type, Any]):
    def __init__(self, make: Callable[[type], Any]) -> None:
        self.make = make

    def __missing__(self, cls: type) -> Any:
        made = self[cls] = self.make(cls)
        return made


class Visitors:
    """The functions for some equations. They are generated as classes are met."""

    def __init__(self, equations: Sequence[Equation], deep: Visitors | None = None) -> None:
        self.index, self.deep, self.call = RuleIndex(equations), deep, "" if deep else "yield"
        self.shapes: dict[type, Shape | None] = deep.shapes if deep else {}
        """The shapes that the code relies on."""
        parts = (part for equation in equations for part in walk(equation.left))
        self.matched = {part.cls for part in parts if isinstance(part, Node)}
        self.visitors, self.makers = _Table(self._visitor), _Table(self._maker)
        lines = _SHARED.format(call=self.call).splitlines()
        self.shared = Scope().compile("shared(visit, node, path, room, run)", lines)

    def children(self, cls: type) -> list[str] | None:
        """The fields that hold the children of a record. None for any other class."""
        shape, declared = self.shapes.setdefault(cls, SHAPES[cls]), fields(cls)
        if shape is None or declared is None or shape.is_custom or shape.adopt:
            return None
        return [name for name, has_children, _ in declared if has_children]

    def _visitor(self, cls: type) -> Any:
        names, shape, scope = self.children(cls), SHAPES[cls], Scope()
        for base in self.matched:
            # Variables are taken to be normal, so what they match must have been visited.
            if issubclass(cls, base) and not set(self.children(base) or ()) <= set(names or ()):
                raise HandOver
        if shape is None and (fields(cls) or not issubclass(cls, tuple | list | PVector)):
            return None
        if shape is None or (names is None and shape.is_node):
            raise HandOver
        lines, part = ["depth = path[2] + 1"], partial(_PART.format, call=self.call)
        if names is None:
            lines += [f"parts, since = {scope.name(shape.open)}(node), len(run.log)"]
            lines += ["for at in range(len(parts)):", "    part = parts[at]"]
            lines += _indented(part(old="part", new="parts[at]", at="at", slack=" + 1").split("\n"))
            lines += ["if len(run.log) == since: return node"]
        else:
            known = {name: f"new{at}" for at, name in enumerate(names)}
            for at, name in enumerate(names):
                lines += [f"old{at} = {read(name)}"]
                lines += part(old=f"old{at}", new=f"new{at}", at=at, slack="").split("\n")
            data = {name: read(name) for name, _, _ in fields(cls) or ()}
            lines += self._equations(cls, data | known, scope)
            kept = " and ".join(f"new{at} is old{at}" for at in range(len(names)))
            lines += [f"if {kept or True}: return node", f"parts = [{', '.join(known.values())}]"]
        lines += [f"return {scope.name(shape.join)}(node, parts)"]
        return self._compile("visitors", cls, "node, path, room, run", lines, scope)

    def _maker(self, cls: type) -> Any:
        known = {name: f"new{at}" for at, (name, _, _) in enumerate(fields(cls) or ())}
        scope, parts = Scope(), ", ".join(known.values())
        lines = [*self._equations(cls, known, scope), f"return {scope.name(cls)}({parts})"]
        return self._compile("makers", cls, f"path, room, run, {parts}", lines, scope)

    def _compile(self, kind: str, cls: type, names: str, lines: list[str], scope: Scope) -> Any:
        scope.update(visitors=self.visitors, makers=self.makers, shared=self.shared, cls=cls)
        scope.update(holders=holders, finish=finish, odd=_ODD, HandOver=HandOver)
        if self.deep is None:
            return scope.compile(f"deep({names})", [*lines, "yield"])
        twin = f"{scope.name(getattr(self.deep, kind))}[cls]({names})"
        lines = [f"if not room: return finish({twin})", "room -= 1", *lines]
        return scope.compile(f"shallow({names})", lines)

    def _equations(self, cls: type, known: dict[str, str], scope: Scope) -> Iterator[str]:
        for equation in self.index[cls]:
            name, redex = scope.name(equation.name), ", ".join(known.values())
            for variant in equation.variants:
                case = Case(equation, Conditions(scope, variant, cls, known))
                normal = case.names.keys() - self._unvisited(equation.left)
                body = ["log = run.log", f"log.append((path, {name}))"]
                body += [f"if len(log) > run.stop: run.review(path, [{name}, {redex}])"]
                body += [f"result = {self._normal(equation.right, 'path', 0, case, normal)}"]
                if not self._is_made(equation.right):
                    body += ["if type(result) in odd: raise HandOver"]
                yield f"if {case.test}:"
                yield from _indented([*case.loads, f"if {case.checks}:"])
                yield from _indented(_indented([*body, "return result"]))

    def _unvisited(self, left: Pattern, is_in_tree: bool = True) -> set[str]:
        """The variables that are bound inside data."""
        if isinstance(left, Variable | Rest):
            return set() if is_in_tree else {left.name}
        parts = [(part, is_in_tree) for part in subpatterns(left)]
        if isinstance(left, Node):
            children = self.children(left.cls) or ()
            parts = [(part, is_in_tree and name in children) for name, part in left.fields]
        return set().union(*(self._unvisited(*part) for part in parts))

    def _is_made(self, right: Pattern) -> bool:
        """Whether it is a node that may as well be built after its children are normal."""
        if not isinstance(right, Node) or self.children(right.cls) is None:
            return False
        names = [name for name, _, _ in fields(right.cls) or ()]
        is_whole = names == list(dict(right.fields))
        return is_whole and is_plain(right.cls) and takes_in_order(right.cls, names)

    def _normal(self, right: Pattern, path: str, depth: int, case: Case, normal: set[str]) -> str:
        """The source for the normal form of a part of a right side, which will be at `path`."""

        def below(part: Pattern, at: object) -> str:
            inner = f"({path}, {at}, path[2] + {depth + 1})"
            return self._normal(part, inner, depth + 1, case, normal)

        match right:
            case Variable(name) | Rest(name) if name in normal:
                return case.value(right)
            case Literal(value) if self.shapes.setdefault(type(value), SHAPES[type(value)]) is None:
                return case.value(right)
            case Node(cls, parts) if self._is_made(right):
                children = self.children(cls) or []
                made = ", ".join(
                    below(part, children.index(name)) if name in children else case.value(part)
                    for name, part in parts
                )
                if not self.index[cls]:
                    return f"{case.scope.name(cls)}({made})"
                return f"({self.call} makers[{case.scope.name(cls)}]({path}, room, run, {made}))"
            case Items(kind, items) if kind in (tuple, list) and _are_rests_normal(right, normal):
                at, texts = "0", []
                for item in items:
                    texts.append(below(item, at))
                    at += f" + len({case.names[item.name]})" if type(item) is Rest else " + 1"
                return f"{case.scope.name(kind)}([{', '.join(texts)}])"
        is_data = f"(visit := visitors[type(made := {case.value(right)})]) is None"
        settled = f"({self.call} shared(visit, run.unknown(made), {path}, room, run))"
        return f"(made if {is_data} else {settled})"


def _are_rests_normal(items: Items, normal: set[str]) -> bool:
    return all(item.name in normal for item in items.items if type(item) is Rest)


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]

"""`trees`: a generator of trees, derived from the field annotations of their classes."""

from __future__ import annotations

import collections.abc as abc
import dataclasses
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from functools import partial
from math import inf
from types import NoneType, UnionType
from typing import Annotated, Any, ForwardRef, Literal, TypeVar, Union, get_args, get_origin

import attrs

from ..ir.core.signatures import annotations_of, signature
from . import ast_grammar
from .generator import Generator, Inputs, examples
from .literals import FLOATS, INTEGERS, NAMES, NATURALS
from .terms import Domain, Form, Sort

_SCALARS = {
    int: INTEGERS,
    float: FLOATS,
    str: NAMES,
    bool: Domain((False, True)),
    bytes: Domain((b"", b"a")),
    NoneType: Domain((None,)),
    ast_grammar.Natural: NATURALS,
}
_COLLECTIONS = {tuple: tuple, list: list, abc.Sequence: tuple, frozenset: frozenset, set: set}
_SHORT, _LONGEST = 3, 20
"""Four collections in five are short. The others have only leaves, so that inputs stay small."""


def trees(
    *classes: Any, overrides: Mapping[Any, Inputs | type] | None = None, depth: int = 4
) -> Generator:
    """Generate trees of `classes`: attrs classes, dataclasses, named tuples or unions of them.

    A base class stands for its subclasses. A field annotated `object` or `Any`, or not annotated,
    holds any of `classes`. `overrides` maps a type, or a field written as `"Num.value"`, to another
    annotation, a list of values or a Hypothesis strategy.

    `classes` may also be those of `ast` expressions and operators. `ast.expr` stands for a common
    set of them, and with `ast.Expression` the inputs are ready for `compile`.
    """
    if not classes:
        raise TypeError("trees() needs the classes of the nodes, as in trees(Num, Add)")
    builder = _GrammarBuilder(classes, overrides or {})
    root = builder.sort(ast_grammar.root_of(classes), None, "the root")
    if unused := [key for key in builder.overrides if key not in builder.overridden]:
        raise ValueError(f"the override for {unused[0]!r} matches no field or type of these trees")
    names = ", ".join(getattr(each, "__name__", None) or str(each) for each in classes)
    return Generator(f"trees({names})", root, builder.forms, depth)


class _GrammarBuilder:
    """Translates annotations into the sorts and forms of a grammar."""

    def __init__(self, roots: tuple[Any, ...], overrides: Mapping[Any, Any]) -> None:
        self.roots, self.overrides = roots, overrides
        self.overridden: set[Any] = set()
        self.forms: dict[Sort, list[Form]] = {}
        self.by_annotation: dict[Any, list[Form]] = {}
        # String annotations can name a class defined in a function only through this table.
        given = [each for root in roots for each in get_args(root) or [root]]
        self.names = {each.__name__: each for each in given if isinstance(each, type)}

    def sort(self, hint: Any, owner: type | None, where: str) -> Sort:
        options = [where] if where in self.overrides else [*self.alternatives(hint, owner, where)]
        sort = _Union(tuple(dict.fromkeys(options)))
        if sort not in self.forms:
            self.forms[sort] = []
            for option in sort.options:
                if option not in self.by_annotation:
                    # A class may occur in its own fields. Both uses share one form.
                    made = self.make(option, owner, where)
                    self.by_annotation.setdefault(option, made)
                self.forms[sort] += self.by_annotation[option]
        return sort

    def alternatives(self, hint: Any, owner: type | None, where: str) -> Iterator[Any]:
        inner: Any
        if isinstance(hint, str | ForwardRef):
            inner = [self.resolve(hint, owner, where)]
        elif get_origin(hint) is Annotated:
            inner = get_args(hint)[:1]
        elif isinstance(hint, dataclasses.InitVar) or hint is dataclasses.InitVar:
            inner = [getattr(hint, "type", object)]
        elif hint in self.overrides:
            inner = None
        elif ast_grammar.is_ast(hint):
            yield from ast_grammar.concrete(hint, self.names.values())
            return
        elif hint is object or hint is Any:
            inner = self.roots
        elif get_origin(hint) in (Union, UnionType):
            inner = get_args(hint)
        elif isinstance(hint, TypeVar):
            inner = hint.__constraints__ or [hint.__bound__ or object]
        elif hasattr(hint, "__supertype__") or hasattr(hint, "__value__"):  # NewType, `type X =`
            inner = [getattr(hint, "__supertype__", None) or hint.__value__]
        elif _is_record(get_origin(hint)):
            inner = [get_origin(hint)]
        elif isinstance(hint, type) and (subclasses := _subclasses(hint)):
            inner = None
            yield from subclasses
            if not _is_record(hint) or inspect.isabstract(hint) or not _fields(hint):
                return
        else:
            inner = None
        if inner is None:
            yield NoneType if hint is None else hint
        for each in inner or ():
            yield from self.alternatives(each, owner, where)

    def resolve(self, hint: str | ForwardRef, owner: type | None, where: str) -> Any:
        modules = [sys.modules.get(base.__module__) for base in (owner or object).__mro__[::-1]]
        scope = {name: value for m in modules if m for name, value in vars(m).items()}
        try:
            if isinstance(hint, ForwardRef) and sys.version_info >= (3, 14):
                # Its text alone may refer to parts of the annotation that were already evaluated.
                return hint.evaluate(globals=scope, locals=self.names)
            text = hint if isinstance(hint, str) else hint.__forward_arg__
            return eval(text, scope | self.names)  # as `typing.get_type_hints` does
        except NameError as error:
            raise TypeError(f"{where}: {error}. Pass that class to trees() as well") from None

    def make(self, hint: Any, owner: type | None, where: str) -> list[Form]:
        if hint in self.overrides:
            return self.override(hint, owner)
        return self.derive(hint, owner, where)

    def derive(self, hint: Any, owner: type | None, where: str) -> list[Form]:
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        if hint in _SCALARS:
            return [Form(hint.__name__, domain=_SCALARS[hint])]
        if origin is Literal or (isinstance(hint, type) and issubclass(hint, Enum)):
            return [Form(str(hint), domain=Domain(arguments or tuple(hint)))]
        if ast_grammar.is_ast(hint):
            return [self.ast_form(hint, fields) for fields in ast_grammar.variants(hint)]
        if _is_record(hint):
            self.names.setdefault(hint.__name__, hint)
            fields = _fields(hint)
            parts = [self.sort(type_, hint, f"{hint.__name__}.{name}") for name, _, type_ in fields]
            keywords = [keyword for _, keyword, _ in fields]
            return [Form(hint.__name__, tuple(parts), partial(_construct, hint, keywords))]
        if origin is tuple and arguments and arguments[-1] is not ...:
            parts = [self.sort(each, owner, f"an item of {where}") for each in arguments]
            return [Form("tuple", tuple(parts), lambda *items: items, depth=0.25)]
        if origin in _COLLECTIONS:
            item = self.sort(arguments[0] if arguments else object, owner, f"an item of {where}")
            return _repeated((item,), lambda *items: _COLLECTIONS[origin](items))
        if origin in (dict, abc.Mapping):
            pair = [self.sort(x, owner, f"an item of {where}") for x in arguments or (str, object)]
            return _repeated(tuple(pair), lambda *flat: dict(zip(flat[::2], flat[1::2])))
        raise TypeError(f"{where}: cannot make a {hint!r}. Give it values with overrides=")

    def ast_form(self, cls: type, fields: Mapping[str, Any]) -> Form:
        parts = [self.sort(hint, None, f"{cls.__name__}.{name}") for name, hint in fields.items()]
        return Form(cls.__name__, tuple(parts), partial(ast_grammar.construct, cls, list(fields)))

    def override(self, key: Any, owner: type | None) -> list[Form]:
        given = self.overrides[key]
        if isinstance(given, type) or get_origin(given):
            where = f"the override for {key!r}"
            options = self.alternatives(given, owner, where)
            forms = [form for each in options for form in self.derive(each, owner, where)]
        else:
            forms = [Form(str(key), domain=Domain(examples(given)))]
        self.overridden.add(key)
        return forms


@attrs.frozen
class _Union:
    options: tuple[Any, ...]

    def __str__(self) -> str:
        return " or ".join(getattr(each, "__name__", str(each)) for each in self.options)


def _is_record(cls: Any) -> bool:
    return isinstance(cls, type) and (
        attrs.has(cls)
        or dataclasses.is_dataclass(cls)
        or (issubclass(cls, tuple) and hasattr(cls, "_fields"))
    )


def _subclasses(cls: type) -> list[type]:
    """Return the concrete record classes that derive from a user's class."""
    if cls.__module__ == "builtins" or issubclass(cls, Enum):
        return []
    # `slots=True` creates a second class, and the original stays listed until it is collected.
    latest = {(each.__module__, each.__qualname__): each for each in type.__subclasses__(cls)}
    found = []
    for each in latest.values():
        subclasses = _subclasses(each)
        if _is_record(each) and not inspect.isabstract(each) and (_fields(each) or not subclasses):
            found.append(each)
        found += subclasses
    return found


def _fields(cls: Any) -> list[tuple[str, str, Any]]:
    """Return the name, keyword and annotation of each field that the constructor takes."""
    hints = {k: v for base in cls.__mro__[::-1] for k, v in annotations_of(base).items()}
    declared = {name: (name, hints.get(name, object)) for name in getattr(cls, "_fields", ())}
    if dataclasses.is_dataclass(cls):
        declared = {f.name: (f.name, f.type) for f in dataclasses.fields(cls) if f.init}
    for f in attrs.fields(cls) if attrs.has(cls) else ():
        declared |= {f.alias: (f.name, f.type or object)} if f.init else {}
    # The constructor has the last word: it may take an `InitVar`, or be written by hand.
    taken = signature(cls).parameters.values()
    keywords = [p.name for p in taken if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    if len(keywords) < len(taken):
        keywords = list(declared)
    own = annotations_of(cls.__init__) if inspect.isfunction(cls.__init__) else {}
    declared = {k: (k, hint) for k, hint in (own | hints).items()} | declared
    found = (declared.get(keyword, (keyword, object)) for keyword in keywords)
    return [(name, keyword, hint) for keyword, (name, hint) in zip(keywords, found)]


def _construct(cls: type, keywords: list[str], *values: Any) -> Any:
    try:
        return cls(**dict(zip(keywords, values)))
    except Exception as error:
        error.add_note(f"while making a {cls.__name__} of {values}: narrow it with overrides=")
        raise


def _repeated(parts: tuple[Sort, ...], make: Callable[..., Any]) -> list[Form]:
    form = partial(Form, "items", payload=make)
    weight = _LONGEST - _SHORT
    short = [form(parts * n, variant=n, depth=0.25, weight=weight) for n in range(_SHORT + 1)]
    return short + [form(parts * n, variant=n, depth=inf) for n in range(_SHORT + 1, _LONGEST + 1)]

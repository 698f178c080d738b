"""The one thing that strategies know of an IR."""

from __future__ import annotations

import sys
from abc import abstractmethod
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias

from .failure import Failure
from .history import NO_LABELS, Version
from .notices import NOTICES

if TYPE_CHECKING:
    from .events import Audience
    from .ssa.value import Value

Key: TypeAlias = type | str | None
"""What rules are indexed by: a node's class, an op's name, or None where there is nothing."""

Sweep: TypeAlias = "Generator[Handle, Any, Handle]"
"""Yields places at which to try a strategy, is sent each outcome, and returns where it began."""


class Handle:
    """One place in one version of an immutable program. It is always truthy.

    Two handles are equal when they are the same place in the same version.
    """

    __slots__ = ("_version",)

    _version: Version

    _patience: ClassVar[int]
    """How many rewrites of a small program of this kind take a few seconds."""
    _stride: ClassVar[int] = sys.maxsize
    """The most rewrites to allow between two looks at how a run is going."""

    def __bool__(self) -> Literal[True]:
        return True

    def unwrap(self) -> Self:
        """This handle. A `Failure` raises instead."""
        return self

    @property
    @abstractmethod
    def root(self) -> Any:
        """The whole program."""

    @property
    @abstractmethod
    def parent(self) -> Self | None:
        """The place that this one is a child of."""

    @abstractmethod
    def children(self) -> Iterator[Self]:
        """The places directly below this one, in order."""

    def walk(self, *, post_order: bool = False) -> Iterator[Self]:
        """This place and all below it: each before its children, or with `post_order` after."""
        if not post_order:
            yield self
        stack = [(self, self.children())]
        while stack:
            for child in stack[-1][1]:
                if not post_order:
                    yield child
                stack.append((child, child.children()))
                break
            else:
                place = stack.pop()[0]
                if post_order:
                    yield place

    def track(self, later: Handle | Failure) -> Self | Failure:
        """This place in the version of `later`, or a `Failure` that says where it went."""
        if isinstance(later, Failure):
            return later
        if not later._version.step.descends_from(self._version.step):
            return Failure(f"the version given does not descend from that of {self._describe()}")
        return self._follow(later)

    def with_label(self, name: str, place: Handle | Value | None = None) -> Self:
        """This handle, in a version where `name` labels this place, or `place`. It is no edit.

        On SSA, `place` may be a value, which `labelled_value` gives back.
        """
        place = self if place is None else place
        version = self._version
        labels = version.labels.set(name, place._in(place._version.but(NO_LABELS, None)))
        return self._in(version.but(labels, version.audience))

    def without_label(self, name: str, reason: str) -> Self:
        """This handle, in a version where `name` labels nothing, and reading it says why."""
        version = self._version
        return self._in(version.but(version.labels.set(name, reason), version.audience))

    def labelled(self, name: str) -> Self | Failure:
        """The place that `name` labels, in this version. For a value, the op that defines it."""
        found = self._labelled(name)
        if isinstance(found, Handle | Failure):
            return found  # type: ignore[return-value]
        return found.op or Failure(f"the label {name!r} is on an argument, which has no op")

    def _labelled(self, name: str) -> Any:
        labels = self._version.labels
        if name not in labels:
            places = sorted(k for k in labels if k != NOTICES and not isinstance(labels[k], str))
            known = ", ".join(map(repr, places)) or "none"
            return Failure(f"there is no label {name!r} (labels: {known})")
        if isinstance(labels[name], str):
            return Failure(f"there is no {name!r}: {labels[name]}")
        found = labels[name].track(self)
        if isinstance(found, Failure):
            return Failure(f"the label {name!r} is gone: {found.reason}")
        return found

    # What follows is the engine's side of a handle.

    @property
    @abstractmethod
    def _key(self) -> Key: ...

    @property
    @abstractmethod
    def _subject(self) -> Any:
        """What a rule's function is given."""

    @abstractmethod
    def _adopt(self, outcome: Any) -> Handle:
        """The handle meant by what a rule's function returned for `_subject`."""

    @abstractmethod
    def _confine(self, later: Any) -> Handle:
        """`later` if it is at or below this place, and otherwise this place in its version."""

    def _keep(self, later: Any) -> Handle:
        """`_confine`, for the result of a strategy that ran below here and may have moved away."""
        found: Handle = later
        return found

    def _fuse_origins(self, result: Any) -> Handle:
        """The result of a rewrite here, with whatever stands for several things saying so."""
        found: Handle = result
        return found

    @abstractmethod
    def _in(self, version: Any) -> Self:
        """This place in a version that differs only in its labels and audience."""

    @abstractmethod
    def _revisit(self, later: Any) -> Self:
        """This position in the version of `later`, whatever has been put there."""

    def _next_visit(self, later: Any) -> Self | None:
        """`_revisit`, for a child's turn in a traversal: None if it has since left its parent."""
        return self._revisit(later)

    def _return(self, later: Any) -> Self | Failure:
        """`_revisit`, after edits that may have been anywhere."""
        return self._revisit(later)

    @abstractmethod
    def _follow(self, later: Any) -> Self | Failure:
        """`track`, for a version known to descend from this one."""

    @abstractmethod
    def _describe(self) -> str:
        """Where and what this is, in a few words, for messages."""

    @abstractmethod
    def _size(self, enough: int) -> int:
        """Roughly how many places the program has. If they must be counted, stop at `enough`."""

    @abstractmethod
    def _bulk(self) -> int:
        """How many nodes the program has, with one that is in several places counted once."""

    def _has_outgrown(self, limit: int) -> bool:
        """Does the program take up more than so many nodes?"""
        return self._bulk() > limit

    def _is_too_deep(self, start: Any) -> bool:
        """Is this place nested far deeper than is usual, or than any in the program of `start`?"""
        return False

    @abstractmethod
    def _sweep(self, admits: Callable[[Key], bool], post_order: bool, local: bool) -> Sweep:
        """Offer the first place where a strategy makes an edit, again and again, until none does.

        Places are offered in the order of `walk`, from the start after each edit, except those
        where the outcome is known to be failure. The strategy fails wherever `admits` does, and if
        it is `local` it sees no labels, and of a tree only the node.
        """

    def _rescan(self, admits: Callable[[Key], bool], post_order: bool) -> Sweep:
        """`_sweep`, remembering nothing."""
        here = self
        while True:
            for place in here.walk(post_order=post_order):
                if admits(place._key) and (result := (yield place)):
                    here = here._revisit(result)
                    break
            else:
                return here

    def _heard_by(self, audience: Audience | None) -> Self:
        version = self._version
        if version.audience is audience:
            return self
        return self._in(version.but(version.labels, audience))

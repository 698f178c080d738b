"""`Handle`: the interface between strategies and an IR."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Generator, Hashable, Iterator
from copy import copy
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol, Self, TypeAlias

from .errors import IRError
from .failure import Failure
from .history import NO_LABELS, Step, Version, relabelled
from .meter import Meter
from .notices import NOTICES
from .replacement import Replacement

if TYPE_CHECKING:
    from .events import ListenerSet

Key: TypeAlias = type | str | None
"""What rules are indexed by: a node's class, an op's name, or None at a vacant place."""

Sweep: TypeAlias = "Generator[Handle, Any, Handle]"
"""Yields places at which to try a strategy, is sent each result, and returns where it began."""


AnyHandle: TypeAlias = Any
"""A handle of whichever IR is running. A listener may use it as an `Op` or a `Cursor` unchecked."""


class Trackable(Protocol):
    """What a label can name: a handle, or another part of a program, such as an MLIR value."""

    @property
    def ir_version(self) -> Version: ...
    def ir_with_version(self, version: Any) -> Trackable: ...
    def track(self, later: Handle | Failure) -> Trackable | Failure: ...


class Handle:
    """One place in one version of an immutable program. It is always truthy.

    Two handles are equal when they are the same place in the same version.

    To add an IR, derive a class from this one. It must define `root`, `parent`, `children`,
    `ir_position`, `ir_subject`, `ir_replace`, `ir_revisit` and `ir_describe`. The other `ir_`
    members have working defaults. Rules do not need these members: the prefix keeps them apart
    from the fields of ops, which are read as attributes of a handle.
    """

    __slots__ = ("ir_version",)

    ir_version: Version
    """The version that this place is in. Pass it on to the handles of the parent and children."""
    ir_meter: ClassVar[Meter] = Meter()

    def __init__(self, version: Version | None = None) -> None:
        """A place in `version`, or by default in the first version of a new program."""
        self.ir_version = version or Version(Step())

    def __init_subclass__(cls, **options: Any) -> None:
        # As `ABC` does, but without its metaclass, which would slow down `isinstance`.
        super().__init_subclass__(**options)
        members = {
            name: member for base in cls.__mro__[::-1] for name, member in vars(base).items()
        }
        missing = (n for n, m in members.items() if getattr(m, "__isabstractmethod__", False))
        cls.__abstractmethods__ = frozenset(missing)  # type: ignore[attr-defined]

    def __bool__(self) -> Literal[True]:
        return True

    def __eq__(self, other: object) -> bool:
        return (
            type(other) is type(self)
            and self.ir_version.step is other.ir_version.step
            and self.ir_position == other.ir_position
        )

    def __hash__(self) -> int:
        return hash(self.ir_position)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {self.ir_describe()}>"

    def unwrap(self) -> Self:
        """Return this handle. On a `Failure`, the method of this name raises an exception."""
        return self

    @property
    @abstractmethod
    def root(self) -> Any:
        """The whole program."""

    @property
    @abstractmethod
    def parent(self) -> Self | None:
        """The place that this one is a child of, or None at the top."""

    @abstractmethod
    def children(self) -> Iterator[Self]:
        """The places directly below this one, in order."""

    def walk(self, *, post_order: bool = False) -> Iterator[Self]:
        """This place and all places below it, parents first, or last with `post_order`."""
        if not post_order:
            yield self
        stack = [(self, iter(self.children()))]
        while stack:
            for child in stack[-1][1]:
                if not post_order:
                    yield child
                stack.append((child, iter(child.children())))
                break
            else:
                place = stack.pop()[0]
                if post_order:
                    yield place

    def track(self, later: Handle | Failure) -> Self | Failure:
        """This place in the version of `later`, or a `Failure` that says why it is not there."""
        if isinstance(later, Failure):
            return later
        if not later.ir_version.step.descends_from(self.ir_version.step):
            return Failure(f"the version given does not descend from that of {self.ir_describe()}")
        return self.ir_track(later)

    def with_label(self, name: str, place: Trackable | None = None) -> Self:
        """This handle, in a version where `name` labels `place`, or by default this place.

        Setting a label is not an edit. On MLIR, `place` may be a value: see `Op.labelled_value`.
        """
        place = self if place is None else place
        return self._set_label(name, place.ir_with_version(place.ir_version.but(NO_LABELS, None)))

    def without_label(self, name: str, reason: str) -> Self:
        """This handle, in a version where looking up the label `name` fails with `reason`."""
        return self._set_label(name, reason)

    def _set_label(self, name: str, target: Trackable | str) -> Self:
        version = self.ir_version
        return self.ir_with_version(
            version.but(relabelled(version.labels, name, target), version.listeners)
        )

    def labelled(self, name: str) -> Self | Failure:
        """The place that `name` labels, in this version."""
        found: Self | Failure = find_label(self, name)
        return found

    # What an IR must define, besides `root`, `parent` and `children`.

    @property
    @abstractmethod
    def ir_position(self) -> Hashable:
        """What identifies this place within its version, such as an index or a path."""

    @property
    @abstractmethod
    def ir_subject(self) -> Any:
        """What a rule's function is called with: the node here, or else this handle."""

    @abstractmethod
    def ir_replace(self, new: Any) -> Handle:
        """Put what a rule's function returned at this place. End with `ir_record`."""

    @abstractmethod
    def ir_revisit(self, later: Any) -> Self:
        """This position in the version of `later`, whatever is there now.

        `later` is the result of a strategy that ran at this place, below it or at a sibling.
        Traversals use it to move on to the next child, and to return to where they began.
        """

    @abstractmethod
    def ir_describe(self) -> str:
        """Where and what this place is, in a few words, for messages."""

    def ir_record(self, after: Self) -> Self:
        """Record an edit here: return `after`, in the version that follows this one.

        Listeners are told that `after` replaced this place. Call it, and do not override it.
        """
        old = self.ir_version
        step = Step(old.step, self.ir_position)
        after = after.ir_with_version(Version(step, old.labels, old.listeners))
        if old.listeners is not None and old.listeners.hooks:
            step.events = Replacement(old.listeners, self, after)
        return after

    # What an IR may define.

    @property
    def ir_key(self) -> Key:
        """What the heads of rules are matched against. By default, the class of `ir_subject`."""
        return type(self.ir_subject)

    def ir_track(self, later: Any) -> Self | Failure:
        """`track`, for a version that descends from this one.

        By default it is `ir_revisit`, unless a place above this one has been replaced. Override it
        if an edit can also move or remove a place that is not below the edit.
        """
        above, place = set(), self.parent
        while place is not None:
            above.add(place.ir_position)
            place = place.parent
        for step in later.ir_version.step.back_to(self.ir_version.step):
            if step.where in above:
                return Failure(f"{step.author} replaced a node above {self.ir_describe()}")
        return self.ir_revisit(later)

    def ir_equivalent(self, other: Any) -> bool:
        """`equivalent`, for two handles of this class. By default, `==` on their subjects."""
        return bool(self.ir_subject == other.ir_subject)

    def ir_text(self) -> str:
        """The whole program, as traces and reports show it. By default, `str(self.root)`."""
        return str(self.root)

    def ir_sweep(self, admits: Callable[[Key], bool], post_order: bool, local: bool) -> Sweep:
        """The loop of `normalize`, `innermost` and `greedy`: yield places until no edit is made.

        By default it walks from this place again after each edit, which is quadratic. An override
        must lead to the same edits, but may skip places where it knows that the strategy fails.
        The strategy fails at each key that `admits` rejects. For `local`, see `Guarantees`.
        """
        here = self
        while True:
            for place in here.walk(post_order=post_order):
                if admits(place.ir_key) and (result := (yield place)):
                    here = here.ir_revisit(result)
                    break
            else:
                return here

    # The rest is internal. Trees and MLIR override it for speed, or because ops can move.

    def ir_with_version(self, version: Any) -> Self:
        """This place in a version that has the same program."""
        moved = copy(self)
        object.__setattr__(moved, "ir_version", version)
        return moved

    def ir_with_listeners(self, listeners: ListenerSet | None) -> Self:
        """This place in a version whose edits are reported to `listeners`."""
        version = self.ir_version
        if version.listeners is listeners:
            return self
        return self.ir_with_version(version.but(version.labels, listeners))

    def ir_return(self, later: Any) -> Self | Failure:
        """`ir_revisit`, after edits that may have been anywhere in the program."""
        return self.ir_track(later)

    def ir_revisit_child(self, later: Any) -> Self | None:
        """`ir_revisit` for the next child of a traversal, or None if it has left its parent."""
        return self.ir_revisit(later)

    def ir_spliced(self, later: Any) -> list[Self] | None:
        """The places that this one has become in the version of `later`, unless it is still one."""
        return None

    def ir_confine(self, later: Any) -> Handle:
        """Check a handle that a user's function returned, and keep it at or below this place."""
        if not later.ir_version.step.descends_from(self.ir_version.step):
            raise IRError("the handle returned is in an unrelated version")
        here = self.ir_return(later)
        if not here:
            raise IRError(f"a strategy may not replace what encloses its place: {here.reason}")
        return later if here._encloses(later) else here

    def _encloses(self, other: Self | None) -> bool:
        while other is not None and other != self:
            other = other.parent
        return other is not None

    def ir_clamp(self, later: Any) -> Handle:
        """`later` if it is still at or below this place, or else this place in its version."""
        return later  # type: ignore[no-any-return]

    def ir_finish_rewrite(self, result: Any) -> Handle:
        """Complete a rewrite that was not a single edit here. MLIR fuses locations in it."""
        if not result.ir_version.step.descends_from(self.ir_version.step):
            raise IRError(f"{type(self).__name__}.ir_replace must return self.ir_record(place)")
        return result  # type: ignore[no-any-return]


def find_label(here: Handle, name: str) -> Any:
    """What the label `name` names in the version of `here`, or a `Failure`."""
    labels = here.ir_version.labels
    if name not in labels:
        places = sorted(k for k in labels if k != NOTICES and not isinstance(labels[k], str))
        known = ", ".join(map(repr, places)) or "none"
        return Failure(f"there is no label {name!r} (labels: {known})")
    if isinstance(labels[name], str):
        return Failure(f"there is no {name!r}: {labels[name]}")
    found = labels[name].track(here)
    if isinstance(found, Failure):
        return Failure(f"the label {name!r} is gone: {found.reason}")
    return found

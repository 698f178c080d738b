"""The kinds of a tensor's axes, and the encoding that stores them: `#axis.kinds<symbolic>`."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from .base import Attribute
from .scalars import OpaqueAttr


class AxisKind(StrEnum):
    """Whether an axis is broadcast to match others. A join picks the member listed last."""

    BROADCAST = "broadcast"
    """The axis has one element, which is repeated as often as needed."""
    SYMBOLIC = "symbolic"
    """Not known yet: the axis becomes one of the other kinds once its extent is known."""
    ITERATION = "iteration"
    """An ordinary axis. It is never broadcast, even if it has one element."""

    @classmethod
    def of_extent(cls, extent: int | None) -> AxisKind:
        """The kind implied by an extent alone: symbolic for None, broadcast for 1."""
        if extent is None:
            return cls.SYMBOLIC
        return cls.BROADCAST if extent == 1 else cls.ITERATION

    def joined(self, *others: AxisKind) -> AxisKind:
        """The kind of an axis computed from this one and `others`. Order is irrelevant."""
        return max((self, *others), key=list(AxisKind).index)

    def refined(self, found: AxisKind, extent: int | None) -> AxisKind:
        """This kind unless it is symbolic, then `found`, then the kind that `extent` implies."""
        known = (kind for kind in (self, found) if kind is not AxisKind.SYMBOLIC)
        return next(known, AxisKind.of_extent(extent))

    def allows(self, extent: int | None) -> bool:
        """Whether an axis of this kind may have that extent."""
        return self is not AxisKind.BROADCAST or extent in (1, None)


def encode_kinds(kinds: Iterable[AxisKind]) -> Attribute:
    return OpaqueAttr("axis", f"kinds<{', '.join(kinds)}>")


@lru_cache(1024)
def decode_kinds(encoding: Attribute | None) -> tuple[AxisKind, ...] | None:
    """The kinds that an encoding lists, or None if it is anything else."""
    if not isinstance(encoding, OpaqueAttr) or encoding.dialect != "axis" or encoding.type:
        return None
    mnemonic, _, rest = encoding.body.partition("<")
    if mnemonic.strip() != "kinds":
        return None
    listed = rest.strip().removesuffix(">").strip()
    try:
        return tuple(AxisKind(word.strip()) for word in listed.split(",")) if listed else ()
    except ValueError:
        return None


def encoding_implies(source: Attribute | None, target: Attribute | None) -> bool:
    """Whether `target` equals `source`, except that it may mark more axes symbolic."""
    known, declared = decode_kinds(source), decode_kinds(target)
    if known is None or declared is None or len(known) != len(declared):
        return source is target
    return all(claimed in (kind, AxisKind.SYMBOLIC) for kind, claimed in zip(known, declared))

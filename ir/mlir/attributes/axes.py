"""The kinds of a tensor's axes, and the encoding that keeps them: `#axis.kinds<symbolic>`."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from .base import Attribute
from .scalars import OpaqueAttr


class AxisKind(StrEnum):
    """Whether an axis stretches to meet others. In a join, a later member wins."""

    BROADCAST = "broadcast"
    """It has one element, which stands for as many as are needed."""
    SYMBOLIC = "symbolic"
    """Its extent will decide which of the other two it is."""
    ITERATION = "iteration"
    """An ordinary axis: it never stretches, even if it has one element."""

    @classmethod
    def of_extent(cls, extent: int | None) -> AxisKind:
        """The kind of an axis of which only the extent is known, such as a resized one."""
        if extent is None:
            return cls.SYMBOLIC
        return cls.BROADCAST if extent == 1 else cls.ITERATION

    def joined(self, *others: AxisKind) -> AxisKind:
        """The kind of an axis derived from this one and the others, in any order."""
        return max((self, *others), key=list(AxisKind).index)

    def refined(self, found: AxisKind, extent: int | None) -> AxisKind:
        """A concrete kind stays. A symbolic one becomes `found`, or what the extent says."""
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
    """Whether `target` is `source`, or differs only in calling some axes symbolic."""
    known, said = decode_kinds(source), decode_kinds(target)
    if known is None or said is None or len(known) != len(said):
        return source is target
    return all(vague in (kind, AxisKind.SYMBOLIC) for kind, vague in zip(known, said))

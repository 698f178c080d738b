"""The edits shared by the loop transforms. They move bodies, so handles into those stay valid."""

from collections.abc import Sequence
from typing import Any, TypeVar

from ....ir import Op, Region, Value
from ....ir.mlir.attributes import UnitAttr
from ....ir.mlir.ssa.drafts import Argument, BlockDraft, Draft, Operand
from ..ops.terminators import yield_
from .ranges import body

T = TypeVar("T", Op, Value)


class LoopEditor:
    """A sequence of edits. It accepts handles from any earlier version, and edits the latest."""

    def __init__(self, start: Op) -> None:
        self.latest = start

    def __getitem__(self, old: T) -> T:
        """Track an op or a value into the latest version."""
        found: Any = old.track(self.latest)
        now: T = found or found.unwrap()
        return now

    def insert(self, draft: Draft, *, before: Op) -> Op:
        self.latest = self[before].insert(draft)
        return self.latest

    def move(self, op: Op, *, before: Op) -> None:
        self.latest = self[op].move(before=self[before])

    def redirect(self, old: Value, new: Operand) -> None:
        self.latest = self[old].replace_uses(new)

    def set_range(self, loop: Op, bounds: Sequence[Value], unsigned: bool) -> None:
        loop = self[loop]
        loop = loop.set_operands(bounds, loop.operands[3:])
        self.latest = loop.set_properties(unsignedCmp=UnitAttr() if unsigned else None)

    def wrap(
        self,
        loop: Op,
        bounds: Sequence[Value],
        unsigned: bool,
        induction_var: Argument,
        like: Op | None,
    ) -> tuple[Op, Op]:
        """Wrap a loop in a new one with the attributes of `like`. Returns (outer, inner).

        The new loop forwards the loop-carried values, and the old handle tracks to it.
        """
        loop = self[loop]
        carried = [Argument(old.type, old.name, old.location) for old in body(loop).arguments[1:]]
        inner = loop_like(loop, [*loop.operands[:3], *carried], loop.regions[0])
        outer = Draft(
            "scf.for",
            [*bounds, *loop.operands[3:]],
            loop.head.types,
            properties={"unsignedCmp": UnitAttr()} if unsigned else None,
            attributes=like.attributes if like else None,
            regions=[BlockDraft([inner, yield_(inner.results)], [induction_var, *carried])],
            location=like.location if like else None,
        )
        self.latest = loop.replace(outer)
        return self.latest, body(self.latest).ops[0]

    def inline_body(self, loop: Op, induction_var: Value) -> None:
        """Replace a loop with one iteration of its body."""
        loop = self[loop]
        self.latest = loop.inline(body(loop), [self[induction_var], *loop.operands[3:]])

    def finish(self, at: Op, **labels: Op | str) -> Op:
        """Set labels in the latest version. A string in place of an op says why there is none."""
        result = self[at]
        for name, place in labels.items():
            if isinstance(place, str):
                result = result.without_label(name, place)
            else:
                result = result.with_label(name, self[place])
        return result


def loop_like(loop: Op, operands: Sequence[Operand], region: Region) -> Draft:
    """A loop with the properties, attributes and location of another."""
    return Draft(
        "scf.for",
        operands,
        [init.type for init in operands[3:]],
        properties=loop.properties,
        attributes=loop.attributes,
        regions=[region],
        location=loop.location,
    )

"""The branches, and their edges."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...ir.mlir.kit import (
    BOOL,
    TERMINATOR,
    Many,
    OpDef,
    Property,
    Single,
    Target,
    operand,
    operands,
    prop,
    successor,
)
from ...ir.mlir.kit.errors import Mismatch
from ...ir.mlir.kit.kinds import I32_ARRAY
from ...ir.mlir.ssa.drafts import Draft
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.ssa.structure import Block
from ...ir.mlir.ssa.value import Value
from ...ir.mlir.store.registry import definition


class Edge(NamedTuple):
    """One way out of a branch: a block, and the values for its arguments."""

    target: Block
    arguments: tuple[Value, ...]


class Branch(OpDef, traits=TERMINATOR):
    """The family of ops that go on in another block of their region."""

    @classmethod
    def edges(cls, op: Op) -> list[Edge]:
        """An edge for each of the op's successors, in order."""
        raise NotImplementedError

    @classmethod
    def rerouted(cls, op: Op, edges: Sequence[Edge]) -> Draft:
        """A draft of the same branch, with these edges in place of its own."""
        raise NotImplementedError

    @classmethod
    def verify(cls, op: Op) -> None:
        for number, (target, passed) in enumerate(cls.edges(op)):
            taken = target.arguments
            if len(passed) != len(taken):
                raise Mismatch(
                    f"branch has {len(passed)} operands for successor #{number}, "
                    f"but target block has {len(taken)}"
                )
            for index, (value, argument) in enumerate(zip(passed, taken)):
                if value.type is not argument.type:
                    raise Mismatch(f"type mismatch for bb argument #{index} of successor #{number}")


def kind_of(op: Op) -> type[Branch] | None:
    """The class of an op, if it is a branch whose edges are known."""
    known = definition(op.name)
    return known if known and issubclass(known, Branch) else None


def edges_of(op: Op) -> list[Edge]:
    kind = kind_of(op)
    return kind.edges(op) if kind else []


class br(
    Branch,
    name="cf.br",
    syntax="$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict",
):
    """Goes to a block: `cf.br(block, [x])`."""

    target: Target = successor()
    arguments: Many = operands(default=())

    __match_args__ = ("target", "arguments")

    @classmethod
    def edges(cls, op: Op) -> list[Edge]:
        return [Edge(op.target, op.operands)]

    @classmethod
    def rerouted(cls, op: Op, edges: Sequence[Edge]) -> Draft:
        return br(*edges[0])


class cond_br(
    Branch,
    name="cf.cond_br",
    syntax="$condition (`weights` `(` $weights^ `)`)? `,` "
    "$then (`(` $then_arguments^ `:` type($then_arguments) `)`)? `,` "
    "$otherwise (`(` $otherwise_arguments^ `:` type($otherwise_arguments) `)`)? attr-dict",
):
    """Goes to one of two blocks: `cf.cond_br(c, then, otherwise, [x], [y], weights=[9, 1])`."""

    condition: Single = operand(BOOL)
    then: Target = successor()
    otherwise: Target = successor()
    then_arguments: Many = operands(default=())
    otherwise_arguments: Many = operands(default=())
    weights: Property[tuple[int, ...] | None] = prop(I32_ARRAY, key="branch_weights", default=None)

    __match_args__ = ("condition", "then", "otherwise")

    @classmethod
    def edges(cls, op: Op) -> list[Edge]:
        return [Edge(op.then, op.then_arguments), Edge(op.otherwise, op.otherwise_arguments)]

    @classmethod
    def rerouted(cls, op: Op, edges: Sequence[Edge]) -> Draft:
        (then, first), (otherwise, second) = edges
        return cond_br(op.condition, then, otherwise, first, second, op.weights)

    @classmethod
    def verify(cls, op: Op) -> None:
        super().verify(op)
        if op.weights and len(op.weights) != 2:
            raise Mismatch(
                "expects number of branch weights to match number of successors: "
                f"{len(op.weights)} vs 2"
            )
        if op.weights and not any(op.weights):
            raise Mismatch("branch weights cannot all be zero")

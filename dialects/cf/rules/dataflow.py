"""Queries on the uses of values, shared by the rules of cf and scf."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from ....ir import Block, Op, Value
from ....ir.mlir.ssa.cfg_edit import CfgEdit
from ....ir.mlir.store.registry import definition
from ... import arith

Targets: TypeAlias = Sequence[Sequence[Value] | None]
"""For each operand of an op, the values that it is only forwarded to, or None."""

_MAX_USES = 128
"""The most uses that one query inspects, which bounds its cost."""


def constant_bool(value: Value) -> bool | None:
    number = arith.constant_value(value)
    return None if number is None else bool(number)


def negated(value: Value) -> Value | None:
    """`c`, if the value is `xori c, true`."""
    op = value.op
    return (
        op.operands[0] if op and op.name == "arith.xori" and constant_bool(op.operands[1]) else None
    )


class DeadSlices:
    """Finds dead values in one version. It reads each op once, however many of them it uses."""

    def __init__(self, forwarding: Callable[[Op], Targets]) -> None:
        self._forwarding = forwarding
        self._flows: dict[Op, dict[Value, list[Value] | None]] = {}

    def of(self, seed: Value) -> tuple[list[Value], list[Op]] | None:
        """The values computed from `seed` and the ops that compute them, if all are dead."""
        values, seen, looked = [seed], {seed}, 0
        ops: dict[Op, None] = {}
        for value in values:
            looked += _user_count(value)
            if looked > _MAX_USES:
                return None
            for user in value.users:
                further: Sequence[Value] | None = self._flow(user).get(value)
                if further is None:
                    if not _is_pure(user):
                        return None
                    further, ops[user] = user.results, None
                for each in further:
                    if each not in seen:
                        seen.add(each)
                        values.append(each)
        return values, list(ops)

    def _flow(self, user: Op) -> dict[Value, list[Value] | None]:
        if user not in self._flows:
            flow = self._flows[user] = {}
            targets = self._forwarding(user)
            for operand, further in zip(user.operands if targets else (), targets):
                if further is None:
                    flow[operand] = None
                elif (found := flow.setdefault(operand, [])) is not None:
                    found += further
        return self._flows[user]


def _is_pure(op: Op) -> bool:
    known = definition(op.name)
    if known is None or known.traits.effects != frozenset() or known.traits.terminator:
        return False
    return bool(op.results) and not op.regions and not known.can_trap(op)


def _user_count(value: Value) -> int:
    return len(value.ir_version.uses(value.ir_slot).users)


def assume(op: Op, condition: Value, then: Block | None, otherwise: Block | None) -> Op | None:
    """Replace `condition` with true inside `then`, and with false inside `otherwise`."""
    if _user_count(condition) < 2 or constant_bool(condition) is not None:
        return None
    found = [_users_within(condition, block) if block else [] for block in (then, otherwise)]
    if not any(found):
        return None
    edit = CfgEdit(op)
    for holds, users in zip((True, False), found):
        if users:
            edit.substitute(condition, arith.constant(holds), only=users)
    return edit.finish()


def _users_within(value: Value, block: Block) -> list[Op]:
    if _user_count(value) <= 16:
        return [user for user in value.users if is_within(user, block)]
    return [op for top in block.ops for op in top.walk() if value in op.operands]


def is_within(op: Op, block: Block) -> bool:
    home, region = op.block, block.region
    while home is not None and home.region != region:
        home = home.parent.block
    return home == block

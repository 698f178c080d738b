"""Copying attributes from replaced ops to the ops that replace them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING

from ...ir.core.handle import Handle
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.store.origins import origins
from ...strategies.core import (
    Steps,
    Strategy,
    StrategyLike,
    as_strategy,
    combinator,
    strategy,
)

if TYPE_CHECKING:
    from ..options import Keep, KeepPolicy


@combinator
def keeping(keep: Keep, s: StrategyLike) -> Strategy:
    """Like `s`, but an op that its rules make gets these attributes from the ops that it replaces.

    An attribute that the rule has set is left as it is. Otherwise it is taken from the first
    replaced op that has it. `keep` may instead be a function of the old ops and the new one, which
    returns the attributes to set.
    """
    inner, policy = as_strategy(s), keep if callable(keep) else _by_name(keep)

    def steps(here: Handle) -> Steps:
        outer = here.ir_version.listeners
        assert outer is not None
        if not isinstance(here, Op):
            return (yield inner, here)

        def finish(place: Op, result: Op) -> Handle:
            result = _copy_attributes(policy, place, result)
            return outer.finish(place, result) if outer.finish else result

        listeners = copy(outer)
        listeners.finish = finish
        result = yield inner, here.ir_with_listeners(listeners)
        return result and result.ir_with_listeners(outer)

    return strategy(steps, inner.guarantees)


def _copy_attributes(policy: KeepPolicy, place: Op, result: Op) -> Op:
    old = place.ir_version
    for slot, replaced in origins(old, result.ir_version).items():
        new = Op(result.ir_version, slot)
        if attributes := policy([Op(old, each) for each in replaced], new):
            result = result.ir_with_version(new.set_attributes(attributes).ir_version)
    return result


def _by_name(keep: str | Iterable[str]) -> KeepPolicy:
    names = (keep,) if isinstance(keep, str) else tuple(keep)
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"expected the names of attributes, or a function, not {keep!r}")

    def policy(replaced: Sequence[Op], new: Op) -> Mapping[str, object]:
        return {
            name: old.attributes[name]
            for old in reversed(replaced)
            for name in names
            if name in old.attributes and name not in new.attributes
        }

    return policy

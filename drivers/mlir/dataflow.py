"""Traversals of MLIR along uses, and to enclosing ops. Each returns to where it started."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from ...ir.core.failure import NO_MATCH, WRONG_HEAD, Failure
from ...ir.core.handle import Handle
from ...ir.mlir.ssa.captures import captured_values
from ...ir.mlir.ssa.op import Op
from ...strategies.core import (
    Guarantees,
    Steps,
    Strategy,
    StrategyLike,
    all_local,
    as_strategy,
    combinator,
    strategy,
)
from ...strategies.heads import as_heads


@combinator
def producer(index: int, s: StrategyLike) -> Strategy:
    """Run `s` on the op that defines one operand. The index counts from 0, or back from -1."""
    if not isinstance(index, int):
        raise TypeError("producer takes an index and then a strategy, as in producer(0, s)")

    def find(op: Op) -> list[Op] | Failure:
        operands = op.operands
        if not -len(operands) <= index < len(operands):
            return Failure(f"there is no operand {index}, of {len(operands)}", nearness=WRONG_HEAD)
        source = operands[index].op
        return [source] if source else Failure(f"operand {index} is an argument", nearness=NO_MATCH)

    return _at_each(find, s)


@combinator
def users(s: StrategyLike) -> Strategy:
    """Run `s` once on each op that uses a result of this one, and fail if it fails on any."""
    return _at_each(lambda op: op.users, s)


@combinator
def cone(s: StrategyLike) -> Strategy:
    """Run `s` once on each op that this one depends on, producers first, and then on this one.

    An op depends on its operands, and on what its regions use from outside. It fails if `s` fails
    anywhere: `cone(try_(s))` does not.
    """
    return _at_each(_cone, s)


@combinator
def enclosing(s: StrategyLike, *names: str | type) -> Strategy:
    """Run `s` on the op around this one, or on the nearest that has one of these names."""
    heads = as_heads(names)

    def find(op: Op) -> list[Op] | Failure:
        outer = op.parent
        while outer and heads is not None and outer.name not in heads:
            outer = outer.parent
        wanted = " or ".join(sorted(map(repr, heads))) if heads else "op"
        return [outer] if outer else Failure(f"it is in no {wanted}", nearness=NO_MATCH)

    return _at_each(find, s, from_vacant=True)


def _at_each(
    find: Callable[[Op], Iterable[Op] | Failure], s: StrategyLike, from_vacant: bool = False
) -> Strategy:
    """Run `s` at each op that `find` lists at the start, skipping those that `s` erases."""
    inner = as_strategy(s)

    def steps(here: Handle) -> Steps:
        if not isinstance(here, Op):
            return Failure("it is for ops, not trees", nearness=WRONG_HEAD)
        if here.is_vacant and not from_vacant:
            return Failure("the place is vacant", nearness=WRONG_HEAD)
        found, latest = find(here), here
        if isinstance(found, Failure):
            return found
        for op in found:
            if not (place := op.ir_with_version(latest.ir_version)).is_vacant:
                result = yield inner, place
                if not isinstance(result, Op):
                    return result
                latest = result
        return here.ir_revisit(latest)

    return strategy(steps, Guarantees(local=all_local(inner)))


def _cone(top: Op) -> list[Op]:
    found, seen, stack = [], {top}, [(top, _sources(top))]
    while stack:
        for source in stack[-1][1]:
            if source not in seen:
                seen.add(source)
                stack.append((source, _sources(source)))
                break
        else:
            found.append(stack.pop()[0])
    return found


def _sources(op: Op) -> Iterator[Op]:
    return filter(None, (value.op for value in (*op.operands, *captured_values(op))))

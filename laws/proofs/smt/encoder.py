"""Running a function on symbolic arguments: along all paths at once, with loops unrolled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, TypeAlias

import z3

from ....backends.python.plan import attribute
from ....backends.python.scalars import identity_operand
from ....backends.python.writer import segments, split
from ....ir import Block, Op, Region, Type, Value, lookup_symbol
from ....ir.core.trampoline import Task, finish
from ..results import Deadline, Undecided
from . import scalars
from .fastmath import Choices
from .terms import (
    Condition,
    Scalar,
    all_of,
    any_of,
    choose,
    constant,
    decided,
    is_constant,
    not_,
    sort_of,
)

Values: TypeAlias = list[Scalar]
Frame: TypeAlias = dict[Value, Scalar]
Paths: TypeAlias = list[tuple[Condition, Values]]
"""Values, each with the condition under which they are the ones."""


class Run:
    """The outcome of a call. At most one of `undefined`, `failed` and `unfinished` holds.

    After one of those, the values mean nothing, and nothing else can happen.
    """

    def __init__(
        self,
        function: Op,
        arguments: Values,
        choices: Choices,
        bound: int,
        opaque: Collection[str],
        deadline: Deadline,
    ) -> None:
        self.choices, self.bound, self.opaque, self.deadline = choices, bound, opaque, deadline
        self.undefined: Condition = False
        self.failed: Condition = False
        """When an assertion fails."""
        self.unfinished: Condition = False
        """When a loop or a recursion would go beyond the bound."""
        self.unrolled: Op | None = None
        """The first op that was cut off at the bound."""
        self._path: Condition = True
        self._calls: Counter[Op] = Counter()
        self.results: Values = finish(self._function(function, arguments, function))

    # Events

    def _undefined_if(self, condition: Condition) -> None:
        if condition is not False:
            now = all_of(self._path, condition, not_(self.failed), not_(self.unfinished))
            self.undefined = any_of(self.undefined, now)

    def _fail_if(self, condition: Condition) -> None:
        now = all_of(self._path, condition, not_(self.undefined), not_(self.unfinished))
        self.failed = any_of(self.failed, now)

    def _cut_if(self, condition: Condition, op: Op) -> None:
        now = all_of(self._path, condition, not_(self.undefined), not_(self.failed))
        self.unfinished, self.unrolled = any_of(self.unfinished, now), self.unrolled or op

    def _cases(self, flag: Scalar, values: Sequence[int]) -> list[Condition]:
        """Branch on `flag`: the condition for each of `values`, and then for none of them."""
        self._undefined_if(flag.poison)
        found, rest = [], True
        for value in values:
            matches = decided(flag.term == value, flag.term)
            found.append(all_of(rest, matches))
            rest = all_of(rest, not_(matches))
        return [*found, rest]

    def _when(self, condition: Condition, task: Task[Any]) -> Task[Any]:
        outer, self._path = self._path, all_of(self._path, condition)
        result = yield task
        self._path = outer
        return result

    # Structure

    def _function(self, function: Op, arguments: Values, user: Op) -> Task[Values]:
        if function.name != "func.func" or function.body.entry is None:
            raise Undecided.at(
                user, "has no body" if user == function else "has an external callee"
            )
        types = function.function_type.results
        if self._calls[function] > self.bound:
            self._cut_if(True, user)
            return _merged([], types, user)
        self._calls[function] += 1
        results: Values = yield self._region(function.body, arguments, types, {})
        self._calls[function] -= 1
        return results

    def _block(self, block: Block, arguments: Values, frame: Frame) -> Task[Op]:
        """Run all ops but the terminator, and return that."""
        frame.update(zip(block.arguments, arguments))
        *ops, last = block.ops
        for op in ops:
            self.deadline.left()
            control = _CONTROL.get(op.name)
            if control is None:
                results = self._scalar(op, frame)
            else:
                results = yield control(self, op, [frame[x] for x in op.operands], frame)
            frame.update(zip(op.results, results))
        self.deadline.left()
        return last

    def _scalar(self, op: Op, frame: Frame) -> Values:
        name, operands = scalars.name_of(op), [frame[x] for x in op.operands]
        if op.name == "arith.select" or not operands:
            return scalars.evaluate(op, operands)
        self._undefined_if(scalars.undefined(op, operands))
        kept = identity_operand(name, op)
        # Flags may change the value, but not the bits of a NaN.
        source = op.operands[0].op if name == "truncf" else None
        is_trivial = "nsz" not in scalars.flags(op) and not (source and scalars.flags(source))

        def evaluate(given: Sequence[Scalar]) -> Values:
            same = frame[kept] if kept is not None and is_trivial else None
            results = scalars.evaluate(op, given, is_opaque=op.name in self.opaque, same=same)
            if kept is None or is_trivial:
                return results
            return [Scalar(each.term, each.poison, frame[kept].nan) for each in results]

        return self.choices.apply(op, operands, evaluate)

    def _region(
        self, region: Region, arguments: Values, types: Sequence[Type], frame: Frame
    ) -> Task[Values]:
        """Run the earliest block that some path waits at, until no path waits."""
        order, entry = _reverse_post_order(region), region.blocks[0]
        waiting: dict[Block, Paths] = {entry: [(True, arguments)]}
        exits: Paths = []
        # In steps: when a block was first and last run, and when a path last came to wait or left.
        first: dict[Block, int] = {}
        latest: dict[Block, int] = {}
        arrived: dict[Block | None, int] = {}
        step = 0
        turns: Counter[Block] = Counter()
        while waiting:
            paths = waiting.pop(block := min(waiting, key=order.__getitem__))
            here = any_of(*(each for each, _ in paths)) if waiting or exits else True
            arrived.pop(block, None)
            latest[block] = step = step + 1
            newest = max(arrived.values(), default=0)
            is_shared = newest >= first.setdefault(block, step)
            defined = [*block.arguments, *(x for op in block.ops for x in op.results)] * is_shared
            earlier = {value: frame[value] for value in defined}
            last = yield self._when(here, self._block(block, _merged(paths), frame))
            outer, self._path = self._path, all_of(self._path, here)
            for condition, target, values in self._edges(last, frame):
                if (taken := all_of(here, condition)) is False:
                    continue
                is_back = target and order[target] <= order[block]
                # A turn is free if all paths that began it take this edge, as in a constant loop.
                if (
                    target
                    and is_back
                    and (condition is not True or newest >= latest.get(target, 0))
                ):
                    turns[target] += 1
                    if turns[target] > self.bound:
                        self._cut_if(condition, last)
                        continue
                path = taken, [frame[value] for value in values]
                (waiting.setdefault(target, []) if target else exits).append(path)
                arrived[target] = step
            self._path = outer
            # A path that waits elsewhere still sees the values from its own last visit.
            frame.update({x: choose(here, frame[x], old) for x, old in earlier.items()})
        return _merged(exits, types, region.parent)

    def _edges(
        self, op: Op, frame: Frame
    ) -> Iterator[tuple[Condition, Block | None, Sequence[Value]]]:
        """Where a terminator goes, and when. None is the end of the region."""
        if op.name in ("func.return", "scf.yield"):
            yield True, None, op.operands
        elif op.name == "cf.br":
            yield True, op.successors[0], op.operands
        elif op.name == "cf.cond_br":
            (flag,), *passed = segments(op)
            yield from zip(self._cases(frame[flag], [1]), op.successors, passed)
        elif op.name == "cf.switch":
            (flag,), by_default, by_case = segments(op)
            default, *blocks = op.successors
            cases = self._cases(frame[flag], attribute(op, "case_values").values if blocks else ())
            passed = split(by_case, attribute(op, "case_operand_segments").values)
            yield from zip(cases, [*blocks, default], [*passed, by_default])
        elif op.name == "ub.unreachable":
            self._undefined_if(True)
        else:
            raise Undecided.at(op, "has no meaning in proofs")

    # Ops with regions or effects

    def _call(self, op: Op, operands: Values, frame: Frame) -> Task[Values]:
        callee = lookup_symbol(op, attribute(op, "callee"))
        if callee is None:
            raise Undecided.at(op, "has an external callee")
        return self._function(callee, operands, op)

    def _assert(self, op: Op, operands: Values, frame: Frame) -> Task[Values]:
        self._fail_if(self._cases(operands[0], [1])[1])
        yield from ()
        return []

    def _execute_region(self, op: Op, operands: Values, frame: Frame) -> Task[Values]:
        return self._region(op.regions[0], [], op.head.types, frame)

    def _branch(self, op: Op, operands: Values, frame: Frame) -> Task[Values]:
        if op.name == "scf.if":
            values, regions = [1], op.regions
        else:
            values, regions = attribute(op, "cases").values, (*op.regions[1:], op.regions[0])
        paths: Paths = []
        for taken, region in zip(self._cases(operands[0], values), regions):
            if taken is not False and region.entry:
                results = yield self._when(taken, self._region(region, [], op.head.types, frame))
                paths.append((taken, results))
        return _merged(paths, op.head.types, op)

    def _for(self, op: Op, operands: Values, frame: Frame) -> Task[Values]:
        """The counter has two more bits than the bounds, since it never wraps."""
        bounds, carried = operands[:3], operands[3:]
        extend = z3.SignExt if attribute(op, "unsignedCmp") is None else z3.ZeroExt
        counter, end, step = (_folded(extend(2, x.term), x.term) for x in bounds)
        self._undefined_if(any_of(*(x.poison for x in bounds), decided(step <= 0, step)))
        running, results, turns = decided(step > 0, step), carried, 0
        while (running := all_of(running, decided(counter < end, counter, end))) is not False:
            if (turns := turns + (running is not True)) > self.bound:
                self._cut_if(running, op)
                break
            index = Scalar(_folded(z3.Extract(counter.size() - 3, 0, counter), counter))
            body = self._region(op.regions[0], [index, *carried], op.head.types, frame)
            carried = yield self._when(running, body)
            results = _merged([(running, carried), (True, results)])
            counter = _folded(counter + step, counter, step)
        return results

    def _while(self, op: Op, carried: Values, frame: Frame) -> Task[Values]:
        test, body = op.regions
        types = [x.type for x in op.operands]
        running, turns, paths = True, 0, Paths()
        while True:
            last = yield self._when(running, self._block(test.blocks[0], carried, frame))
            flag, *passed = (frame[x] for x in last.operands)
            paths.insert(0, (running, passed))
            observed = Scalar(flag.term, all_of(running, flag.poison))
            if (running := all_of(running, self._cases(observed, [1])[0])) is False:
                break
            if running is True:
                paths.clear()
            elif (turns := turns + 1) > self.bound:
                self._cut_if(running, op)
                break
            carried = yield self._when(running, self._region(body, passed, types, frame))
        return _merged(paths)


_CONTROL: dict[str, Callable[[Run, Op, Values, Frame], Task[Values]]] = {
    "func.call": Run._call,
    "cf.assert": Run._assert,
    "scf.execute_region": Run._execute_region,
    "scf.if": Run._branch,
    "scf.index_switch": Run._branch,
    "scf.for": Run._for,
    "scf.while": Run._while,
}


def _merged(paths: Paths, types: Sequence[Type] = (), op: Any = None) -> Values:
    """The values of the first path whose condition holds. If there is none, any of `types`."""
    if not paths:
        return [constant(0, sort_of(each, op)) for each in types]
    values = paths[-1][1]
    for condition, others in reversed(paths[:-1]):
        values = [choose(condition, a, b) for a, b in zip(others, values)]
    return values


def _folded(term: Any, *operands: Any) -> Any:
    return z3.simplify(term) if all(map(is_constant, operands)) else term


def _reverse_post_order(region: Region) -> dict[Block, int]:
    """A rank for each reachable block, which only an edge that closes a cycle fails to raise."""
    entry = region.blocks[0]
    ranks: dict[Block, int] = {}
    seen, stack = {entry}, [(entry, list(entry.successors))]
    while stack:
        block, successors = stack[-1]
        if not successors:
            ranks[stack.pop()[0]] = -len(ranks)
        elif (block := successors.pop()) not in seen:
            seen.add(block)
            stack.append((block, list(block.successors)))
    return ranks

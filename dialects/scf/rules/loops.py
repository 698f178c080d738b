"""Rules for `for` and `while`."""

from __future__ import annotations

from ....drivers.mlir.folding import simplifies
from ....ir import Op, Value
from ....ir.mlir.ssa.cfg_edit import CfgEdit
from ... import arith
from ...cf.rules.dataflow import truth
from ..ops.checks import only_block
from ..ops.loops import for_, while_
from .regions import inline, is_idle, is_outside, last, repeats, without
from .trip_count import trips


@simplifies(for_)
def short_loop(op: Op) -> Op | None:
    """A loop with no iterations => its initial values; one with a single iteration => its body"""
    match _trips(op):
        case "none" if all(init.op != op for init in op.inits):
            return op.replace(op.inits)
        case "one":
            return inline(op, op.body, [op.lower_bound, *op.inits])
    return None


@simplifies(for_)
def needless_carried(op: Op) -> Op | None:
    """Remove a loop-carried value that never changes, duplicates another, or is dead."""
    if not (results := op.results):
        return None
    body, end, inits = only_block(op.body), last(op.body), op.inits
    arguments, yielded = body.arguments[1:], end.operands
    gone = {n: (arguments[m], results[m]) for n, m in repeats(zip(inits, yielded)).items()}
    for place, (init, argument, value) in enumerate(zip(inits, arguments, yielded)):
        if value in (argument, init) and init.op != op:
            gone[place] = init, init
    if not gone:
        gone = {
            place: (init, init)
            for place, (init, argument, result) in enumerate(zip(inits, arguments, results))
            if not result.is_used and is_idle(argument)
        }
    if not gone:
        return None
    edit = CfgEdit(op)
    edit.drop_operands(op, {place + 3 for place in gone})
    edit.drop_operands(end, gone)
    for place, (inside, outside) in gone.items():
        edit.substitute(arguments[place], inside)
        edit.substitute(results[place], outside)
    edit.drop_arguments(body, [place + 1 for place in gone])
    edit.keep_results(without(results, gone))
    return edit.finish()


@simplifies(for_)
def invariant_result(op: Op) -> Op | None:
    """A result of a loop that runs at least once => x, if it yields the outer value x"""
    pairs = zip(op.results, last(op.body).operands)
    known = [(result, x) for result, x in pairs if result.is_used and is_outside(x, op)]
    if not known or _trips(op) not in ("one", "some"):
        return None
    edit = CfgEdit(op)
    for result, value in known:
        edit.substitute(result, value)
    return edit.finish()


def _trips(op: Op) -> str | None:
    return trips(op.lower_bound, op.upper_bound, op.step, op.step.type, op.unsigned)


@simplifies(while_)
def false_while(op: Op) -> Op | None:
    """while { a; condition(false) } do { b } => a"""
    never = truth(last(op.before).condition) is False
    return inline(op, op.before, op.inits, skip=1) if never else None


@simplifies(while_)
def needless_while_inits(op: Op) -> Op | None:
    """Remove a loop-carried value that never changes, duplicates another, or is dead."""
    before, end, inits = only_block(op.before), last(op.after), op.operands
    arguments, yielded = before.arguments, end.operands
    forwarded = dict(zip(only_block(op.after).arguments, last(op.before).values))
    gone = {n: arguments[m] for n, m in repeats(zip(inits, yielded)).items()}
    for place, (init, argument, value) in enumerate(zip(inits, arguments, yielded)):
        if forwarded.get(value, value) in (argument, init) and init.op != op:
            gone[place] = init
    if not gone:
        gone = {place: inits[place] for place, each in enumerate(arguments) if is_idle(each)}
    if not gone:
        return None
    edit = CfgEdit(op)
    edit.drop_operands(op, gone)
    edit.drop_operands(end, gone)
    for place, value in gone.items():
        edit.substitute(arguments[place], value)
    edit.drop_arguments(before, gone)
    return edit.finish()


@simplifies(while_)
def needless_while_results(op: Op) -> Op | None:
    """Remove a forwarded value that is defined outside, duplicates another, or is unused."""
    after, test, results = only_block(op.after), last(op.before), op.results
    arguments, values = after.arguments, test.values
    gone = {n: (arguments[m], results[m]) for n, m in repeats(values).items()}
    gone |= {place: (x, x) for place, x in enumerate(values) if is_outside(x, op)}
    unused = [
        place
        for place, (argument, result) in enumerate(zip(arguments, results))
        if not argument.is_used and not result.is_used
    ]
    if not (places := list(gone) or unused):
        return None
    edit = CfgEdit(op)
    edit.drop_operands(test, {place + 1 for place in places})
    for place, (inside, outside) in gone.items():
        edit.substitute(arguments[place], inside)
        edit.substitute(results[place], outside)
    edit.drop_arguments(after, places)
    edit.keep_results(without(results, places))
    return edit.finish()


@simplifies(while_)
def condition_in_body(op: Op) -> Op | None:
    """The condition of a `while` => true in its second region, whether forwarded or recomputed"""
    test = last(op.before)
    condition, comparison = test.condition, test.condition.op
    forwarded = dict(zip(only_block(op.after).arguments, test.values))
    known: dict[Value, bool] = {a: True for a, value in forwarded.items() if value == condition}
    if comparison and comparison.name == "arith.cmpi":
        answers = {comparison.predicate: True, _OPPOSITE[comparison.predicate]: False}
        for argument in (a for a, value in forwarded.items() if value in comparison.operands):
            for user in argument.users:
                same = tuple(forwarded.get(x, x) for x in user.operands) == comparison.operands
                if same and user.name == "arith.cmpi" and user.predicate in answers:
                    known[user.result] = answers[user.predicate]
    if not any(value.is_used for value in known):
        return None
    edit = CfgEdit(op)
    for value, holds in known.items():
        edit.substitute(value, arith.constant(holds))
    return edit.finish()


_PAIRS = ("eq", "ne"), ("slt", "sge"), ("sle", "sgt"), ("ult", "uge"), ("ule", "ugt")
_OPPOSITE = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}

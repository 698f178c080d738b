"""Rules for `for` and `while`."""

from ....drivers.mlir.folding import simplifies
from ....ir import Op, Value
from ....ir.mlir.ssa.cfg_edit import CfgEdit
from ... import arith
from ...arith.ops.predicates import invert_predicate
from ...cf.rules.dataflow import constant_bool
from ...placement import is_only_allocation_scope
from ..ops.checks import only_block
from ..ops.loops import for_, while_
from .regions import dead_among, duplicates, inline, is_outside, terminator, without
from .trip_count import for_trips


@simplifies(for_)
def short_loop(op: Op) -> Op | None:
    """A loop with no iterations => its initial values; one with a single iteration => its body"""
    match for_trips(op):
        case "none" if all(init.op != op for init in op.inits):
            return op.replace(op.inits)
        case "one" if not is_only_allocation_scope(op):
            return inline(op, op.body, [op.lower_bound, *op.inits])
    return None


@simplifies(for_)
def needless_carried(op: Op) -> Op | None:
    """Remove a loop-carried value that never changes, duplicates another, or is dead."""
    if not (results := op.results):
        return None
    body, end, inits = only_block(op.body), terminator(op.body), op.inits
    arguments, yielded = body.arguments[1:], end.operands
    dropped = {n: (arguments[m], results[m]) for n, m in duplicates(zip(inits, yielded)).items()}
    for index, (init, argument, value) in enumerate(zip(inits, arguments, yielded)):
        if value in (argument, init) and init.op != op:
            dropped[index] = init, init
    if not dropped:
        dead = dead_among(each for each, result in zip(arguments, results) if not result.is_used)
        dropped = {n: (inits[n], inits[n]) for n, each in enumerate(arguments) if each in dead}
    if not dropped:
        return None
    edit = CfgEdit(op)
    edit.drop_operands(op, {index + 3 for index in dropped})
    edit.drop_operands(end, dropped)
    for index, (inside, outside) in dropped.items():
        edit.substitute(arguments[index], inside)
        edit.substitute(results[index], outside)
    edit.drop_arguments(body, [index + 1 for index in dropped])
    edit.keep_results(without(results, dropped))
    return edit.finish()


@simplifies(for_)
def invariant_result(op: Op) -> Op | None:
    """A result of a loop that runs at least once => x, if it yields the outer value x"""
    pairs = zip(op.results, terminator(op.body).operands)
    known = [(result, x) for result, x in pairs if result.is_used and is_outside(x, op)]
    if not known or for_trips(op) not in ("one", "some"):
        return None
    edit = CfgEdit(op)
    for result, value in known:
        edit.substitute(result, value)
    return edit.finish()


@simplifies(while_)
def false_while(op: Op) -> Op | None:
    """while { a; condition(false) } do { b } => a"""
    never = constant_bool(terminator(op.before).condition) is False
    return inline(op, op.before, op.inits, skip=1) if never else None


@simplifies(while_)
def needless_while_inits(op: Op) -> Op | None:
    """Remove a loop-carried value that never changes, duplicates another, or is dead."""
    before, end, inits = only_block(op.before), terminator(op.after), op.operands
    arguments, yielded = before.arguments, end.operands
    forwarded = dict(zip(only_block(op.after).arguments, terminator(op.before).values))
    dropped = {n: arguments[m] for n, m in duplicates(zip(inits, yielded)).items()}
    for index, (init, argument, value) in enumerate(zip(inits, arguments, yielded)):
        if forwarded.get(value, value) in (argument, init) and init.op != op:
            dropped[index] = init
    if not dropped:
        dead = dead_among(arguments)
        dropped = {index: inits[index] for index, each in enumerate(arguments) if each in dead}
    if not dropped:
        return None
    edit = CfgEdit(op)
    edit.drop_operands(op, dropped)
    edit.drop_operands(end, dropped)
    for index, value in dropped.items():
        edit.substitute(arguments[index], value)
    edit.drop_arguments(before, dropped)
    return edit.finish()


@simplifies(while_)
def needless_while_results(op: Op) -> Op | None:
    """Remove a forwarded value that is defined outside, duplicates another, or is unused."""
    after, test, results = only_block(op.after), terminator(op.before), op.results
    arguments, values = after.arguments, test.values
    dropped = {n: (arguments[m], results[m]) for n, m in duplicates(values).items()}
    dropped |= {index: (x, x) for index, x in enumerate(values) if is_outside(x, op)}
    unused = [
        index
        for index, (argument, result) in enumerate(zip(arguments, results))
        if not argument.is_used and not result.is_used
    ]
    if not (indices := list(dropped) or unused):
        return None
    edit = CfgEdit(op)
    edit.drop_operands(test, {index + 1 for index in indices})
    for index, (inside, outside) in dropped.items():
        edit.substitute(arguments[index], inside)
        edit.substitute(results[index], outside)
    edit.drop_arguments(after, indices)
    edit.keep_results(without(results, indices))
    return edit.finish()


@simplifies(while_)
def condition_in_body(op: Op) -> Op | None:
    """The condition of a `while` => true in its second region, whether forwarded or recomputed"""
    test = terminator(op.before)
    condition, comparison = test.condition, test.condition.op
    forwarded = dict(zip(only_block(op.after).arguments, test.values))
    known: dict[Value, bool] = {a: True for a, value in forwarded.items() if value == condition}
    if comparison and comparison.name == "arith.cmpi":
        answers = {comparison.predicate: True, invert_predicate(comparison.predicate): False}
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

"""Rules that lower scf ops to branches. They move regions, and never copy or rescan them."""

from .....ir import Draft, Failure, Op, Region, Value
from .....ir.mlir.attributes import DictionaryAttr, i64
from .....strategies import rule
from .... import arith, cf
from ...ops.branches import execute_region, if_, index_switch
from ...ops.checks import only_block
from ...ops.loops import for_, while_
from ...ops.terminators import yield_
from ...rules.regions import terminator
from ..ranges import Range
from .block_splitter import BlockSplitter, obstacle


@rule(for_, produces=["arith", "cf"])
def lower_for(op: Op) -> Op | Failure:
    """r = for i = lb to ub step s iter_args(a = x) { yield y } =>

    br test(lb, x);  test(i, a): cond_br i < ub, body, rest(a);  body: br test(i + s, y);  rest(r):

    If i + s would wrap, ub is passed instead.
    """
    if why := obstacle(op):
        return Failure(why)
    iv, *carried = only_block(op.body).arguments
    edit, end = BlockSplitter(op), terminator(op.body)
    test = edit.header(body := edit.take(op.body))
    edit.end(test, cf.cond_br(_less(op, iv, op.upper_bound), body, edit.rest, (), carried))
    following: Draft = arith.addi(iv, op.step)
    if _may_wrap(op):
        following = arith.select(_less(op, following, iv), op.upper_bound, following)
    edit.reroute(end, cf.br(test, [following, *end.operands]), _hints(op))
    return edit.finish(cf.br(test, [op.lower_bound, *op.inits]))


@rule(while_, produces=["cf"])
def lower_while(op: Op) -> Op | Failure:
    """r = while (a = x) { condition(c) y } do (b) { yield z } =>

    br before(x);  before(a): cond_br c, after(y), rest(y);  after(b): br before(z);  rest(r):
    """
    if why := obstacle(op):
        return Failure(why)
    edit, test, end = BlockSplitter(op), terminator(op.before), terminator(op.after)
    before, after = edit.take(op.before), edit.take(op.after)
    edit.reroute(test, cf.cond_br(test.condition, after, edit.rest, test.values, test.values))
    edit.reroute(end, cf.br(before, end.operands), _hints(op))
    return edit.finish(cf.br(before, op.inits))


@rule(if_, produces=["cf"])
def lower_if(op: Op) -> Op | Failure:
    """r = if c { yield x } else { yield y } =>

    cond_br c, then, else;  then: br rest(x);  else: br rest(y);  rest(r):
    """
    if why := obstacle(op):
        return Failure(why)
    edit = BlockSplitter(op)
    return edit.finish(
        cf.cond_br(op.condition, _splice_region(edit, op.then), _splice_region(edit, op.otherwise))
    )


@rule(index_switch, produces=["arith", "cf"])
def lower_index_switch(op: Op) -> Op | Failure:
    """r = index_switch n case k { yield x } default { yield y } =>

    switch n, [default: other, k: case];  case: br rest(x);  other: br rest(y);  rest(r):

    All 64 bits of n are compared.
    """
    if why := obstacle(op):
        return Failure(why)
    edit = BlockSplitter(op)
    cases = {number: _splice_region(edit, body) for number, body in zip(op.cases, op.bodies)}
    default = _splice_region(edit, op.default)
    if not cases:
        return edit.finish(cf.br(default))
    return edit.finish(cf.switch(arith.index_cast(op.flag, i64), default, cases))


@rule(execute_region, produces=["cf"])
def lower_execute_region(op: Op) -> Op | Failure:
    """r = execute_region { yield x } => br body;  body: br rest(x);  rest(r):"""
    if why := obstacle(op):
        return Failure(why)
    edit = BlockSplitter(op)
    return edit.finish(cf.br(_splice_region(edit, op.body)))


def _splice_region(edit: BlockSplitter, region: Region) -> int:
    """Splice in a region that then continues at `rest`. Returns its entry, or `rest` if empty."""
    if region.entry is None:
        return edit.rest
    entry = edit.take(region)
    for block in region.blocks:
        if (end := block.terminator) and end.name == yield_.op_name:
            edit.reroute(end, cf.br(edit.rest, end.operands))
    return entry


def _less(loop: Op, lhs: Value | Draft, rhs: Value) -> Draft:
    return arith.cmpi("ult" if loop.unsigned else "slt", lhs, rhs)


def _may_wrap(loop: Op) -> bool:
    """Whether adding the step to the induction variable may overflow in some iteration."""
    range_ = Range.of(loop)
    lower, upper, step = range_.lower, range_.upper, range_.step
    if not isinstance(step, int) or step <= 0:
        return True
    highest = (upper if isinstance(upper, int) else range_.most) - 1
    if isinstance(lower, int):
        highest -= (highest - lower) % step
    return highest + step > range_.most


def _hints(loop: Op) -> DictionaryAttr:
    """The loop's LLVM attributes, such as an unroll hint, which belong on the back edge."""
    return DictionaryAttr({k: v for k, v in loop.attributes.items() if str(v).startswith("#llvm.")})

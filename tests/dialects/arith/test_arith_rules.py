"""Each rule keeps meaning, by the backend: for every small integer, and for edge floats.

A rule that no pattern fires fails its test.
"""

import itertools

import pytest
from stratagem.backends import UndefinedBehaviour, compile_module
from stratagem.dialects import arith, builtin, func
from stratagem.dialects.arith import *  # noqa: F403
from stratagem.drivers import canonicalize, one_shot
from stratagem.drivers.mlir.operand_index import OperandIndex
from stratagem.ir import Draft, equivalent
from stratagem.ir.mlir.attributes import FloatType, as_type
from stratagem.ir.mlir.ssa.op import build
from stratagem.strategies import rule

from arith_patterns import EDGES, instances, not_, patterns_by_rule
from exports import exported

# ruff: noqa: F405

PATTERNS = patterns_by_rule(3)
SMALL = [constant(n, "i3") for n in range(8)]


def values_of(type_):
    if isinstance(type_, FloatType):
        return [*EDGES, 0.1]
    if type_.width > 8:
        return [0, 1, -1, 5, -6, 37, 2**31, 2**63 - 1, -(2**63)]
    return range(1 << type_.width)


def outcome(function, arguments):
    """Its text tells the zeros apart."""
    try:
        return repr(function(*arguments))
    except UndefinedBehaviour:
        return None


def check(strategy, patterns):
    cases = list(instances(patterns, 3))
    functions = [func.func(f"f{n}", types, body=body) for n, (types, body) in enumerate(cases)]
    before = build(builtin.module(functions))
    after = strategy(before).root
    changed = {
        f"f{n}": pair
        for n, pair in enumerate(zip(before.children(), after.children(), strict=True))
        if not equivalent(*pair)
    }
    old, new = (compile_module(module, only=changed) for module in (before, after))
    compared = 0
    for name, (source, result) in changed.items():
        types = map(as_type, cases[int(name[1:])][0])
        for arguments in itertools.product(*map(values_of, types)):
            if (expected := outcome(old[name], arguments)) is not None:
                compared += 1
                assert outcome(new[name], arguments) == expected, f"{arguments}\n{source}\n{result}"
    assert compared, "no pattern fires the rule"


@pytest.mark.parametrize("member", list(arith.simplify), ids=str)
def test_the_rule_keeps_meaning(member):
    def watched(op):
        is_admitted = index.for_op(op.ir_version, op.ir_node, is_watched=False)
        result = member.function(op)
        assert not result or is_admitted, "it fires where it says that it cannot"
        return result

    index = OperandIndex((member,))
    check(one_shot(rule(*member.heads)(watched)), PATTERNS[member.name])


def test_canonicalize_tries_no_rule_that_is_not_checked():
    ops = [op for op in exported(arith) if isinstance(op, type) and issubclass(op, Draft)]
    tried = {each.name for op in ops for each in op.simplifications}
    assert tried | {"fold_constants", "constant_to_right"} == set(PATTERNS)


def test_the_rules_end_together_and_keep_meaning():
    check(
        canonicalize,
        [
            lambda op, g, x: op(g(x, constant(-1, "i3")), g(constant(1, "i3"), x)),
            lambda p, ext, c, x, y: select(not_(cmpi(p, SMALL[1], ext(not_(c), "i3"))), x, y),
            lambda plus, x, m, n: plus(m, plus(muli(x, SMALL[7]), subi(n, x))),
        ],
    )


def test_the_check_notices_a_wrong_rule_new_poison_and_an_idle_rule():
    halve = rule(divsi)(lambda op: op.replace(shrsi(op.lhs, SMALL[1])))
    promise = rule(addi)(lambda op: op.replace(addi(op.lhs, op.rhs, "nsw")))
    for wrong in (halve, promise):
        with pytest.raises(AssertionError, match="func"):
            check(one_shot(wrong), [lambda op, x: op(x, SMALL[2])])
    with pytest.raises(AssertionError, match="no pattern fires"):
        check(one_shot(halve), [lambda x: addi(x, x)])

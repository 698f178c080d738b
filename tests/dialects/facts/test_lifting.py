"""Lifting assertions keeps results, the first failure, and what happened before it."""

import itertools
import random

import numpy as np
import pytest
from stratagem.backends import AssertionFailed, UndefinedBehaviour, compile_module
from stratagem.dialects import cf
from stratagem.drivers import greedy
from stratagem.ir import parse

lift = greedy(cf.lift_assertion, dce=False)


def function(body):
    return parse(f"""func.func @f(%p: i1, %q: i1, %a: i8, %b: i8, %m: memref<i8>) -> i8 {{
      %i = arith.constant 1 : index
      {body}
      %r = memref.load %m[] : memref<i8>
      return %r : i8
    }}""")


def assertions(module):
    return [op for op in module.walk() if op.name == "cf.assert"]


def outcomes(module):
    run, found = compile_module(module).f, []
    for arguments in itertools.product([False, True], [False, True], [0, 3, 100], [0, 1, 9]):
        memory = np.zeros((), np.int8)
        try:
            outcome = run(*arguments, memory)
        except AssertionFailed as error:
            outcome = error.message
        except UndefinedBehaviour:
            outcome = "undefined"
        found.append((outcome, int(memory)))
    return found


def test_a_nested_assertion_becomes_not_p_or_not_q_or_c():
    before = function("""scf.if %p { scf.if %q {
      %c = arith.cmpi ne, %a, %b : i8
      cf.assert %c, "c" } }""")
    after = cf.lift_assertion(*assertions(before))
    assert after.parent.name == "func.func"
    p, inner, true = after.condition.op.operands
    assert [v.name for v in (p, *inner.op.operands[:2])] == ["p", "q", "c"]
    assert inner.op.operands[2] == true and outcomes(after.root) == outcomes(before)


@pytest.mark.parametrize(
    "earlier, why",
    [
        ("%d = arith.divsi %a, %b : i8", "'arith.divsi', which can trap"),
        ("memref.store %a, %m[] : memref<i8>", "has an effect"),
        ('cf.assert %p, "first"', "fail first"),
        ("scf.for %k = %i to %i step %i {}", "is a loop"),
        ("scf.while : () -> () { scf.condition(%q) } do { scf.yield }", "'scf.while'"),
        ('"some.op"() : () -> ()', "may have an effect"),
    ],
)
def test_it_stays_guarded_and_says_why(earlier, why):
    module = function(f'scf.if %p {{ {earlier}\n cf.assert %q, "q" }}')
    assert why in cf.lift_assertion(assertions(module)[-1]).reason


def block(rng, names, depth):
    lines = []
    for _ in range(rng.randint(1, 2)):
        n, kind = next(names), rng.random()
        compute = rng.choice(["addi", "subi", "xori", "andi", "ori", "shli", "divsi"])
        lines += [
            f"%v{n} = arith.{compute} %a, %b : i8",
            f"%c{n} = arith.cmpi {rng.choice(['ne', 'sge', 'ule'])}, %v{n}, %a : i8",
        ]
        if depth and kind < 0.7:
            arms = (block(rng, names, depth - 1) for _ in "ab")
            condition = rng.choice(["%p", "%q", f"%c{n}"])
            lines.append(f"scf.if {condition} {{ {' } else { '.join(arms)} }}")
        elif kind < 0.85:
            lines.append(f'cf.assert %c{n}, "number {n}"')
        elif kind < 0.95:
            lines.append(f"memref.store %{rng.choice('ab')}, %m[] : memref<i8>")
        else:
            lines.append(f'scf.for %k = %i to %i step %i {{ cf.assert %c{n}, "never" }}')
    return "\n".join(lines)


def test_random_programs_fail_the_same_assertion():
    changed = 0
    for seed in range(40):
        before = function(block(random.Random(seed), itertools.count(), 3))
        after = lift(before)
        assert outcomes(after) == outcomes(before), seed
        changed += after != before
    assert changed > 20

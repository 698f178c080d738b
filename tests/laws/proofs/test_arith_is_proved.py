"""Every rule and fold of `arith.simplify` is proved. The thorough profile runs all of it."""

from random import Random

import pytest
from stratagem.dialects import arith, builtin, func
from stratagem.drivers import one_shot
from stratagem.ir import build, equivalent
from stratagem.laws import check_proved, programs, prove

from arith_patterns import instances, patterns_by_rule
from effort import effort

# ruff: noqa: F405
from stratagem.dialects.arith import *  # noqa: F403  # isort: skip

PATTERNS = patterns_by_rule(4)
PATTERNS["fold_constants"] += [
    lambda op, m, n: op(m, n),
    lambda p, m, n: cmpi(p, m, n),
    lambda product, m, n: list(product(m, n).results),
    lambda m, n: list(addui_extended(m, n).results),
    lambda ext, n: [
        ext(n, "i8"),
        trunci(n, "i2"),
        index_cast(n, "index"),
        index_castui(n, "index"),
    ],
    lambda itofp, n: itofp(n, "f16"),
    lambda fop, k: [fop(k, constant(-2.5, "f16")), remf(k, constant(3.0, "f16")), negf(k)],
    lambda q, k: cmpf(q, k, constant(1.0, "f16")),
    lambda k: [fptosi(k, "i4"), fptoui(k, "i4"), extf(k, "f32"), bitcast(k, "i16")],
]
PATTERNS["add_float_zero"] = [*PATTERNS["add_float_zero"], lambda fop, u, k: fop(u, k, "nsz")]
PATTERNS["times_float_zero"] += [lambda u, k: mulf(u, k, "nnan, nsz")]
# Z3 has no 8-bit floats.
PATTERNS["round_integer_once"] = [lambda itofp, x: truncf(itofp(x, "f32"), "f16")]
APPROXIMATE = "contract_round_trip"


def firings(member, cases):
    for types, body in cases:
        before = build(builtin.module([func.func("f", types, body=body)]))
        after = one_shot(member)(before).root
        if not equivalent(before, after) and not any(t in str(before) for t in ("f8E", "tf32")):
            yield before, after


@pytest.mark.parametrize("member", [m for m in arith.simplify if m.name != APPROXIMATE], ids=str)
def test_at_four_bits(member):
    cases, count = list(instances(PATTERNS[member.name], 4)), 0
    Random(0).shuffle(cases)
    for before, after in firings(member, cases):
        proof = prove(before, after, timeout=effort(None, 5), poison=True)
        assert proof, f"{proof}\n{before}\n{after}"
        if (count := count + 1) == effort(1, None):
            break
    assert count, "no pattern fires the rule"
    print(count, "firings")


def test_a_rule_that_changes_a_rounding_is_neither_proved_nor_refuted():
    (member,) = (each for each in arith.simplify if each.name == APPROXIMATE)
    cases = [(["f32"], lambda x: extf(truncf(x, "f16", None, "contract"), "f32", "contract"))]
    ((before, after),) = firings(member, cases)
    proof = prove(before, after, timeout=None)
    assert proof.status == "unknown" and "fast-math" in proof.reason


FEEDERS = "addi subi muli xori shrui cmpi select extsi extui trunci sitofp extf truncf negf cmpf"
QUICK = "right_zero", "gather_constants"


def high_product(x, y):
    wide = f"i{2 * x.type.width}"
    product = muli(extsi(x, wide), extsi(y, wide))
    return trunci(shrui(product, constant(x.type.width, wide)), x.type)


RARE = {
    "high_half": (None, high_product),
    "negate_comparison": (None, lambda x, y: xori(cmpi("slt", x, y), constant(True))),
    "times_float_zero": ("f32", lambda x, y: mulf(x, constant(0.0, x.type), "nnan, nsz")),
    "cancel_signs": ("f16", lambda x, y: mulf(negf(x), negf(y), "nnan")),
}
"""A program for each rule that the generator seldom fires, and its type if that is a float."""


@pytest.mark.parametrize("width", [8, 32, 64])
@pytest.mark.parametrize(
    "member",
    [m for m in arith.simplify if m.name in effort(QUICK, PATTERNS.keys() - {APPROXIMATE})],
    ids=str,
)
def test_generated_firings(member, width):
    heads = sorted(
        name for name in member.heads if name.startswith("arith.") and "scal" not in name
    )
    types = [f"i{width}", "i1", f"i{width // 2}", f"i{2 * width}"]
    types = effort(types[:1], [*types, "index", "f16", "f32", "f64"])
    feeders = [f"arith.{name}" for name in effort("", FEEDERS + " andi ori minsi maxsi").split()]
    inputs = programs([*dict.fromkeys([*heads, *feeders])], types, flags=True, depth=2)
    if member.name in RARE:
        type_, body = RARE[member.name]
        inputs = [build(builtin.module([func.func("f", [type_ or types[0]] * 2, body=body)]))]
    timeout = effort(None, 20 if member.name in RARE else 0.5)
    report = check_proved(member, inputs, cases=effort(3, 30), timeout=timeout)
    print(report)
    assert report.proved and not effort(report.unknown, 0)

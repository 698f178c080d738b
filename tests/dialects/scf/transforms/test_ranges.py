"""Each rule for one loop keeps its turns, and their order, for every range of a narrow counter."""

import random
from itertools import product

import pytest
from stratagem.backends import compile_module
from stratagem.dialects import arith, scf
from stratagem.drivers import canonicalize, cse, one_shot
from stratagem.ir import Draft, parse, to_text, verify
from stratagem.strategies import at, rule, try_

from loop_ranges import digest, function, limits, signed
from oracle import run_natively

RULES = [
    *map(scf.tile, (1, 2, 3, 9, 300)),
    *map(scf.unroll, (2, 3, 7, 17)),
    scf.peel,
    scf.tile(4) >> at("inner", scf.unroll(3)),
    scf.tile(3) >> at("outer", scf.peel) >> at("inner", scf.tile(2)),
    scf.unroll(2) >> try_(at("main", scf.tile(2))) >> try_(at("remainder", scf.unroll_fully)),
]


def is_valid(lower, upper, step, most):
    """Does the counter stay in its type, even after the last turn?"""
    return lower >= upper or range(lower, upper, step)[-1] + step <= most


def all_ranges(width, unsigned):
    least, most = limits(width, unsigned)
    bounds = range(least, most + 1)
    return [r for r in product(bounds, bounds, range(1, most + 1)) if is_valid(*r, most)]


def edge_range(rng, width, unsigned):
    least, most = limits(width, unsigned)
    while True:
        step = rng.choice([1, 2, 3, 7, most // 11, most // 5, most // 2, most // 2 + 1, most])
        anchor = rng.choice([least, 0, most])
        other = anchor + rng.randint(-12, 12) * step + rng.randint(-3, 3)
        lower, upper = rng.sample([anchor, other], 2)
        if least <= other <= most and is_valid(lower, upper, step, most):
            return lower, upper, step


@rule("scf.for")
def assert_no_overflow(loop):
    """Make a narrow loop assert that its step is positive, and that its counter never wraps."""
    block, extend = loop.regions[0].entry, arith.extui if loop.unsigned else arith.extsi
    counter, step = (extend(value, "i64") for value in (block.arguments[0], loop.step))
    most = arith.constant(limits(loop.step.type.width, loop.unsigned)[1], "i64")
    fits = arith.cmpi("sle", arith.addi(counter, step), most)
    fine = arith.andi(fits, arith.cmpi("sgt", step, arith.constant(0, "i64")))
    return loop.track(block.insert(Draft("cf.assert", [fine], properties={"msg": "overflow"})))


def transformed(module, strategy):
    result = one_shot(strategy)(module)
    verify(result)
    return compile_module(one_shot(assert_no_overflow)(result))


@pytest.mark.parametrize("strategy", RULES, ids=str)
@pytest.mark.parametrize(("width", "unsigned"), [(1, True), (3, True), (4, False), (4, True)])
def test_every_dynamic_range(strategy, width, unsigned):
    ranges = all_ranges(width, unsigned)
    steps = sorted({1, 2, 3, 5} & {step for *_, step in ranges})
    text = function("f", f"i{width}", unsigned)
    text += "".join(function(f"f{s}", f"i{width}", unsigned, (None, None, s)) for s in steps)
    code = transformed(parse(text), strategy)
    for bounds in ranges:
        arguments = [signed(bound, width) for bound in bounds]
        for name in ["f"] + [f"f{bounds[2]}"] * (bounds[2] in steps):
            assert code[name](*arguments) == digest(*bounds, width), (name, bounds)


@pytest.mark.parametrize("unsigned", [False, True])
def test_every_constant_range(unsigned):
    """Each range that turns meets one rule or two, and so does a share of those that do not."""
    rules, ranges = [*RULES, scf.unroll_fully], all_ranges(3, unsigned)
    ranges = [r for r in ranges if r[0] < r[1]] * 2 + [r for r in ranges if r[0] >= r[1]][::7]
    random.Random(1).shuffle(ranges)
    for first, strategy in enumerate(rules):
        share = ranges[first :: len(rules)]
        text = "".join(function(f"f{n}", "i3", unsigned, r) for n, r in enumerate(share))
        code = transformed(parse(text), strategy)
        for n, bounds in enumerate(share):
            assert code[f"f{n}"](0, 0, 0) == digest(*bounds, 3), (strategy, bounds)


@pytest.mark.parametrize("cleanup", [False, True], ids=["as made", "canonicalized"])
def test_ranges_near_the_limits_natively(cleanup):
    rng, functions, calls = random.Random(cleanup), [], []
    for n, strategy in enumerate([*RULES, scf.unroll_fully] * 5):
        type_, width = rng.choice([("i8", 8), ("i32", 32), ("i64", 64), ("index", 64)])
        unsigned = rng.random() < 0.5
        bounds = edge_range(rng, width, unsigned)
        known = [bound if rng.random() < 0.6 else None for bound in bounds]
        result = one_shot(strategy)(parse(function(f"f{n}", type_, unsigned, known)))
        result = (canonicalize >> cse)(result) if cleanup else result
        functions.append(to_text(next(result.children())))
        for k, bound in enumerate(bounds):
            calls.append(f"%p{n}_{k} = arith.constant {signed(bound, width)} : {type_}")
        calls.append(f"""
          %r{n} = call @f{n}(%p{n}_0, %p{n}_1, %p{n}_2) : ({type_}, {type_}, {type_}) -> i64
          %e{n} = arith.constant {digest(*bounds, width)} : i64
          %n{n} = arith.constant {n} : i32
          %ok{n} = arith.cmpi eq, %r{n}, %e{n} : i64
          %bad{n + 1} = arith.select %ok{n}, %bad{n}, %n{n} : i32""")
    main = f"""func.func @main() -> i32 {{
      %bad0 = arith.constant -1 : i32
      {chr(10).join(calls)}
      return %bad{len(functions)} : i32 }}"""
    wrong = int(run_natively("\n".join([*functions, main])))
    assert wrong == -1, functions[wrong]


@pytest.mark.parametrize("strategy", [scf.tile(4), scf.unroll(3), scf.peel], ids=str)
def test_an_empty_loop_with_a_step_of_zero_stays_harmless(strategy):
    main = """func.func @main() -> i64 {
      %c = arith.constant 0 : i32
      %r = call @f(%c, %c, %c) : (i32, i32, i32) -> i64
      return %r : i64 }"""
    result = one_shot(strategy)(parse(function("f", "i32", False) + main))
    assert int(run_natively(to_text(result), "i64")) == digest(0, 0, 1, 32)

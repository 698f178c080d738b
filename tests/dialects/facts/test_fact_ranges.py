"""Ranges and orders, against every integer of three bits."""

import operator
from itertools import product

import pytest
from stratagem.dialects.facts import orderings, transfer
from stratagem.dialects.facts.ranges import Range, meet


def signed(x, width=3):
    return x - (x >> width - 1 << width)


def members(r):
    return [x for x in range(r.umin, r.umax + 1) if r.smin <= signed(x, r.width) <= r.smax]


def hull(xs):
    return Range(3, min(map(signed, xs)), max(map(signed, xs)), min(xs), max(xs))


SETS = ([x for x in range(8) if bits >> x & 1] for bits in range(1, 256))
RANGES = {r: members(r) for r in map(hull, SETS)}
PAIRS = list(product(RANGES, repeat=2))


def s(f):
    return lambda a, b: f(signed(a), signed(b))


MEANINGS = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "divsi": s(lambda a, b: int(a / b)),
    "divui": operator.floordiv,
    "floordivsi": s(operator.floordiv),
    "ceildivsi": s(lambda a, b: -(-a // b)),
    "ceildivui": lambda a, b: -(-a // b),
    "remsi": s(lambda a, b: a - b * int(a / b)),
    "remui": operator.mod,
    "minsi": s(min),
    "minui": min,
    "maxsi": s(max),
    "maxui": max,
    "shli": operator.lshift,
    "shrsi": lambda a, b: signed(a) >> b,
    "shrui": operator.rshift,
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
}


@pytest.mark.parametrize("name", transfer.BINARY)
def test_a_result_is_in_its_range_and_constants_give_a_constant(name):
    f = MEANINGS[name.removeprefix("arith.")]
    defined = range(1, 8) if "div" in name or "rem" in name else range(3 if ".sh" in name else 8)
    table = {(x, y): f(x, y) % 8 for x in range(8) for y in defined}
    for a, b in PAIRS:
        results = {table[x, y] for x in RANGES[a] for y in RANGES[b] if y in defined}
        found = set(members(transfer.BINARY[name](a, b)))
        assert results <= found, (a, b)
        if results and None not in (a.constant, b.constant):
            assert results == found


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_casts(width):
    for a, is_signed in product(RANGES, (True, False)):
        results = {(signed(x) if is_signed else x) % (1 << width) for x in RANGES[a]}
        assert results <= set(members(transfer.cast(a, width, is_signed)))


def test_meet_is_exact():
    for a, b in PAIRS:
        both = set(RANGES[a]) & set(RANGES[b])
        assert meet(a, b) == (hull(both) if both else None)


def is_true(predicate, x, y):
    f = getattr(operator, predicate[-2:])
    return s(f)(x, y) if predicate[0] == "s" else f(x, y)


@pytest.mark.parametrize("predicate", orderings.OUTCOMES)
def test_comparisons_are_decided_and_assumed_soundly(predicate):
    wanted = orderings.OUTCOMES[predicate]
    true = [{y for y in range(8) if is_true(predicate, x, y)} for x in range(8)]
    for a, b in PAIRS:
        decide = orderings.decide(orderings.between(a, b), wanted)
        assert decide is None or all((y in true[x]) == decide for x in RANGES[a] for y in RANGES[b])
        kept = orderings.restricted(a, wanted, b)
        possible = {x for x in RANGES[a] if true[x].intersection(RANGES[b])}
        assert possible <= set(members(kept) if kept else ())


def test_orders_chain_and_mirror():
    outcome = {(x, y): orderings.between(hull([x]), hull([y])) for x in range(8) for y in range(8)}
    assert all(orderings.swapped(found) == outcome[y, x] for (x, y), found in outcome.items())
    triples = {
        (outcome[x, y], outcome[y, z], outcome[x, z]) for x, y, z in product(range(8), repeat=3)
    }
    for first, second, (p, q, r) in product(range(32), range(32), triples):
        if p & first and q & second:
            assert r & orderings.chained(first, second)

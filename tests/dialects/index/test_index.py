"""The index dialect's folds, judged by mlir-opt's."""

import re
from itertools import product

import pytest
from stratagem.drivers import canonicalize
from stratagem.ir import parse, to_text

from dialect_texts import check_round_trip
from oracle import mlir_opt

NUMBERS = 0, 1, -1, 7, -7, 31, 33, 2**31, -(2**31), 2**32 + 5, -(2**63)
BINARY = "add sub mul and or xor shl shrs shru divs divu ceildivu floordivs rems remu maxs minu"


def folded(text):
    """The constant that each `test.use` takes, or None."""
    constants = dict(re.findall(r"(%\S+) = \w+\.(?:bool\.)?constant (\S+)", text))
    return [constants.get(name) for name in re.findall(r'"test.use"\((\S+)\)', text)]


def program(ops, type_="index"):
    lines = [f"%c{n} = index.constant {number}" for n, number in enumerate(NUMBERS)]
    for n, op in enumerate(ops):
        lines += [f"%{n} = {op}", f'"test.use"(%{n}) : ({type_}) -> ()']
    return "func.func @f(%x: index) {\n" + "\n".join(lines) + "\nreturn }"


PAIRS = [f"%c{a}, %c{b}" for a, b in product(range(len(NUMBERS)), repeat=2)]


@pytest.mark.parametrize(
    "text",
    [
        program(f"index.{op} {pair}" for op in BINARY.split() for pair in PAIRS),
        program((f"index.cmp {p}({pair})" for p in ("eq", "slt", "uge") for pair in PAIRS), "i1"),
    ],
    ids=["binary", "cmp"],
)
def test_constants_fold_to_what_mlir_opt_gives(text):
    ours, theirs = (
        folded(to_text(canonicalize(parse(text)).root)),
        folded(mlir_opt(text, "--canonicalize")),
    )
    both = [(a, b) for a, b in zip(ours, theirs, strict=True) if a and b]
    assert [pair for pair in both if pair[0] != pair[1]] == []
    assert len(both) >= 0.95 * sum(map(bool, theirs))


@pytest.mark.parametrize(
    "op, type_, expected",
    [
        ("index.divs %c7, %c3", "index", None),  # 2**31 is negative in 32 bits
        ("index.shl %c1, %c6", "index", None),
        ("index.divu %c3, %c0", "index", None),
        ("index.mul %c0, %x", "index", "0"),
        ("index.cmp sge(%x, %x)", "i1", "true"),
        ("index.casts %c4 : index to i8", "i8", "-7"),
        ("index.casts %c4 : index to i64", "i64", "-7"),
        ("index.castu %c4 : index to i64", "i64", None),
    ],
)
def test_a_fold_must_hold_at_both_widths(op, type_, expected):
    assert folded(to_text(canonicalize(parse(program([op], type_))).root)) == [expected]


def test_identities():
    text = program(["index.add %c0, %x", "index.divs %0, %c1", "index.shru %1, %c0"])
    assert to_text(canonicalize(parse(text)).root).count('"test.use"(%x)') == 3


def test_syntax():
    ops = [*(f"{op} %x, %x" for op in BINARY.split()), "cmp ule(%x, %x)", "bool.constant true"]
    body = "\n".join(f"%{n} = index.{op}" for n, op in enumerate(ops))
    check_round_trip(f"func.func @f(%x: index) {{\n{body}\nreturn }}")

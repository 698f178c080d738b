"""A user's typed script passes `mypy --strict`, and its mistakes do not."""

import re
import subprocess
import sys

import pytest

SCRIPT = """
from typing import assert_type

from attrs import frozen
from stratagem.dialects import arith
from stratagem.drivers import greedy
from stratagem.ir import Cursor, Op, parse, to_text
from stratagem.strategies import (
    Failure, Rule, Strategy, collect, combinator, fix, matches, normalize, one, rule, topdown
)

@frozen
class Num:
    value: int

@rule(Num)
def halve(e: Num) -> Num | Failure:
    return Failure("odd") if e.value % 2 else Num(e.value // 2)

@rule(Num)
def scale(e: Num, factor: int) -> Num:
    return Num(e.value * factor)

@rule(arith.addi, commutative=True)
def add_zero(op: Op) -> Op | None:
    match op:
        case arith.addi(x, arith.constant(0)):
            return op.replace(x)
    return None

@combinator
def somewhere(s: Strategy) -> Strategy:
    return fix(lambda x: s | one(x))

def value(e: Num) -> int | None:
    return e.value

assert_type(scale(2), Rule)
assert_type(collect(value, Num(1)), list[int])
tree = (somewhere(scale(2)) >> normalize(halve))(Num(3))
if tree:
    assert_type(tree, Cursor)
else:
    assert_type(tree, Failure)

module = parse("")
result = topdown(add_zero)(greedy([add_zero])(module))
result.name  # wrong: it may be a Failure
scale("two")  # wrong
assert_type(result.unwrap(), Op)
assert_type(next(matches(add_zero, module)), Op)
if not result:
    raise SystemExit(result.explain())
print(to_text(result.root))
"""


def test_results_narrow_and_mistakes_are_found(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "mypy", "--strict", "script.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    wrong = [str(n) for n, line in enumerate(SCRIPT.splitlines(), 1) if "# wrong" in line]
    assert re.findall(r":(\d+): error", done.stdout) == wrong, done.stdout + done.stderr

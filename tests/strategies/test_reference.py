"""The manual's table of combinators is complete, and its equations are true."""

import random
import re

import pytest
from stratagem import drivers, strategies
from stratagem.strategies import fix, one, try_

from languages import Add, Neg, Num, X, add_numbers, add_zero, neg_neg
from paths import ROOT

PAGE = (ROOT / "docs/strategies.md").read_text("utf-8")
TABLE = PAGE.split("## Reference")[1].split("\n## ")[0]
ROWS = re.findall(r"^\| `(.*?)`.*? \| (.*?) \| ", TABLE, re.M)
EQUATIONS = [
    (left, right.strip("`").replace(r"\|", "|"))
    for left, right in ROWS
    if re.fullmatch("`[^`]*`", right)
]


def test_the_table_has_every_combinator_and_nothing_else():
    listed = {left.split("(")[0] for left, _ in ROWS}
    in_prose = {
        "as_strategy",
        "combinator",
        "computed",
        "equation",
        "pattern",
        "register",
        "rule",
        "strategy",
        *(name for name in strategies.__all__ if name[0].isupper()),
    }
    assert listed - set(drivers.__all__) == set(strategies.__all__) - in_prose
    assert [name for name in in_prose if not re.search(rf"`@?{name}\b", PAGE)] == []


def tree(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice([X, Num(0), Num(1)])
    parts = tree(rng, depth - 1), tree(rng, depth - 1)
    return rng.choice([Add(*parts), Neg(parts[0])])


@pytest.mark.parametrize("left, right", EQUATIONS, ids=[left for left, _ in EQUATIONS])
def test_equations(left, right):
    rng, tidy = random.Random(0), add_zero | neg_neg
    parts = [tidy, try_(tidy), add_numbers, one(tidy), try_(one(add_numbers))]
    for _ in range(200):
        scope = (
            {name: getattr(strategies, name) for name in strategies.__all__}
            | {name: rng.choice(parts) for name in "stc"}
            | {"n": 2}
        )
        subject = tree(rng, 3)
        a = eval(left, scope)(subject)
        b = fix(eval(f"lambda x: {right}", scope))(subject)
        assert bool(a) == bool(b) and (not a or (a.root, a.path) == (b.root, b.path))

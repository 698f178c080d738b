"""A rule is passed over only where its source shows that calling it would do nothing."""

import runpy
import sys
from collections import Counter
from textwrap import indent

import pytest
from stratagem.ir import Cursor
from stratagem.strategies import Rule, innermost, normalize, rule
from stratagem.strategies.budget import Budget
from stratagem.strategies.expression import Expression
from stratagem.strategies.tree import plans
from stratagem.strategies.tree.prefilter import make_prefilter

import definitions
from languages import Add, Neg, Num, Var, X, Y, add_numbers, add_zero, neg_neg, tower

PRELUDE = """
import abc, ast, dataclasses, functools, typing, weakref
import attrs, languages
from languages import Add, Mul, Neg, Num, Var, X, Y
"""


@pytest.fixture
def load(tmp_path):
    def load(source):
        (path := tmp_path / "rules.py").write_text(PRELUDE + source)
        return runpy.run_path(str(path))

    return load


def one_case(pattern):
    return f"def f(e):\n    match e:\n        case {pattern}:\n            return Y\n"


def is_called(function, node):
    made = Rule(function, None, Expression(function, "f"))
    prefilter, *_ = make_prefilter(type(node), [made], (function, "f", None))
    return prefilter is None or prefilter(node) is not None


# This `Neg` is not the shared one, whose subclasses `trees` would generate in other tests.
CLASSES = """
@attrs.frozen
class Neg:
    operand: object
class Minus(Neg): pass
class Pair(typing.NamedTuple):
    left: object
    right: object = None
class Space:
    Inner = Num
class Abstract(abc.ABC): pass
class Poser:
    __class__ = property(lambda self: Num)
class Computed(Neg):
    __match_args__ = ("twice",)
    twice = property(lambda self: self.operand.operand)
class Shadowed(Neg):
    operand = property(lambda self: X, lambda self, value: None)
class Forgiving(Neg):
    def __getattr__(self, name): return X
class Nosy(Neg):
    def __getattribute__(self, name): return X
class Listed(Neg):
    __match_args__ = ["operand"]
@dataclasses.dataclass
class Late:
    value: object = dataclasses.field(init=False)
class Touchy:
    def __eq__(self, other): raise ValueError
"""

PASSED_OVER = [
    ("Add(_, Num(0))", "Add(X, Y)"),
    ("Add(_, Num(0))", "Add(X, Num(1))"),
    ("Add(_, Num(0))", "Add(X, [Num(0)])"),
    ("Add(_, Num(0))", "Mul(X, Num(0))"),
    ("Add(rhs=Num(-1) | Var('x') as a)", "Add(X, Y)"),
    ("Add(Num(), [a]) if a", "Add(X, [Y])"),
    ("Neg(Neg())", "Minus(X)"),
    ("Neg(languages.Num())", "Neg(X)"),
    ("Neg(Space.Inner())", "Neg(X)"),
    ("Num(int(n))", "Num('one')"),
    ("Num(True)", "Num(1)"),
    ("Pair(_, None)", "Pair(X, Y)"),
    ("ast.BinOp(op=ast.Add())", "ast.BinOp(X, ast.Sub(), Y)"),
]
CALLED = [
    ("Add(_, Num(0))", "Add(X, Num(0.0))"),
    ("Neg(Neg())", "Neg(Minus(X))"),
    ("Num(int(n))", "Num(True)"),
    ("Neg(Num()) | _", "Neg(X)"),
    ("Neg(Abstract())", "Neg(X)"),
    ("Neg(Num())", "Neg(Poser())"),
    ("Neg(Num())", "Neg(weakref.proxy(X))"),
    ("Num()", "Poser()"),
    ("Computed(Num())", "Computed(Neg(X))"),
    ("Neg(Num())", "Shadowed(X)"),
    ("Neg(Num())", "Forgiving(X)"),
    ("Neg(Num())", "Nosy(X)"),
    ("Late(value=Num())", "Late()"),
    (f"{'Neg(' * 90}{')' * 90}", "Neg(X)"),
    # Each of these raises, or runs the user's code, before Python comes to the part that fails.
    ("Add(0, Num())", "Add(Touchy(), X)"),
    ("Add(languages.X, Num())", "Add(Touchy(), X)"),
    ("Add([_], Num())", "Add([X], X)"),
    ("Add(Missing(), Num())", "Add(X, X)"),
    ("Add(len(), Num())", "Add(X, X)"),
    ("Add(Var(_, _), Num())", "Add(X, X)"),
    ("Add(Num(), lhs=_)", "Add(X, X)"),
    ("Listed(Num())", "Listed(X)"),
]


@pytest.mark.parametrize("pattern, node", PASSED_OVER + CALLED, ids=lambda text: text[:40])
def test_what_a_pattern_rules_out(load, pattern, node):
    made = load(f"{CLASSES}{one_case(pattern)}node = {node}")
    assert is_called(made["f"], made["node"]) == ((pattern, node) in CALLED)
    if (pattern, node) in PASSED_OVER:
        assert made["f"](made["node"]) is None


F = one_case("Neg(Num())")
READ = {
    "plain": F,
    "a docstring": F.replace(":\n", ":\n    'Why.'\n", 1),
    "return None": F + "    return None",
    "a last case that gives up": F + "        case _:\n            return None",
    "decorated": "@(lambda f: f)\n" + F,
    "a closure": f"def make(Num):\n{indent(F, '    ')}    return f\nf, Num = make(Num), Var",
}
OPAQUE = {
    "a statement before": F.replace(":\n", ":\n    print(e)\n", 1),
    "a statement after": F + "    return X",
    "a last case that answers": F + "        case _:\n            return X",
    "another subject": F.replace("match e", "match X"),
    "a generator": F.replace("return", "yield"),
    "a coroutine": "async " + F,
    "a second parameter": F.replace("(e)", "(e, Num=Var)"),
    "a name of its own": F.replace("return Y", "Num = Y"),
    "a name rebound": F + "Num = Var",
    "an empty cell": f"def make():\n{indent(F, '    ')}    return f\n    Num = 1\nf = make()",
    "a mangled name": "__N, _C__N = Num, Var\nclass C:\n"
    + indent(one_case("Neg(__N())"), "    ")
    + "f = C.f",
    "a wrapper": F + "f = functools.wraps(f)(lambda e: X)",
    "a partial": F + "f = functools.partial(f)",
    "no source": f"exec({F!r})",
    "another's source": F
    + f"exec(compile({PRELUDE + F.replace('Num', 'Var')!r}, __file__, 'exec'))",
}


@pytest.mark.parametrize("name", READ | OPAQUE)
def test_which_functions_are_read(load, name):
    assert is_called(load((READ | OPAQUE)[name])["f"], Neg(X)) == (name in OPAQUE)


@pytest.mark.parametrize("later", [PRELUDE + one_case("Neg(Mul())"), "def (", "\0", ""])
def test_a_file_that_has_been_edited_is_not_believed(load, tmp_path, later):
    function = load(one_case("Neg(Var() as edited)"))["f"]
    (tmp_path / "rules.py").write_text(later)
    assert is_called(function, Neg(X))


def test_reading_a_file_does_not_repeat_its_warnings(load, recwarn):
    function = load(one_case("Neg(Num() as warned)") + "X is 1")["f"]
    assert recwarn.pop(SyntaxWarning)
    recwarn.clear()
    assert not is_called(function, Neg(X))
    assert not recwarn


@pytest.mark.parametrize("pattern", ["Neg(Neg(Neg(None)))", "Neg(Neg(Neg(Var('y'))))"])
def test_normalize_tries_again_as_far_up_as_a_pattern_looks(load, monkeypatch, pattern):
    monkeypatch.setattr(plans, "WARM_UP", 0)
    step = rule(Var)(lambda e: (Y if "y" in pattern else Cursor(None)) if e is X else None)
    rules = rule(Neg)(load(one_case(pattern))["f"]) | step
    expected = definitions.normalize(rules)(tower(4, X)).root
    assert normalize(rules)(tower(4, X)).root == expected == Neg(Y)


def calls(s, tree):
    """How often each function was called, by name."""
    seen, before = Counter(), sys.getprofile()
    sys.setprofile(lambda frame, event, _: event == "call" and seen.update([frame.f_code.co_name]))
    try:
        s(tree)
    finally:
        sys.setprofile(before)
    return seen


def chain(length, tree=X):
    for _ in range(length):
        tree = Add(tree, Y)
    return tree


@pytest.mark.parametrize("loop", [normalize, innermost])
def test_a_long_run_stops_calling_rules_that_cannot_match(loop):
    seen = calls(loop(add_zero | add_numbers), chain(3 * plans.WARM_UP))
    assert seen["add_zero"] == seen["add_numbers"] == plans.WARM_UP
    assert seen["make_prefilter"] == 1


@pytest.mark.parametrize("loop", [normalize, innermost])
def test_a_short_run_reads_no_source(loop):
    seen = calls(loop(add_zero | add_numbers), chain(100))
    assert (seen["add_zero"], seen["patterns_of"]) == (100, 0)


def test_normalize_is_linear_on_a_deep_term():
    def work(size):
        budget = Budget(start := Cursor(chain(size, tower(2 * size, Num(1)))), None)
        assert type(normalize(add_zero | neg_neg)._apply(start, budget)) is Cursor
        assert budget.rewrites == size
        return budget.work

    assert work(4000) < 2.1 * work(2000)

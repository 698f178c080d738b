"""Traces and reports show the source text of `ast`, LibCST and sqlglot, or what `show=` gives."""

import ast
import io

import libcst as cst
import pytest
import sqlglot
from sqlglot import exp
from stratagem.ir import Cursor
from stratagem.listeners import Report, Trace
from stratagem.listeners.diff import Lines, source
from stratagem.strategies import fail, identity, innermost, rule, topdown

from languages import Add, Neg, Num, Var, X, add_zero, neg_neg, tower

from .test_diff import counted, replay, text

SOURCE = '''"""Text."""
import math

def f(x):  # why
    y = x  +  0
    return [y + 0,
            2]

z = 1 + 0
'''


@rule(ast.BinOp)
def plus_zero(e):
    match e:
        case ast.BinOp(x, ast.Add(), ast.Constant(0)):
            return x


@rule(cst.BinaryOperation)
def cst_plus_zero(e):
    return e.left if e.right.deep_equals(cst.Integer("0")) else None


@rule(exp.Add)
def sql_plus_zero(e):
    return e.left if e.right == exp.Literal.number(0) else None


def traced(strategy, program, **options):
    strategy(program, listeners=[trace := Trace(**options)]).unwrap()
    return trace


def diffs(trace):
    return [entry.diff for entry in trace.entries()]


def test_ast():
    trace = traced(innermost(plus_zero), ast.parse(SOURCE))
    assert diffs(trace) == [
        ("-y = x + 0", "+y = x"),
        ("-return [y + 0, 2]", "+return [y, 2]"),
        ("-z = 1 + 0", "+z = 1"),
    ]
    assert text(replay(trace.rewrites)) == ast.unparse(trace.at(3)).replace("\n\n", "\n")
    assert "in the input: root.body[3] (z = 1 + 0)" in str(trace.origin(trace.at(3).body[3]))


def test_libcst_keeps_its_layout():
    trace = traced(innermost(cst_plus_zero), cst.parse_module(SOURCE))
    assert diffs(trace)[:2] == [("-y = x  +  0", "+y = x"), ("-return [y + 0,", "+return [y,")]
    assert text(replay(trace.rewrites)) + "\n" == trace.at(3).code


def test_sqlglot_is_on_one_line_if_it_is_short():
    trace = traced(innermost(sql_plus_zero), sqlglot.parse_one("select a + 0 from t"))
    assert diffs(trace) == [("-SELECT a + 0 FROM t", "+SELECT a FROM t")]
    wide = sqlglot.parse_one(f"select a + 0, {'b' * 100} from t")
    assert diffs(traced(innermost(sql_plus_zero), wide)) == [("-a + 0,", "+a,")]


def test_a_report_has_the_source(monkeypatch):
    monkeypatch.setattr("stratagem.listeners.report.listener.document", lambda data: data)
    innermost(plus_zero)(ast.parse(SOURCE), listeners=[report := Report()])
    data = report.html()
    assert {"def f(x):", "y = x + 0", "y = x"} <= set(data["lines"]["text"])
    assert data["entries"][1][3] == "root.body[2].body[0].value (x + 0)"


def test_only_the_statements_near_an_edit_are_printed(monkeypatch):
    trace = traced(innermost(plus_zero), ast.parse("a = 1\n" * 200 + "b = c + 0\n" * 200))
    calls = counted(monkeypatch, source, "_unparse")
    assert diffs(trace) == [("-b = c + 0", "+b = c")] * 200
    assert len(calls) < 4 * 200


def test_statements_without_positions():
    value = ast.BinOp(ast.Name("x"), ast.Add(), ast.Constant(0))
    tree = [ast.Assign([ast.Name("y")], value)]
    assert diffs(traced(topdown(plus_zero), tree)) == [("-y = x + 0", "+y = x")]
    assert not hasattr(tree[0], "lineno")


def test_what_the_printer_cannot_print_is_an_outline():
    wrong = rule(ast.Constant)(lambda _: ast.Name(7))
    ((removed, *added),) = diffs(traced(topdown(wrong), ast.parse("y = 1")))
    assert removed == "-y = 1" and "Name(7)" in "".join(added)

    deep = shared = ast.Name("x")
    for _ in range(2000):
        deep = ast.UnaryOp(ast.USub(), deep)
    for _ in range(60):
        shared = ast.BinOp(shared, ast.Add(), shared)
    assert len(Lines().listing(Cursor(deep))) > 1900
    assert len(Lines().listing(Cursor(shared))) < 5000


def infix(e):
    match e:
        case Add(a, b):
            return f"({infix(a)} + {infix(b)})"
        case Neg(a):
            return f"-{infix(a)}"
        case Num(it) | Var(it):
            return str(it)


def test_show_is_used_wherever_there_is_a_diff(monkeypatch):
    monkeypatch.setattr("stratagem.listeners.report.listener.document", lambda data: data)
    file, report = io.StringIO(), Report(show=infix)
    trace = Trace(file, dropped=True, show=infix)
    twice = ((topdown(add_zero) >> fail) | identity) >> topdown(add_zero)
    twice(Neg(Add(X, Num(0))), listeners=[trace, report])
    assert diffs(trace) == [("--(x + 0)", "+-x")] * 2
    assert file.getvalue().count("  - -(x + 0)\n  + -x") == 2
    assert "  + -x" in str(trace.blame(lambda e: "+" in infix(e)))
    assert sorted(report.html()["lines"]["text"]) == ["-(x + 0)", "-x"]


def test_show_is_spared_what_it_would_not_finish():
    shared = X
    for _ in range(60):
        shared = Add(shared, shared)
    for tree in tower(2000, X), Neg(Neg(shared)):
        assert diffs(traced(neg_neg, tree, show=infix))[0]


@pytest.mark.parametrize("listener", [Trace, Report])
def test_a_wrong_show(listener):
    with pytest.raises(TypeError, match="show= takes a function"):
        listener(show="source")
    with pytest.raises(TypeError, match="must return a string, not NoneType"):
        add_zero(Add(X, Num(0)), listeners=[made := listener(show=lambda _: None)])
        str(made)

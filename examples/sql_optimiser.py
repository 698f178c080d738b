"""Simplify SQL through sqlglot, and check each rewrite against SQLite. It needs `sqlglot`."""

import sqlite3
from contextlib import closing
from itertools import product

import sqlglot
from sqlglot import exp
from stratagem.ir import Cursor, Splice
from stratagem.listeners import Trace
from stratagem.strategies import innermost, rule

OPPOSITE = {exp.EQ: exp.NEQ, exp.LT: exp.GTE, exp.GT: exp.LTE}
OPPOSITE |= {after: before for before, after in OPPOSITE.items()}

QUERIES = [
    "SELECT a, b FROM t WHERE NOT (a < 1 + 1) AND TRUE",
    "SELECT a FROM t WHERE b IN (1, 2 + 1, 3) OR NOT (a = b)",
]


@rule(exp.Add, place=True)
def add_numbers(place: Cursor) -> exp.Literal | None:
    """m + n => their sum, if they are small, and it is an operand: ORDER BY 2 names a column"""
    e, user = place.node, place.parent and place.parent.node
    if isinstance(user, exp.Binary | exp.In) and e.left.is_int and e.right.is_int:
        m, n = e.left.to_py(), e.right.to_py()
        if 0 <= m < 2**62 and 0 <= n < 2**62:
            return exp.Literal(this=str(m + n), is_string=False)
    return None


@rule(exp.Not)
def negate_comparison(e: exp.Not) -> exp.Paren | None:
    """NOT (a < b) => (a >= b), and so on. Both are NULL if either operand is."""
    if isinstance(e.this, exp.Paren) and (opposite := OPPOSITE.get(type(test := e.this.this))):
        return exp.Paren(this=opposite(this=test.left, expression=test.right))
    return None


@rule(exp.And)
def and_true(e: exp.And) -> exp.Expr | None:
    """p AND TRUE => p, if p is a predicate: in SQLite, 2 AND TRUE is 1"""
    return e.this if e.right == exp.true() and isinstance(e.left.unnest(), exp.Predicate) else None


@rule(exp.Literal, place=True)
def repeated_option(place: Cursor) -> Splice | None:
    """x IN (c, .., c) => x IN (.., c)"""
    e, test = place.node, place.parent and place.parent.node
    if isinstance(test, exp.In) and e is not test.this and test.expressions.count(e) > 1:
        return Splice()
    return None


optimise = innermost(add_numbers | negate_comparison | and_true | repeated_option)


def rows(query: exp.Expr) -> list[str]:
    """The query's rows, in any order, from a table of all pairs of a few values and NULL."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE t (a, b)")
        database.executemany("INSERT INTO t VALUES (?, ?)", product([None, 0, 1, 2, 3], repeat=2))
        return sorted(map(repr, database.execute(query.sql("sqlite"))))


if __name__ == "__main__":
    for text in QUERIES:
        query, trace = sqlglot.parse_one(text, "sqlite"), Trace()
        optimise(query, listeners=[trace]).unwrap()
        print(trace)
        assert all(rows(trace.at(step + 1)) == rows(query) for step in range(trace.count))
        print(f"the same {len(rows(query))} rows after each step\n")

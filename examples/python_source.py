"""Tidy real Python through `ast`, without changing what it does.

    python examples/python_source.py [FILE]

The result goes to standard output, without the comments, and each edit to standard error.
"""

import ast
import sys
from pathlib import Path
from typing import TypeVar

from stratagem.listeners import Trace
from stratagem.strategies import innermost, rule

Node = TypeVar("Node", bound=ast.AST)

# `==` and `<` are missing because a class may define `!=` and `>=` as it likes.
OPPOSITE = {ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In}

SAMPLE = """
def lookup(table, key):
    if not key in table:
        found = None
    else:
        pass
        found = table[key]
    return "none" if not not (not found is not None) else found
"""


def changed(node: Node, **fields: object) -> Node:
    """A copy with other fields."""
    return type(node)(**vars(node) | fields)


@rule(ast.UnaryOp)
def negate_comparison(e: ast.UnaryOp) -> ast.expr | None:
    """not a in b => a not in b, and likewise for `not in`, `is` and `is not`"""
    match e:
        case ast.UnaryOp(ast.Not(), ast.Compare(ops=[op]) as test) if type(op) in OPPOSITE:
            return changed(test, ops=[OPPOSITE[type(op)]()])
    return None


@rule(ast.If, ast.IfExp, ast.While, ast.Assert)
def double_negation(e: ast.If | ast.IfExp | ast.While | ast.Assert) -> ast.AST | None:
    """if not not c => if c, since only the truth of a condition matters"""
    match e.test:
        case ast.UnaryOp(ast.Not(), ast.UnaryOp(ast.Not(), condition)):
            return changed(e, test=condition)
    return None


@rule(ast.IfExp)
def swap_branches(e: ast.IfExp) -> ast.expr | None:
    """a if not c else b => b if c else a"""
    match e:
        case ast.IfExp(ast.UnaryOp(ast.Not(), condition), a, b):
            return changed(e, test=condition, body=b, orelse=a)
    return None


@rule(ast.If, ast.For, ast.While)
def drop_pass(e: ast.If | ast.For | ast.While) -> ast.stmt | None:
    """Drop each needless `pass`. Only their parent can tell that a body would be empty."""
    body, orelse = ([s for s in part if not isinstance(s, ast.Pass)] for part in (e.body, e.orelse))
    body = body or e.body[:1]
    if len(body) == len(e.body) and len(orelse) == len(e.orelse):
        return None
    return changed(e, body=body, orelse=orelse)


tidy = innermost(negate_comparison | double_negation | swap_branches | drop_pass)


def main(name: str | None = None) -> None:
    try:
        tree = ast.parse(Path(name).read_bytes() if name else SAMPLE, name or "<sample>")
    except (OSError, SyntaxError) as problem:
        sys.exit(f"error: {problem}")
    trace = Trace()
    result = tidy(tree, listeners=[trace]).unwrap().root
    compile(result, name or "<sample>", "exec")
    for event in trace.events:
        print(f"line {event.before.node.lineno}: {event.rule}", file=sys.stderr)
    print(ast.unparse(result))


if __name__ == "__main__":
    main(*sys.argv[1:2])

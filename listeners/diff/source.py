"""Trees as source text: by a user's `show`, or by the printer of `ast`, LibCST or sqlglot.

A library is looked for in `sys.modules`, since none of its nodes can exist before it is imported.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, TypeAlias

from ...ir.core.handle import Handle
from ...ir.tree.cursor import Cursor
from ...ir.tree.shapes import ALL_SHAPES

Show: TypeAlias = Callable[[Any], str]
"""A function from a whole program to its text."""

_SQL_WIDTH, _DESCRIPTION_WIDTH = 100, 72


def checked_show(show: Show | None) -> Show | None:
    if show is not None and not callable(show):
        raise TypeError(f"show= takes a function from a program to its text, not {show!r}")
    return show


def printer_for(tree: Any) -> Show | None:
    """The printer for the nodes of `tree`, if it is a node of a library, or a list of them."""
    if type(tree) in (list, tuple) and tree:
        tree = tree[0]
    if isinstance(tree, ast.AST):
        return _unparse
    if (cst := sys.modules.get("libcst")) and isinstance(tree, cst.CSTNode):
        module = tree if isinstance(tree, cst.Module) else cst.Module([])
        return lambda node: module.code_for_node(node)
    sqlglot = sys.modules.get("sqlglot")
    if sqlglot and isinstance(tree, getattr(sqlglot.exp, "Expr", sqlglot.exp.Expression)):
        options = {"unsupported_level": sqlglot.ErrorLevel.IGNORE}
        # The layout is chosen once, so that it is the same in all the versions of a run.
        line = _attempt(lambda node: node.sql(**options), tree) or ""
        return lambda node: node.sql(pretty=len(line) > _SQL_WIDTH, **options)
    return None


def statements(tree: Any) -> Sequence[Any]:
    """The parts of a library's tree that can be printed one by one."""
    if type(tree) in (list, tuple):
        return tuple(tree)
    if isinstance(tree, ast.Module):
        return tuple(getattr(tree, "body", ()))
    if (cst := sys.modules.get("libcst")) and isinstance(tree, cst.Module):
        return (*tree.header, *tree.body, *tree.footer)
    return (tree,)


def source_text(tree: Any, printer: Show | None = None) -> str | None:
    """The text of a library's tree, or None if it is no such tree, or its printer fails on it."""
    if printer is not None:
        return _attempt(printer, tree)
    if (printer := printer_for(tree)) is None:
        return None
    texts = [_attempt(printer, part) for part in statements(tree)]
    return None if None in texts else "\n".join(str(text).rstrip("\r\n") for text in texts)


def shown_text(tree: Any, show: Show) -> str | None:
    """`show(tree)`, or None if the tree is too deep or too often shared for it."""
    try:
        text = show(tree) if is_printable(tree) else None
    except RecursionError:
        return None
    if not isinstance(text, str) and is_printable(tree):
        raise TypeError(f"show= must return a string, not {type(text).__name__}")
    return text


def describe(place: Handle) -> str:
    """`ir_describe`, but with the source text of a library's node."""
    if not isinstance(place, Cursor) or not (text := source_text(place.node)):
        return place.ir_describe()
    line = " ".join(text.split())
    line = line if len(line) <= _DESCRIPTION_WIDTH else f"{line[: _DESCRIPTION_WIDTH - 3]}..."
    return f"root{place.path} ({line})"


def is_printable(tree: Any) -> bool:
    """Whether a printer that follows every path would take time in proportion to the nodes."""
    seen: dict[int, Any] = {}
    visits, stack = 0, [tree]
    while stack:
        if shape := ALL_SHAPES[type(value := stack.pop())]:
            seen[id(value)] = value
            if (visits := visits + 1) > 2000 + 10 * len(seen):
                return False
            stack += shape.split(value)
    return True


def _attempt(printer: Show, node: Any) -> str | None:
    try:
        return printer(node) if is_printable(node) else None
    except Exception:  # a malformed tree is what a trace is most needed for
        return None


def _unparse(node: Any) -> str:
    if isinstance(node, ast.stmt):
        node = ast.Module([node], [])  # so that a docstring is printed as one
    try:
        return ast.unparse(node)
    except AttributeError:  # it reads the line numbers of some statements
        return ast.unparse(ast.fix_missing_locations(deepcopy(node)))

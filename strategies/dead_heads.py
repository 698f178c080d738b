"""Warning of a rule for a class whose instances are not places, and so are never offered to it."""

from __future__ import annotations

import ast
import warnings
from enum import Enum
from itertools import islice
from typing import Any

from ..ir.tree.cursor import Cursor
from ..ir.tree.libraries import library_base
from ..ir.tree.registry import is_registered
from ..ir.tree.shapes import Shapes
from .expression import Expression

_SAMPLE = 1000
"""How many values of a tree to look at, for nodes that are instances of a head after all."""


def warn_of_dead_heads(strategy: Any, start: Cursor) -> None:
    shapes = start.ir_shapes
    heads = _heads(strategy).items()
    dead = {h: name for h, name in heads if not _has_nodes(h, shapes) or _is_named_alone(h, shapes)}
    if not dead:
        return
    # The start is a place whatever it is, and a class may claim instances that do not inherit.
    root, *below = islice(shapes.values_in(start.node), _SAMPLE)
    closed = {library_base(cls) for cls in set(map(type, below)) if shapes[cls] is None}
    for head, name in dead.items():
        if isinstance(head, type) and _has_nodes(head, shapes) and library_base(head) not in closed:
            continue
        found = [value for value in below if isinstance(head, type) and _is(value, head)]
        is_for_root = _is(root, head) and (not found or strategy.plain_rules is not None)
        if not is_for_root and not any(map(shapes.is_node, found)):
            title = head.__name__ if isinstance(head, type) else f"'{head}'"
            where = " below the root" if _is(root, head) else ""
            message = f"rule '{name}' is never offered any {title}{where}: {_reason(head, shapes)}"
            warnings.warn(message, stacklevel=3)
            return


def _is(value: object, head: type | str) -> bool:
    return isinstance(head, type) and issubclass(type(value), head)


def _is_named_alone(head: type | str, shapes: Shapes) -> bool:
    """Whether `nodes=` may name it without the rest of its library, whose nodes then hide it."""
    library = library_base(head) if shapes.named and isinstance(head, type) else None
    return library is not None and shapes[library] is None and not is_registered(head)  # type: ignore[arg-type]


def _heads(strategy: Any) -> dict[type | str, str]:
    """The heads of the rules in a strategy, each with the name of a rule that has it."""
    if (found := vars(strategy).get("_heads_inside")) is None:
        found, seen, stack = {}, set(), [strategy]
        while stack:
            if id(each := stack.pop()) in seen or not hasattr(each, "plain_rules"):
                continue
            seen.add(id(each))
            for rule in each.plain_rules or ():
                heads = rule.guarantees.heads or ()
                for head in sorted(heads, key=str) if len(heads) > 1 else heads:
                    found.setdefault(head, rule.name)
            if each.plain_rules is None:
                stack += [vars(each).get("_body"), *_at_places(each.expression)]
        # With both ops and classes, it is meant for both kinds of program.
        found = {head: name for head, name in found.items() if isinstance(head, type)} or found
        vars(strategy)["_heads_inside"] = found
    return found  # type: ignore[no-any-return]


def _at_places(made: Expression) -> list[Any]:
    """The arguments, but for a rule that follows another: it is offered whatever that one made."""
    if made.name != "seq" and made.operator != ">>":
        return list(made._atoms())
    steps = made.args or ()
    is_rule = [getattr(step, "plain_rules", None) is not None for step in steps]
    return [step for at, step in enumerate(steps) if not (at and is_rule[at - 1] and is_rule[at])]


def _has_nodes(head: type | str, shapes: Shapes) -> bool:
    """Whether it is a class of nodes, or a base of one. A built-in is a base of too many."""
    stack = [head] if isinstance(head, type) else []
    while stack:
        if (cls := stack.pop()) is object or ((shape := shapes[cls]) and shape.is_node):
            return True
        stack += [] if cls.__module__ == "builtins" else type.__subclasses__(cls)
    return False


def _reason(head: type | str, shapes: Shapes) -> str:
    if isinstance(head, str):
        return "a string names an MLIR op. For a tree, give the class"
    if is_registered(head):
        return "its class was given to register_data"
    library = library_base(head)
    advice = f"start from Cursor(tree, nodes=[{(library or head).__name__}])"
    if library:
        return f"it is data unless the root is of the same library. To enter all of that, {advice}"
    if shapes[head] is not None:
        return f"a container is searched for nodes, but is not one. To make it one, {advice}"
    if issubclass(head, ast.AST | Enum) or head.__module__ == "builtins":
        return f"it is data, and not a node. Match the node that holds it, or {advice}"
    return "it is data, and not a node. Make it a dataclass, or give it to register_tree"

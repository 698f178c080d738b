"""The tree workloads' text, to and from any engine's nodes, without recursion."""

import re
from collections.abc import Callable
from typing import Any

from engines import Engine


def tree_engine(build: Callable[..., Any], view: Callable[[Any], tuple], works: dict) -> Engine:
    """`build(tag, *arguments)` makes a node, and `view(node)` gives that tuple back."""

    def load(text: str) -> Any:
        stack: list[list[Any]] = [[]]
        for token in (match[0] for match in re.finditer(r"[()]|[^\s()]+", text)):
            if token == "(":
                stack.append([])
            elif token == ")":
                node = build(*stack.pop())
                stack[-1].append(node)
            else:
                stack[-1].append(int(token) if token.isdigit() else token)
        return stack[0][0]

    def show(tree: Any) -> str:
        """Prefix notation, which needs no brackets."""
        words, stack = [], [tree]
        while stack:
            tag, *arguments = view(stack.pop())
            words.append(tag)
            if tag in ("num", "var"):
                words.append(str(*arguments))
            else:
                stack += reversed(arguments)
        return " ".join(words)

    return Engine(load, show, works)

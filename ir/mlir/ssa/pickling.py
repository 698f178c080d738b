"""Sending a program to another process. To store a program, use its text instead."""

from __future__ import annotations

from typing import Any

from ...core.history import Step
from ..store.nodes import OpNode, Tombstone
from ..store.registry import definition
from ..store.version import Preamble, Program
from .op import Op


def flatten(op: Op) -> tuple[list[Any], Preamble, int]:
    """The nodes, without their references to the history."""
    version, born, erased = op.ir_version, object(), Step()
    nodes: list[Any] = [None]
    for slot in range(1, version.size):
        node = version.node(slot)
        is_gone = type(node) is Tombstone
        copied = node and (node.was if is_gone else node).copy()
        if copied:
            copied.born = born
        nodes.append(Tombstone(copied, erased, node.replacement, node.value) if is_gone else copied)
    return nodes, version.preamble, op.ir_slot


def restore(nodes: list[Any], preamble: Preamble, slot: int) -> Op:
    for name in {node.head.name for node in nodes if type(node) is OpNode}:
        definition(name)  # as parsing would have, so that the ops' fields can be read
    return Op(Program.from_nodes(nodes, preamble), slot)

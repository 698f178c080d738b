"""Finding the op that a symbol names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ..attributes import DictionaryAttr, StringAttr, SymbolRefAttr
from ..attributes.escaping import unquote
from ..store.nodes import OpNode
from ..store.registry import UNKNOWN, traits
from ..store.traverse import child_ops, parent_op
from ..store.version import Program
from .op import Op

# A lookahead, so that a stray `@"` at the end of a string cannot hide what follows it.
_REFERENCE = re.compile(r'@(?=([A-Za-z_][\w$.]*|"(?:[^"\\]|\\.)*"))')
_ALIAS = re.compile(r"[#!][\w$.-]+")


def symbol_name(node: Any) -> str | None:
    """The `sym_name` of an op's node, if it has one."""
    properties = node.head.properties
    found = properties.get("sym_name") if isinstance(properties, DictionaryAttr) else None
    found = node.head.attributes.get("sym_name") if found is None else found
    return found.value if isinstance(found, StringAttr) else None


def lookup(op: Op, symbol: SymbolRefAttr | str) -> Op | None:
    """What `symbol` names in the nearest symbol table at or around `op`.

    An unknown op may be a table, so it is searched, and the search goes on if that finds nothing.
    """
    root, *nested = (symbol,) if isinstance(symbol, str) else (symbol.root, *symbol.nested)
    version, table, found = op.ir_version, op.ir_slot, 0
    while table and not found:
        known = traits(version.content(table).head.name)
        if known.symbol_table or known is UNKNOWN:
            found = _member(version, table, root)
            if known.symbol_table:
                break
        table = parent_op(version.links, table)
    for name in nested:
        found = found and _member(version, found, name)
    return Op(version, found) if found else None


def mentioned_symbols(ops: Iterable[Op]) -> list[str]:
    """Every name after an `@` in the properties, attributes and types of these ops.

    It searches their text and that of the aliases in it, since the attributes and types of unknown
    dialects are opaque. So it may list a name that is no reference, but it misses none.
    """
    parts: dict[Any, None] = {}
    aliases: dict[str, Any] = {}
    for op in ops:
        if not parts:
            aliases = dict(op.ir_version.preamble.aliases)
        head = op.head
        arguments = (v.type for r in op.regions for block in r.blocks for v in block.arguments)
        parts |= dict.fromkeys((head.properties, head.attributes, *head.types, *arguments))
    names, pending = [], list(parts)
    for text in map(str, pending):
        names += [unquote(name) if name[0] == '"' else name for name in _REFERENCE.findall(text)]
        pending += [aliases.pop(name) for name in _ALIAS.findall(text) if name in aliases]
    return names


def _member(version: Program, table: int, name: str) -> int:
    """The slot of a symbol in a table. All versions share a cache, so each hit is checked."""
    seen = version.preamble.symbols
    step, slots = seen.get(table, (None, {}))
    if 0 < (slot := slots.get(name, 0)) < version.size:
        node = version.content(slot)
        is_named = type(node) is OpNode and symbol_name(node) == name
        if is_named and parent_op(version.links, slot) == table:
            return int(slot)
    elif step is version.step and type(version) is Program:  # a lens must see the search
        return 0
    slots = {}
    for slot in child_ops(version.links, table):
        slots.setdefault(symbol_name(version.content(slot)), slot)
    seen[table] = version.step, slots
    return int(slots.get(name, 0))

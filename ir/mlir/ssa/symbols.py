"""Finding the op that a symbol names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .. import hooks
from ..attributes import DictionaryAttr, StringAttr, SymbolRefAttr
from ..store.nodes import OpNode
from ..store.registry import is_opaque, traits
from ..store.traverse import child_ops, parent_op
from ..store.version import Program
from .op import Op


def symbol_name(node: Any) -> str | None:
    """The `sym_name` of an op's node, if it has one."""
    properties = node.head.properties
    found = properties.get("sym_name") if isinstance(properties, DictionaryAttr) else None
    found = node.head.attributes.get("sym_name") if found is None else found
    return found.value if isinstance(found, StringAttr) else None


def lookup_symbol(op: Op, symbol: SymbolRefAttr | str) -> Op | None:
    """The op that `symbol` names in the nearest symbol table at or around `op`, or None.

    `symbol` is a reference, its text (`"@module::@f"`), or a bare name. An unknown op may be a
    table, so it is searched, and the search goes on outwards if that finds nothing.
    """
    found = hooks.parse_attribute(symbol) if type(symbol) is str and symbol[:1] == "@" else symbol
    if not isinstance(op, Op) or not isinstance(found, SymbolRefAttr | str):
        raise TypeError(f"lookup_symbol takes an op and a symbol, not {op!r} and {symbol!r}")
    return lookup(op, found)


def lookup(op: Op, symbol: SymbolRefAttr | str) -> Op | None:
    """`lookup_symbol`, where a string is always a bare name."""
    root, *nested = (symbol,) if isinstance(symbol, str) else (symbol.root, *symbol.nested)
    version = op.ir_version
    found = next(_definitions(version, op.ir_slot, root), 0)
    for name in nested:
        found = found and _member(version, found, name)
    return Op(version, found) if found else None


def possible_targets(version: Program, user: int, symbol: SymbolRefAttr) -> Iterator[int]:
    """The slot of each op that a name in `symbol` may stand for, when the op `user` holds it.

    MLIR resolves a table's own references outside it, but dialects also use them for its members.
    """
    outer = traits(version.content(user).head.name).symbol_table and parent_op(version.links, user)
    for start in user, outer:
        for found in _definitions(version, start, symbol.root):
            yield found
            for name in symbol.nested:
                if found := found and _member(version, found, name):
                    yield found


def _definitions(version: Program, table: int, name: str) -> Iterator[int]:
    """The symbols called `name`, from the op `table` out to the first that is surely a table."""
    while table:
        known = traits(version.content(table).head.name)
        if (known.symbol_table or is_opaque(known)) and (found := _member(version, table, name)):
            yield found
        table = 0 if known.symbol_table else parent_op(version.links, table)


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

"""The text that MLIR's tools are given: what the entry functions reach, in one flat module."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...ir import Op, to_text
from ...ir.mlir.attributes import DictionaryAttr, FileLocation, SymbolRefAttr, TensorType
from ...ir.mlir.ssa.pickling import flatten, restore
from ...ir.mlir.ssa.symbols import lookup
from ...ir.mlir.store.nodes import Head
from ..errors import Unsupported
from ..python.plan import attribute, symbol_name

_REFERENCES = ("callee", "value", "name", "global_name")
_LOCATION = re.compile(r'<op>"?:(\d+)')


class Source:
    """Each op has its number in `ops` for a location, and an assertion has it for a message."""

    def __init__(self, entries: Sequence[Op]) -> None:
        self.entries = entries
        self.ops: dict[int, Op] = {}
        nodes, preamble, root = flatten(entries[0])
        symbols, pending = [], list(entries)
        for symbol in pending:
            if symbol.ir_slot in self.ops:
                continue
            symbols.append(symbol.ir_slot)
            for op in symbol.walk():
                if op.name.startswith(("stablehlo.", "chlo.", "sdy.")):
                    raise Unsupported.at(op, 'is not compiled natively: use backend="jax"')
                changes: dict[str, object] = {}
                for key in _REFERENCES:
                    found = attribute(op, key)
                    if isinstance(found, SymbolRefAttr) and (target := lookup(op, found)):
                        pending.append(target)
                        changes[key] = SymbolRefAttr(link_name(target))
                if op.name == "cf.assert":
                    changes["msg"] = str(op.ir_slot)
                self.ops[op.ir_slot], node = op, nodes[op.ir_slot]
                node.head = _changed(node.head, changes)
                node.location = FileLocation("<op>", op.ir_slot)
            node = nodes[symbol.ir_slot]
            node.head = _changed(node.head, {"sym_name": link_name(symbol)})
        for entry in entries:
            nodes[entry.ir_slot].head = _exported(entry, nodes[entry.ir_slot].head)
        version = restore(nodes, preamble, root).ir_version
        texts = (to_text(Op(version, s), generic=True, locations=True, local=True) for s in symbols)
        self.symbols, self.resources = "\n".join(texts), "\n".join(preamble.metadata)

    def refusal(self, message: str, context: str) -> Unsupported:
        """The error, at the first op whose location is in `context`."""
        found = _LOCATION.search(context)
        op = self.ops.get(int(found[1])) if found else None
        return Unsupported.at(op or self.entries[0], f"cannot be compiled: {message}")


def is_external(symbol: Op) -> bool:
    if symbol.regions:
        return not symbol.regions[0].entry and attribute(symbol, "value") is None
    return attribute(symbol, "initial_value") is None


def link_name(symbol: Op) -> str:
    """A name that no other symbol has, even in a nested module or in the C library."""
    name = symbol_name(symbol)
    return name if is_external(symbol) else f"{re.sub('[^A-Za-z0-9]', '_', name)}.{symbol.ir_slot}"


def _exported(function: Op, head: Head) -> Head:
    """Make a function public, and have bufferisation copy a tensor argument before writing it."""
    inputs = attribute(function, "function_type").type.inputs
    arguments = [
        {key: value for key, value in old.items() if not key.startswith("bufferization.")}
        | ({"bufferization.writable": False} if isinstance(type_, TensorType) else {})
        for type_, old in zip(inputs, attribute(function, "arg_attrs") or [{}] * len(inputs))
    ]
    head = _changed(head, {"sym_visibility": "public", "arg_attrs": arguments})
    # Or else LLVM would compile the body a second time, inside the wrapper that Python calls.
    return head._replace(attributes=DictionaryAttr({"passthrough": ["noinline"]}))


def _changed(head: Head, changes: Mapping[str, object]) -> Head:
    if not changes:
        return head
    properties: Any = head.properties or {}
    others = {key: value for key, value in head.attributes.items() if key not in changes}
    return head._replace(
        properties=DictionaryAttr({**properties, **changes}), attributes=DictionaryAttr(others)
    )

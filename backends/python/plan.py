"""Deciding what to emit: the functions and globals reachable from the entry functions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ...ir import Op, Type
from ...ir.mlir.attributes import FloatType, IndexType, IntegerType
from ...ir.mlir.ssa.symbols import lookup
from ..errors import Unsupported
from .names import Names

_REFERENCES = {"func.call": "callee", "func.constant": "value", "memref.get_global": "name"}
_DIRECT_CALLS = 8
"""The maximum depth of calls on Python's own stack."""


def attribute(op: Op, key: str) -> Any:
    """Return the property or attribute named `key`, or None."""
    return op.properties.get(key, op.attributes.get(key))


def symbol_name(op: Op) -> str:
    return str(attribute(op, "sym_name").value)


def resolve_symbol(op: Op) -> Op:
    reference = attribute(op, _REFERENCES[op.name])
    found = lookup(op, reference)
    if found is None or found.name not in ("func.func", "memref.global"):
        raise Unsupported.at(op, f"refers to {reference}, which cannot be run")
    return found


class Plan:
    def __init__(self, entries: Iterable[Op], fuel: int | None) -> None:
        self.fuel = fuel
        self.names = Names()
        self.symbols: dict[Op, str] = {}
        self.kinds: dict[str, str] = {}
        """The name and definition of each scalar type that the source uses."""
        self.with_stack: set[Op] = set()
        calls: dict[Op, set[Op | None]] = {}  # None stands for the target of an indirect call
        pending = list(entries)
        for symbol in pending:
            if symbol in self.symbols:
                continue
            self.symbols[symbol] = self.names.fresh(symbol_name(symbol))
            calls[symbol] = set()
            for op in symbol.walk():
                name = op.name
                if name in _REFERENCES:
                    pending.append(resolve_symbol(op))
                if name in ("func.call", "func.call_indirect"):
                    calls[symbol].add(pending[-1] if name == "func.call" else None)
                elif name == "memref.alloca":
                    self.with_stack.add(symbol)
        self.direct: set[Op] = set()
        """The functions that are called directly. Other calls are yielded to `run_calls`."""
        for _ in range(_DIRECT_CALLS):
            self.direct = {symbol for symbol, callees in calls.items() if callees <= self.direct}

    def kind(self, type_: Type, op: Op) -> str:
        """Return the name of the runtime object that implements the ops of a scalar type."""
        if not is_scalar(type_):
            raise Unsupported.at(op, f"cannot be run on the type '{type_}'")
        if isinstance(type_, IntegerType | IndexType):
            name = "index" if isinstance(type_, IndexType) else f"i{type_.width}"
            self.kinds[name] = f"Int({type_.width})"
        else:
            self.kinds[name := str(type_)] = f"Float({str(type_)!r})"
        return name


def is_scalar(type_: Type) -> bool:
    return isinstance(type_, IntegerType | IndexType) or (
        isinstance(type_, FloatType) and type_.width <= 64
    )

"""What a module's source must hold: the functions and globals that its entries can reach."""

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
"""How deeply calls may nest on Python's own stack."""


def held(op: Op, key: str) -> Any:
    """A property, or None."""
    return op.properties.get(key, op.attributes.get(key))


def symbol_name(op: Op) -> str:
    return str(held(op, "sym_name").value)


def referent(op: Op) -> Op:
    reference = held(op, _REFERENCES[op.name])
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
        """The definition of each scalar type that the source names."""
        self.with_stack: set[Op] = set()
        calls: dict[Op, set[Op | None]] = {}  # None stands for a function that is a value
        pending = list(entries)
        for symbol in pending:
            if symbol in self.symbols:
                continue
            self.symbols[symbol] = self.names.fresh(symbol_name(symbol))
            calls[symbol] = set()
            for op in symbol.walk():
                name = op.name
                if name in _REFERENCES:
                    pending.append(referent(op))
                if name in ("func.call", "func.call_indirect"):
                    calls[symbol].add(pending[-1] if name == "func.call" else None)
                elif name == "memref.alloca":
                    self.with_stack.add(symbol)
        self.shallow: set[Op] = set()
        """The functions that are called directly. Any other's call is yielded to `complete`."""
        for _ in range(_DIRECT_CALLS):
            self.shallow = {symbol for symbol, callees in calls.items() if callees <= self.shallow}

    def kind(self, type_: Type, op: Op) -> str:
        """The name of the object that has the ops of a scalar type."""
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

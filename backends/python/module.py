"""Emitting the Python source of a whole module."""

from __future__ import annotations

import re

from ...ir import Op
from ...ir.core.trampoline import finish
from ...ir.mlir.attributes import SymbolRefAttr
from .. import runtime
from .memrefs import define_global
from .plan import Plan, symbol_name
from .writer import Line, Writer

_RUNTIME_CALL = re.compile(rf"(?<![\w.])({'|'.join(runtime.NAMES)})\(")


def write(plan: Plan) -> list[Line]:
    globals_, functions = [], []
    for symbol, name in plan.symbols.items():
        if symbol.name == "memref.global":
            globals_.append(Line(f"{name} = {define_global(plan, symbol)}", symbol))
        else:
            for definition in _function(plan, symbol):
                functions += [Line(""), Line(""), *definition]
    lines = [Line(f"{name} = {kind}") for name, kind in sorted(plan.kinds.items())]
    if plan.fuel is not None:
        lines.append(Line(f"fuel = Fuel({plan.fuel})"))
    lines += globals_ + functions
    if used := sorted({name for line in lines for name in _RUNTIME_CALL.findall(line.text)}):
        return [Line(f"from {runtime.__name__} import {', '.join(used)}"), Line(""), *lines]
    return lines[2:]


def _function(plan: Plan, function: Op) -> list[list[Line]]:
    w, (body,) = Writer(plan, function), function.regions
    if body.entry is None:
        parameters = ["*arguments"]
        w.line(f"missing_body({str(SymbolRefAttr(symbol_name(function)))!a})")
    else:
        parameters = w.targets(body.entry.arguments)
        finish(w.scope(body, ()) if function in plan.with_stack else w.region(body, ()))
    w.define(plan.symbols[function], parameters)
    return w.definitions[::-1]

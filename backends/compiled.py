"""Compiling a module, and calling its functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..ir import Op, verify
from ..ir.core.garbage import defer_gc
from ..ir.core.scalars import from_numpy
from ..ir.mlir.attributes.dense import has_numpy
from .boundary import Function
from .errors import LimitExceeded, Unsupported
from .expansions import expanded
from .jax import require_jax
from .python.module import write
from .python.plan import Plan, symbol_name
from .runtime.control import MAX_CALL_DEPTH, Fuel, run_calls
from .runtime.locations import OPS


class PythonFunction(Function):
    def __init__(self, op: Op, code: Callable[..., Any], fuel: Fuel | None) -> None:
        super().__init__(op)
        self._code = code
        self._fuel = fuel

    def __call__(self, *arguments: Any) -> Any:
        signature = self.signature
        arrays = signature.start()
        outcome = self.call_raw(signature.convert_arguments(arguments, arrays))
        return signature.convert_results(outcome, arrays)

    def call_raw(self, values: Iterable[Any]) -> Any:
        """Call it as another MLIR function would: on runtime values, which may be poison."""
        signature = self.signature
        if self._fuel:
            self._fuel.refill()
        try:
            return run_calls(self._code(*values))
        except RecursionError:
            problem = f"calls may nest {MAX_CALL_DEPTH:,} deep, and regions a few thousand deep"
            message = f"{signature.name} nests too deeply: {problem}"
            raise LimitExceeded(message, signature.function.location) from None


class CompiledModule:
    """The compiled functions of a module, as attributes and as items. Iterating yields names."""

    def __init__(self, functions: dict[str, Function]) -> None:
        self.__functions = functions

    def __getitem__(self, name: str) -> Function:
        if name not in self.__functions:
            raise KeyError(_no_such_function(name, self))
        return self.__functions[name]

    def __getattr__(self, name: str) -> Function:
        functions: dict[str, Function] = vars(self).get("_CompiledModule__functions", {})
        if name not in functions:
            raise AttributeError(_no_such_function(name, functions))
        return functions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__functions)

    def __dir__(self) -> Iterable[str]:
        return self.__functions

    def __repr__(self) -> str:
        return f"<compiled module of {', '.join(self) or 'no functions'}>"


def _no_such_function(name: str, known: Iterable[str]) -> str:
    return f"there is no function {name!r}: the module has {', '.join(known) or 'none'}"


@defer_gc
def compile_module(
    module: Op,
    *,
    backend: str = "python",
    only: Iterable[str] | None = None,
    fuel: int | None = None,
) -> CompiledModule:
    """Verify a module, and compile its functions: `compile_module(module).main(1, 2)`.

    `only` lists the functions to compile; code that they do not reach may contain unsupported ops.
    The `backend` "native" makes machine code with MLIR's tools, and runs tensors, linalg and vector
    too. It does not detect undefined behaviour. "jax" runs StableHLO on arrays, or pytrees of them.

    The rest applies to the backend "python". With `fuel`, a call raises `LimitExceeded` after that
    many loop iterations and calls. Globals keep their contents between calls.

    A NaN keeps its bits, signalling or not, through constants, `bitcast`, `select`, `negf`,
    `maximumf`, `minimumf` and memory. As in native code, it also passes unchanged through `x *
    1.0`, `x / 1.0`, `x + -0.0`, `x - 0.0` and a `truncf` that undoes an `extf`. If an op has two
    NaN operands, or produces a NaN from none, the bits of its result depend on the machine.
    """
    if checked_backend(backend) != "python" and fuel is not None:
        raise ValueError(f"only the backend 'python' counts fuel, not {backend!r}")
    require_extra(backend)
    options = {} if fuel is None else {"fuel": fuel}
    return CompiledModule(BACKENDS[backend](module, _entries(module, only), **options))


def _python(module: Op, entries: dict[str, Op], fuel: int | None = None) -> dict[str, Function]:
    try:
        lines = write(plan := _plan(entries, fuel))
    except Unsupported as error:
        if re.search(r"'(stablehlo|chlo)\.", error.message):
            error.add_note("the backend 'jax' runs StableHLO")
        elif re.search(r"'(tensor|linalg|vector|complex)[.<]", error.message):
            error.add_note("the backend 'native' runs tensors, linalg, vectors and complex numbers")
        raise
    namespace: dict[str, Any] = {OPS: [line.op for line in lines] + [None]}
    source = "\n".join(line.text for line in lines)
    exec(compile(source, "<stratagem>", "exec", dont_inherit=True), namespace)
    code = {op: namespace[name] for op, name in plan.symbols.items()}
    meter = namespace.get("fuel")
    return {name: PythonFunction(op, code[op], meter) for name, op in entries.items()}


def _jax(module: Op, entries: dict[str, Op]) -> dict[str, Function]:
    from .jax.running import compile_functions

    return compile_functions(module, entries)


def _native(module: Op, entries: dict[str, Op]) -> dict[str, Function]:
    from .native.calls import compile_functions

    return compile_functions(entries)


BACKENDS: dict[str, Callable[..., dict[str, Function]]] = {
    "python": _python,
    "native": _native,
    "jax": _jax,
}
"""Each compiles some functions of a verified module, and imports what it needs only then."""


def checked_backend(name: str) -> str:
    if name not in BACKENDS:
        raise ValueError(f"there is no backend {name!r}: choose from {', '.join(BACKENDS)}")
    return name


def require_extra(backend: str) -> None:
    """Raise `ImportError`, saying what to install, if the backend's library is missing."""
    if backend == "jax":
        require_jax()
    elif backend == "native" and not has_numpy():
        message = "the backend 'native' needs NumPy: pip install 'stratagem[numpy]'"
        raise ImportError(message, name="numpy")


def to_python(module: Op, *, only: Iterable[str] | None = None, fuel: int | None = None) -> str:
    """Return the Python source that `compile_module` compiles."""
    return "".join(f"{line.text}\n" for line in write(_plan(_entries(module, only), fuel)))


def functions_of(module: Op) -> dict[str, Op]:
    ops = [module] if module.name == "func.func" else module.children()
    return {symbol_name(op): op for op in ops if op.name == "func.func"}


def _plan(entries: dict[str, Op], fuel: int | None) -> Plan:
    if fuel is not None and (type(fuel := from_numpy(fuel)) is not int or fuel < 0):
        raise ValueError(f"fuel must be a non-negative integer, not {fuel!r}")
    return Plan(entries.values(), fuel)


def _entries(module: Op, only: Iterable[str] | None) -> dict[str, Op]:
    if not isinstance(module, Op):
        raise TypeError(f"expected an Op, such as `parse` returns, not {type(module).__name__}")
    verify(module)
    entries = functions_of(expanded(module))
    if only is not None:
        wanted = [only] if isinstance(only, str) else list(only)
        if missing := [name for name in wanted if name not in entries]:
            raise KeyError(_no_such_function(missing[0], entries))
        entries = {name: entries[name] for name in wanted}
    return entries

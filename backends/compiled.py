"""Compiling a module, and calling its functions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..ir import Op, verify
from ..ir.core.garbage import defer_full_gc
from .boundary import Signature
from .errors import LimitExceeded
from .python.module import write
from .python.plan import Plan, symbol_name
from .runtime.control import MAX_CALL_DEPTH, Fuel, complete
from .runtime.places import OPS


class Function:
    """A compiled function. It returns None, its one result, or a tuple."""

    def __init__(self, op: Op, code: Callable[..., Any], fuel: Fuel | None) -> None:
        self.signature = Signature(op)
        self._code = code
        self._fuel = fuel

    def __call__(self, *arguments: Any) -> Any:
        signature = self.signature
        arrays = signature.start()
        taken = signature.take(arguments, arrays)
        if self._fuel:
            self._fuel.refill()
        try:
            outcome = complete(self._code(*taken))
        except RecursionError:
            problem = f"calls may nest {MAX_CALL_DEPTH:,} deep, and regions some thousands"
            message = f"{signature.name} nests too deeply: {problem}"
            raise LimitExceeded(message, signature.function.location) from None
        return signature.give(outcome, arrays)

    def __repr__(self) -> str:
        return f"<compiled function {self.signature.name}>"


class CompiledModule:
    """The functions of a module, as attributes and as items. It has no other public attribute."""

    def __init__(self, functions: dict[str, Function]) -> None:
        self.__functions = functions

    def __getitem__(self, name: str) -> Function:
        if name not in self.__functions:
            raise KeyError(_absent(name, self))
        return self.__functions[name]

    def __getattr__(self, name: str) -> Function:
        functions: dict[str, Function] = vars(self).get("_CompiledModule__functions", {})
        if name not in functions:
            raise AttributeError(_absent(name, functions))
        return functions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__functions)

    def __dir__(self) -> Iterable[str]:
        return self.__functions

    def __repr__(self) -> str:
        return f"<compiled module of {', '.join(self) or 'no functions'}>"


def _absent(name: str, known: Iterable[str]) -> str:
    return f"there is no function {name!r}: the module has {', '.join(known) or 'none'}"


@defer_full_gc
def compile_module(
    module: Op, *, only: Iterable[str] | None = None, fuel: int | None = None
) -> CompiledModule:
    """Verify a module, and compile its functions: `compile_module(module).main(1, 2)`.

    `only` names the functions wanted; what they do not reach need not be runnable. With `fuel`,
    a call raises `LimitExceeded` after so many turns of loops and calls. Globals keep their
    contents from call to call.

    A NaN keeps its bits, signalling or not, through constants, `bitcast`, `select`, `negf`,
    `maximumf`, `minimumf` and memory. As in native code, it also passes untouched through
    `x * 1.0`, `x / 1.0`, `x + -0.0`, `x - 0.0` and a `truncf` that undoes an `extf`. Which NaN
    comes of two, or of none, is up to the machine.
    """
    entries, plan = _plan(module, only, fuel)
    lines = write(plan)
    namespace: dict[str, Any] = {OPS: [line.op for line in lines] + [None]}
    source = "\n".join(line.text for line in lines)
    exec(compile(source, "<stratagem>", "exec", dont_inherit=True), namespace)
    return CompiledModule(
        {
            name: Function(op, namespace[plan.symbols[op]], namespace.get("fuel"))
            for name, op in entries.items()
        }
    )


def to_python(module: Op, *, only: Iterable[str] | None = None, fuel: int | None = None) -> str:
    """The source that `compile_module` compiles."""
    return "".join(f"{line.text}\n" for line in write(_plan(module, only, fuel)[1]))


def functions_of(module: Op) -> dict[str, Op]:
    ops = [module] if module.name == "func.func" else module.children()
    return {symbol_name(op): op for op in ops if op.name == "func.func"}


def _plan(module: Op, only: Iterable[str] | None, fuel: int | None) -> tuple[dict[str, Op], Plan]:
    if not isinstance(module, Op):
        raise TypeError(f"expected an Op, such as `parse` gives, not {type(module).__name__}")
    if fuel is not None and (type(fuel) is not int or fuel < 0):
        raise ValueError(f"fuel is a count of steps, not {fuel!r}")
    verify(module)
    entries = functions_of(module)
    if only is not None:
        wanted = [only] if isinstance(only, str) else list(only)
        if missing := [name for name in wanted if name not in entries]:
            raise KeyError(_absent(missing[0], entries))
        entries = {name: entries[name] for name in wanted}
    return entries, Plan(entries.values(), fuel)

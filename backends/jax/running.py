"""Compiling functions with XLA, and calling them. It imports JAX."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import jax
import numpy as np
from jax.extend.backend import get_backend
from jax.interpreters import mlir
from jaxlib import lapack, xla_client
from jaxlib.mlir import ir, passmanager

from ...ir import Op, to_text
from ...ir.mlir.attributes import IntegerType, TensorType, arrays
from ..boundary import Function
from ..errors import ExecutionError, Unsupported
from ..python.plan import attribute, symbol_name
from . import require_threads

_DIAGNOSTIC = re.compile(r'(?:error: )?"?-"?:(\d+):\d+: (?:error: )?(.*)')
_OP_LINE = re.compile(r' *(%[^="]*= )?"')


class JaxFunction(Function):
    """A function that XLA compiles. A private one is compiled when it is first called."""

    def __init__(self, op: Op, module: Op, text: str) -> None:
        super().__init__(op)
        self._module, self._text = module, text
        if getattr(attribute(op, "sym_visibility"), "value", "public") == "public":
            _ = self._program

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        require_threads()
        signature, program = self.signature, self._program
        leaves = jax.tree.leaves((args, kwargs))
        signature.check_count(len(leaves))
        with jax.enable_x64(True):  # or else 64-bit arguments are narrowed
            inputs = []
            try:
                for leaf, type_ in zip(leaves, signature.inputs):
                    inputs.append(jax.device_put(_array(leaf, type_), get_backend().devices()[0]))
            except (ValueError, OverflowError) as problem:
                raise signature.mismatch(len(inputs), problem) from None
            try:
                results = tuple(np.array(each) for each in program.execute(inputs))
            except jax.errors.JaxRuntimeError as error:
                message = f"{signature.name} failed in XLA: {error}"
                raise ExecutionError(message, signature.function.location) from None
        return results[0] if len(results) == 1 else results or None

    @cached_property
    def _program(self) -> Any:
        signature, backend = self.signature, get_backend()
        for type_ in (*signature.inputs, *signature.results):
            if not isinstance(type_, TensorType) or type_.size is None:
                problem = f"can take and return only tensors of static shape, not '{type_}'"
                raise Unsupported.at(signature.function, f"cannot be run: JAX {problem}")
        try:
            with mlir.make_ir_context() as context:
                context.allow_unregistered_dialects = True  # in functions that are not reached
                module = _with_entry(ir.Module.parse(self._text), symbol_name(signature.function))
                for op in _walk(module.operation):
                    self._prepare(op)
                code = mlir.module_to_bytecode(module)
            return backend.compile_and_load(
                code, backend.devices()[:1], xla_client.CompileOptions()
            )
        except (ir.MLIRError, jax.errors.JaxRuntimeError) as error:
            raise self._refusal(str(error)) from None

    def _prepare(self, op: Any) -> None:
        """Refuse an op that XLA would not locate, and prevent those that would crash it."""
        target = op.attributes["call_target_name"].value if op.name.endswith("custom_call") else ""
        if not op.context.is_registered_operation(op.name):
            raise self._refusal(f"-:{op.location.start_line}:0: '{op.name}' op is unknown")
        if re.fullmatch(r"xla_.*python_.*callback", target):
            problem = "it calls a Python function, which is not part of the module"
            raise self._refusal(f"-:{op.location.start_line}:0: {problem}")
        if target.startswith("lapack_"):
            lapack.prepare_lapack_call("getrf_ffi", np.float32)  # any routine loads them all

    def _refusal(self, message: str) -> Unsupported:
        """The error, at the op on the line that `message` names, or at a call that it names."""
        ops = list(self._module.walk())
        if found := _DIAGNOSTIC.search(message):
            lines = self._text.split("\n")[: int(found[1])]
            culprit, message = ops[sum(bool(_OP_LINE.match(x)) for x in lines) - 1], found[2]
        else:
            targets = ((op, attribute(op, "call_target_name")) for op in ops)
            named = (op for op, target in targets if target and target.value in message.split())
            culprit, message = next(named, self.signature.function), message.strip()
        return Unsupported(f"JAX cannot compile {self.signature.name}: {message}", culprit.location)


def compile_functions(module: Op, entries: dict[str, Op]) -> dict[str, Function]:
    require_threads()
    text = to_text(module, generic=True)
    return {name: JaxFunction(op, module, text) for name, op in entries.items()}


def _with_entry(module: Any, entry: str) -> Any:
    """Make `entry` the function `@main`, which XLA runs, and erase those that it does not reach."""
    functions = {op.sym_name.value: op for op in module.body if op.operation.name == "func.func"}
    for name, function in functions.items():
        visibility = "public" if name == entry else "private"
        function.attributes["sym_visibility"] = ir.StringAttr.get(visibility)
    unused = "_" + max(functions, key=len)
    for old, new in (("main", unused), (entry, "main")) if entry != "main" else ():
        if old in functions:
            ir.SymbolTable.replace_all_symbol_uses(old, new, module.operation)
            ir.SymbolTable.set_symbol_name(functions[old], new)
    passmanager.PassManager.parse("builtin.module(symbol-dce)").run(module.operation)
    return module


def _walk(root: Any) -> Iterator[Any]:
    pending = [root]
    for op in pending:
        yield op
        pending += (each.operation for region in op.regions for block in region for each in block)


def _array(value: Any, type_: Any) -> Any:
    """`value` as an array of this type. Only a Python number is converted."""
    element, dtype = type_.element, arrays.dtype_of(type_.element)
    if isinstance(element, IntegerType) and element.width in (2, 4):
        dtype = np.dtype(f"{'u' * (element.signedness == 'unsigned')}int{element.width}")
    if isinstance(value, jax.Array) and jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key):
        value = jax.random.key_data(value)
    if type(value) in (bool, int, float, complex) and jax.dtypes.result_type(dtype, value) == dtype:
        value = np.array(value, dtype)
    array = np.asarray(value)
    if (array.shape, array.dtype) != (type_.shape, dtype):
        raise ValueError(f"the value given has the shape {array.shape} and the dtype {array.dtype}")
    return array

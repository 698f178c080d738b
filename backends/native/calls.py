"""Calling native functions. It imports NumPy."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...ir import Op
from ...ir.mlir.attributes import MemRefType
from ...ir.mlir.attributes.arrays import dtype_of
from ..boundary import Function
from ..errors import (
    AssertionFailed,
    ExecutionError,
    LimitExceeded,
    UndefinedBehaviour,
    Unsupported,
)
from ..python.plan import attribute
from . import values
from .library import Library
from .source import Source, is_external, link_name

_ABORTED = 1
_free = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(("free", ctypes.CDLL(None)))


class _Call(ctypes.Structure):
    """`struct call` in runtime.c."""

    _fields_ = (("blocks", ctypes.c_void_p * 2), ("message", ctypes.c_char_p))


class _Block:
    """Memory that a call allocated and returned. It is freed with the last array that views it."""

    def __init__(self, address: int) -> None:
        weakref.finalize(self, _free, address).atexit = False


class NativeFunction(Function):
    may_crash = True

    def __init__(self, op: Op, library: Library | None) -> None:
        super().__init__(op)
        self._library: Any = library

    @cached_property
    def _entry(self) -> tuple[int, Any]:
        """The address of the code, and the dtype of the struct that it returns."""
        signature, op = self.signature, self.signature.function
        if is_external(op):
            raise Unsupported.at(op, "has no body, so it cannot be called")
        for type_ in (*signature.inputs, *signature.results):
            if not values.can_pass(type_):
                raise Unsupported.at(op, f"cannot be called: '{type_}' cannot be passed to Python")
        fields = [(f"r{n}", values.struct_of(type_)) for n, type_ in enumerate(signature.results)]
        return self._library.address(link_name(op)), np.dtype(fields, align=True)

    def __call__(self, *arguments: Any) -> Any:
        signature, library, (address, struct) = self.signature, self._library, self._entry
        passed = self._convert(arguments)
        cells, descriptors = [], []  # the code takes a pointer to each word of a descriptor
        for tag, (value, type_) in enumerate(zip(passed, signature.inputs), 1):
            if not isinstance(type_, values.Shaped):
                cells.append(value)
                continue
            descriptors.append(words := values.descriptor(value, type_, tag))
            if type_.shape is None:
                words = np.array([value.ndim, words.ctypes.data], np.int64)
            cells += list(words.reshape(-1, 1))
        cells.append(returned := np.zeros((), struct))
        pointers = (ctypes.c_void_p * len(cells))(*(cell.ctypes.data for cell in cells))
        call = ctypes.byref(state := _Call())
        try:
            status = library.call(call, address, pointers)
            owners = self._copy_back(arguments, passed)
            if status:
                raise self._failure(status, state.message.decode(errors="replace"))
            results = [
                self._result(returned[field], type_, call, owners)
                for field, type_ in zip(struct.names, signature.results)
            ]
        finally:
            if state.blocks[0]:
                library.finish(call)
        return signature.convert_results(results[0] if len(results) == 1 else results, None)

    def _convert(self, arguments: Sequence[Any]) -> list[Any]:
        self.signature.check_count(len(arguments))
        passed: list[Any] = []
        try:
            for value, type_ in zip(arguments, self.signature.inputs):
                convert = values.to_array if isinstance(type_, values.Shaped) else values.to_scalar
                passed.append(convert(value, type_))
        except ValueError as problem:
            raise self.signature.mismatch(len(passed), problem) from None
        return passed

    def _copy_back(self, arguments: Sequence[Any], passed: Sequence[Any]) -> dict[int, Any]:
        """Update the memrefs that were passed as copies. Return the others, by their tags."""
        signature, shared = self.signature, {}
        for tag, (given, array, type_) in enumerate(zip(arguments, passed, signature.inputs), 1):
            if not isinstance(type_, MemRefType):
                continue
            if given.ctypes.data == array.ctypes.data:
                shared[tag] = given
            elif given.flags.writeable:
                given[...] = array
            elif given.tobytes() != array.tobytes():
                message = f"{signature.name} writes to argument {tag}, which is read-only"
                raise UndefinedBehaviour(message, signature.function.location)
        return shared

    def _result(self, stored: Any, type_: Any, call: Any, owners: dict[int, Any]) -> Any:
        """Only memrefs may share memory, with each other and with the arguments in `owners`."""
        if not isinstance(type_, values.Shaped):
            return values.from_scalar(stored, type_)
        words, dtype = stored.tolist(), dtype_of(type_.element)
        if type_.shape is None:
            words = (ctypes.c_int64 * (3 + 2 * words[0])).from_address(words[1])[:]
        allocated, shape = words[0], words[3 : (len(words) + 3) // 2]
        if min(shape, default=0) < 0:
            message = f"{self.signature.name} returns an array of the shape {shape}"
            raise UndefinedBehaviour(message, self.signature.function.location)
        if 0 in shape:
            return np.zeros(shape, dtype)
        owner = owners.get(allocated) if isinstance(type_, MemRefType) else None
        if owner is None and (block := self._library.take(call, allocated)):
            owner = owners[allocated] = _Block(block)
        array = np.asarray(values.Memory(words, dtype.itemsize, owner)).view(dtype)
        return array.copy() if owner is None else array

    def _failure(self, status: int, message: str) -> ExecutionError:
        name, location = self.signature.name, self.signature.function.location
        if status != _ABORTED:
            return LimitExceeded(f"{name} ran out of memory", location)
        if message.isdecimal() and (op := self._library.ops.get(int(message))):
            return AssertionFailed.at(op, f"failed: {attribute(op, 'msg').value}")
        return AssertionFailed(message or f"{name} aborted", location)


def compile_functions(entries: dict[str, Op]) -> dict[str, Function]:
    defined = [op for op in entries.values() if not is_external(op)]
    library = Library(Source(defined)) if defined else None
    return {name: NativeFunction(op, library) for name, op in entries.items()}

"""Translations of the memref ops."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ...ir import Op, Type
from ...ir.core.trampoline import Task
from ...ir.mlir.attributes import DenseElementsAttr, MemRefType, StridedLayoutAttr, UnitAttr
from ..errors import Unsupported
from .plan import Plan, attribute, is_scalar
from .scalars import expression
from .writer import Writer, mixed_list, segments, static_list, translates

ATOMICS = """
    addf addi andi assign maximumf maxnumf maxsi maxui minimumf minnumf minsi minui mulf muli ori
    xori""".split()  # noqa: SIM905


def supported(type_: Type, op: Op) -> Any:
    """Return `type_` if it is a strided memref of scalars. Otherwise raise `Unsupported`."""
    strided = isinstance(type_, MemRefType) and isinstance(type_.layout, StridedLayoutAttr | None)
    if not (strided and is_scalar(type_.element)):  # type: ignore[attr-defined]
        raise Unsupported.at(op, f"cannot be run on the type '{type_}'")
    return type_


def _list(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def _method(w: Writer, op: Op, *arguments: object) -> None:
    """Emit the op as a call of the method of the same name on its first operand."""
    call = f"{op.name.removeprefix('memref.')}({', '.join(map(str, arguments))})"
    w.emit(op.results, f"{w.name(op.operands[0])}.{call}")


@translates("memref", "alloc alloca")
def _allocate(w: Writer, op: Op) -> None:
    type_, (sizes, symbols) = supported(op.type, op), segments(op)
    arguments = [w.kind(type_.element), _list(mixed_list(w, type_.shape, sizes))]
    if layout := type_.layout:
        offset, *strides = mixed_list(w, [layout.offset, *layout.strides], symbols)
        arguments += _list(strides), offset
    if op.name == "memref.alloca":
        arguments.append(f"life={w.use(w.stack)}")
    w.emit(op.results, f"allocate({', '.join(arguments)})")


@translates("memref", "alloca_scope")
def _alloca_scope(w: Writer, op: Op) -> Task[None]:
    yield w.scope(op.regions[0], op.results)


@translates("memref", "load dim rank copy dealloc reshape")
def _forward(w: Writer, op: Op) -> None:
    _method(w, op, *w.names(op.operands[1:]))


@translates("memref", "store")
def _store(w: Writer, op: Op) -> None:
    value, memref, *indices = w.names(op.operands)
    w.line(f"{memref}.store({', '.join([value, *indices])})")


@translates("memref", "realloc")
def _realloc(w: Writer, op: Op) -> None:
    _method(w, op, *mixed_list(w, supported(op.type, op).shape, op.operands[1:]))


@translates("memref", "assume_alignment distinct_objects memory_space_cast prefetch")
def _hint(w: Writer, op: Op) -> None:
    w.assign(op.results, op.operands[: len(op.results)])


@translates("memref", "cast")
def _cast(w: Writer, op: Op) -> None:
    type_ = supported(op.type, op)
    if type_.shape is None:
        w.assign(op.results, op.operands)
    elif layout := type_.layout:
        _method(w, op, _list(type_.shape), _list(layout.strides), layout.offset)
    else:
        _method(w, op, _list(type_.shape))


def _offsets_sizes_strides(w: Writer, op: Op) -> list[list[str]]:
    keys = "static_offsets", "static_sizes", "static_strides"
    return [mixed_list(w, static_list(op, key), ssa) for key, ssa in zip(keys, segments(op)[1:])]


@translates("memref", "reinterpret_cast")
def _reinterpret_cast(w: Writer, op: Op) -> None:
    (offset,), sizes, strides = _offsets_sizes_strides(w, op)
    _method(w, op, offset, _list(sizes), _list(strides))


@translates("memref", "extract_strided_metadata")
def _metadata(w: Writer, op: Op) -> None:
    memref, axes = w.name(op.operands[0]), range(len(op.results) // 2 - 1)
    calls = ["reinterpret_cast(0, [], [])", "start()"]
    calls += [f"{query}({axis})" for query in ("dim", "stride") for axis in axes]
    for result, call in zip(op.results, calls):
        w.emit([result], f"{memref}.{call}")


@translates("memref", "subview")
def _subview(w: Writer, op: Op) -> None:
    _method(w, op, *map(_list, _offsets_sizes_strides(w, op)), _kept_axes(op))


def _kept_axes(op: Op) -> list[int]:
    """Return the axes that a subview keeps. Strides decide between axes of size 1."""
    source, result = (supported(value.type, op) for value in (op.operands[0], op.result))
    sizes, steps = static_list(op, "static_sizes"), static_list(op, "static_strides")
    strides = [None if None in (a, b) else a * b for a, b in zip(_strides(source), steps)]  # type: ignore[operator]
    wanted = list(zip(result.shape, _strides(result)))
    for by_stride in True, False:
        kept: list[int] = []
        for axis, size in enumerate(sizes):
            next_size, stride = wanted[len(kept)] if len(kept) < len(wanted) else (0, 0)
            if size != 1 or (next_size == 1 and (stride == strides[axis] or not by_stride)):
                kept.append(axis)
        if [sizes[axis] for axis in kept] == list(result.shape):
            break
    return kept


def _strides(type_: Any) -> list[int | None]:
    if type_.layout:
        return list(type_.layout.strides)
    strides: list[int | None] = [1]
    for size in reversed(type_.shape):
        strides.append(None if size is None or strides[-1] is None else size * strides[-1])
    return strides[-2::-1]


def _groups(op: Op) -> list[list[int]]:
    return [[axis.value for axis in group] for group in attribute(op, "reassociation")]


@translates("memref", "expand_shape")
def _expand_shape(w: Writer, op: Op) -> None:
    sizes = mixed_list(w, static_list(op, "static_output_shape"), op.operands[1:])
    _method(w, op, _groups(op), _list(sizes))


@translates("memref", "collapse_shape")
def _collapse_shape(w: Writer, op: Op) -> None:
    _method(w, op, _groups(op))


@translates("memref", "transpose")
def _transpose(w: Writer, op: Op) -> None:
    order = re.findall(r"d(\d+)", attribute(op, "permutation").body.partition("->")[2])
    _method(w, op, _list(order))


@translates("memref", "view")
def _view(w: Writer, op: Op) -> None:
    type_, (_, shift, *sizes) = supported(op.type, op), op.operands
    _method(w, op, w.kind(type_.element), w.name(shift), _list(mixed_list(w, type_.shape, sizes)))


@translates("memref", "atomic_rmw")
def _atomic_rmw(w: Writer, op: Op) -> None:
    value, memref, *indices = w.names(op.operands)
    name, kind = ATOMICS[attribute(op, "kind").value], w.kind(op.type)
    w.emit(op.results, f"{memref}.load({', '.join(indices)})")
    if name != "assign":
        value = expression(name, [w.name(op.result), value], kind, kind)
    w.line(f"{memref}.store({', '.join([value, *indices])})")


@translates("memref", "generic_atomic_rmw")
def _generic_atomic_rmw(w: Writer, op: Op) -> Task[None]:
    """Like `atomic_rmw`, it returns the value from before the update."""
    (memref, *indices), body = w.names(op.operands), op.regions[0].blocks[0]
    w.emit(op.results, f"{memref}.load({', '.join(indices)})")
    w.assign(body.arguments, op.results)
    last = yield w.block(body)
    w.line(f"{memref}.store({', '.join([*w.names(last.operands), *indices])})")


def define_global(plan: Plan, op: Op) -> str:
    """Return the expression that creates a `memref.global`."""
    type_, initial = supported(attribute(op, "type").type, op), attribute(op, "initial_value")
    if type_.layout or not isinstance(initial, DenseElementsAttr | UnitAttr):
        raise Unsupported.at(op, "cannot be run: it must be dense or uninitialized, with no layout")
    patterns = _list(map(hex, () if isinstance(initial, UnitAttr) else initial.bits))
    kind, constant = plan.kind(type_.element, op), attribute(op, "constant") is not None
    return f"global_({kind}, {_list(type_.shape)}, {patterns}, constant={constant})"

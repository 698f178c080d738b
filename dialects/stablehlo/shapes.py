"""The result types of StableHLO's ops. One rule serves both an op's builder and its verifier.

A rule's parameters are named after the op's fields. It gets types for operands, and Python values
for properties. A size of None is dynamic, and agrees with any other.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from typing import Any

from ...ir import Attribute, Type, kit
from ...ir.mlir.attributes import ComplexType, OpaqueAttr, TensorType, TupleType, i1
from ...ir.mlir.attributes.shaped import merged_shape
from ...ir.mlir.attributes.types import DialectType
from ...ir.mlir.kit.constraints import with_element
from ...ir.mlir.kit.relations import Inference, as_tuple
from .directives import real_type

Dims = Sequence[int]


def agree(first: Any, second: Any, elements: bool = True) -> bool:
    """Whether two types are the same but for dynamic sizes and quantization."""
    if isinstance(first, TupleType) and isinstance(second, TupleType):
        return all_agree(first.types, second.types)
    if not isinstance(first, TensorType) or not isinstance(second, TensorType):
        return first is second or all(isinstance(each, DialectType) for each in (first, second))
    is_quantized = any(isinstance(each.element, DialectType) for each in (first, second))
    is_alike = not elements or is_quantized or first.element is second.element
    return is_alike and kit.shapes_agree(first, second)


def all_agree(first: Sequence[Type], second: Sequence[Type]) -> bool:
    return len(first) == len(second) and all(map(agree, first, second))


def need(holds: object, what: str) -> None:
    if not holds:
        raise kit.Mismatch(f"requires {what}")


def need_dimensions(dims: Dims, rank: int, name: str) -> None:
    is_valid = len(set(dims)) == len(dims) and all(0 <= dim < rank for dim in dims)
    need(is_valid, f"{name} to be distinct and below {rank}, but has {list(dims)}")


def _need_each(operand: Any, **lists: Sequence[object]) -> None:
    for name, given in lists.items():
        need(len(given) == len(operand.shape), f"one of '{name}' for each dimension of {operand}")


def _merged(first: Any, second: Any, what: str) -> Any:
    try:
        return merged_shape(tuple(first), tuple(second))
    except ValueError:
        raise kit.Mismatch(f"requires {what} to agree, but has {first} and {second}") from None


def _rule(function: Callable[..., Any], elements: bool = True) -> kit.Relation:
    """Infer and check a result by `function`, which only checks if it takes the result itself."""
    names = tuple(signature(function).parameters)

    def is_known(given: Sequence[Any]) -> bool:  # older versions have other attributes, and `*`
        items = [item for each in given for item in as_tuple(each)]
        return not any(type(x) is OpaqueAttr or getattr(x, "shape", ()) is None for x in items)

    def compute(*given: Any) -> Any:
        need(is_known(given), "ranked operands and well-formed dimension numbers")
        plain = (getattr(each, "values", getattr(each, "value", each)) for each in given)
        return function(*plain)

    def holds(result: Type, *given: Any) -> bool:
        if is_known(given) and (found := compute(*given)):
            need(agree(result, found, elements), f"a result of type {found}, not {result}")
        return True

    if {"result", "output"} & set(names):
        return kit.require(partial(holds, i1), *names, summary="")
    inference = Inference("result", names, compute, is_required=False)
    return kit.Relation("", ("result", *names), holds, (inference,))


_shape_rule = partial(_rule, elements=False)


@_rule
def real(operand: Any) -> Type:
    return real_type(operand)


@_rule
def complex(lhs: Any, rhs: Any) -> Type:
    need(agree(lhs, rhs), f"operands of one type, not {lhs} and {rhs}")
    return with_element(lhs, ComplexType(lhs.element))


@_rule
def compare(lhs: Any, rhs: Any) -> Type:
    need(agree(lhs, rhs), f"operands of one type, not {lhs} and {rhs}")
    return with_element(lhs, i1)


@_rule
def select(pred: Any, on_true: Any, on_false: Any) -> Any:
    need(agree(on_true, on_false), f"choices of one type, not {on_true} and {on_false}")
    need(not pred.shape or agree(pred, on_true, False), f"a scalar or a mask of {on_true}")
    return on_true


@_rule
def clamp(min: Any, operand: Any, max: Any) -> Any:
    for bound in min, max:
        like = operand if bound.shape else TensorType((), operand.element)
        need(agree(bound, like), f"bounds that are scalars or like {operand}, not {bound}")
    return operand


@_rule
def convert(operand: Any, result: Any) -> None:
    need(agree(operand, result, False), f"{operand} and {result} to have one shape")


@_rule
def reshape(operand: Any, result: Any) -> None:
    is_kept = None in (operand.size, result.size) or operand.size == result.size
    need(is_kept, f"{operand} and {result} to have as many elements")
    need(agree(operand.with_shape(result.shape), result), "one element type")


@_rule
def broadcast_in_dim(operand: Any, broadcast_dimensions: Dims, result: Any) -> None:
    _need_each(operand, broadcast_dimensions=broadcast_dimensions)
    need_dimensions(broadcast_dimensions, len(result.shape), "'broadcast_dimensions'")
    for size, dim in zip(operand.shape, broadcast_dimensions):
        is_valid = size in (1, None) or result.shape[dim] in (size, None)
        need(is_valid, f"dimension {dim} of {result} to have the size {size}")
    need(agree(TensorType(result.shape, operand.element), result), "one element type")


@_rule
def iota(iota_dimension: int, output: Any) -> None:
    need_dimensions([iota_dimension], len(output.shape), "its dimension")


@_rule
def transpose(operand: Any, permutation: Dims) -> Type:
    _need_each(operand, permutation=permutation)
    need_dimensions(permutation, len(operand.shape), "'permutation'")
    return TensorType([operand.shape[dim] for dim in permutation], operand.element)


@_rule
def reverse(operand: Any, dimensions: Dims) -> Any:
    need_dimensions(dimensions, len(operand.shape), "'dimensions'")
    return operand


@_rule
def slice(operand: Any, start_indices: Dims, limit_indices: Dims, strides: Dims) -> Type:
    _need_each(operand, start_indices=start_indices, limit_indices=limit_indices, strides=strides)
    shape = []
    for size, start, limit, step in zip(operand.shape, start_indices, limit_indices, strides):
        is_inside = 0 <= start <= limit and (size is None or limit <= size)
        need(is_inside and step > 0, f"a forward range in {operand}, not {start}:{limit}:{step}")
        shape.append(-((start - limit) // step))
    return TensorType(shape, operand.element)


@_rule
def concatenate(inputs: Sequence[Any], dimension: int) -> Type:
    need(inputs, "an input")
    shape: list[int | None] = [None] * len(inputs[0].shape)
    for each in inputs:
        need_dimensions([dimension], len(each.shape), "its dimension")
        others = [None if dim == dimension else size for dim, size in enumerate(each.shape)]
        shape = list(_merged(shape, others, "the other sizes"))
    sizes = [each.shape[dimension] for each in inputs]
    shape[dimension] = None if None in sizes else sum(sizes)
    return TensorType(shape, inputs[0].element)


def _padded(size: int | None, low: int, high: int, interior: int) -> int | None:
    return None if size is None else size + low + high + max(size - 1, 0) * interior


@_rule
def pad(
    operand: Any,
    padding_value: Any,
    edge_padding_low: Dims,
    edge_padding_high: Dims,
    interior_padding: Dims,
) -> Type:
    _need_each(operand, low=edge_padding_low, high=edge_padding_high, interior=interior_padding)
    need(not padding_value.shape, f"a scalar to pad with, not {padding_value}")
    shape = list(map(_padded, operand.shape, edge_padding_low, edge_padding_high, interior_padding))
    need(all((n or 0) >= 0 for n in (*shape, *interior_padding)), "no negative size or interior")
    return TensorType(shape, operand.element)


def _need_window(operand: Any, sizes: Sequence[int | None], starts: Any = None) -> None:
    _need_each(operand, sizes=sizes)
    if starts is not None:
        _need_each(operand, start_indices=starts)
        need(len({*starts}) < 2 and not any(s.shape for s in starts), "scalar indices of one type")
    for whole, part in zip(operand.shape, sizes):
        fits = part is None or (part >= 0 and (whole is None or part <= whole))
        need(fits, f"the sizes {list(sizes)} to fit in {operand}")


@_rule
def dynamic_slice(operand: Any, start_indices: Sequence[Any], slice_sizes: Dims) -> Type:
    _need_window(operand, slice_sizes, start_indices)
    return TensorType(slice_sizes, operand.element)


@_rule
def dynamic_update_slice(operand: Any, update: Any, start_indices: Sequence[Any]) -> Any:
    _need_window(operand, update.shape, start_indices)
    return operand


@_rule
def tuple_(val: Sequence[Type]) -> Type:
    return TupleType(val)


@_rule
def get_tuple_element(operand: Any, index_: int) -> Any:
    need(0 <= index_ < len(getattr(operand, "types", ())), f"{operand} to have an element {index_}")
    return operand.types[index_]


@_shape_rule
def dot_general(lhs: Any, rhs: Any, dot_dimension_numbers: Any) -> Type:
    dims, batches, summed, free = dot_dimension_numbers, [], [], []
    for side, batch, contracted in zip((lhs, rhs), dims.batching, dims.contracting):
        need_dimensions(used := batch + contracted, len(side.shape), f"the dimensions of {side}")
        batches.append([side.shape[dim] for dim in batch])
        summed.append([side.shape[dim] for dim in contracted])
        free += [size for dim, size in enumerate(side.shape) if dim not in used]
    _merged(summed[0], summed[1], "the contracted sizes")
    return TensorType([*_merged(batches[0], batches[1], "the batch sizes"), *free], lhs.element)


@_rule
def gather(operand: Any, start_indices: Any, dimension_numbers: Any, slice_sizes: Dims) -> Type:
    dims = dimension_numbers
    _need_window(operand, slice_sizes)
    dropped = dims.collapsed_slice_dims + dims.operand_batching_dims
    need_dimensions(dropped, len(slice_sizes), "the collapsed and batching dimensions")
    kept = [size for dim, size in enumerate(slice_sizes) if dim not in dropped]
    shape = [size for dim, size in enumerate(start_indices.shape) if dim != dims.index_vector_dim]
    need(len(kept) == len(dims.offset_dims), f"{len(kept)} 'offset_dims'")
    need_dimensions(dims.offset_dims, len(shape) + len(kept), "'offset_dims'")
    for dim, size in zip(dims.offset_dims, kept):
        shape.insert(dim, size)
    return TensorType(shape, operand.element)


def windows(sizes: Any, window: Any, padding: Any, *steps: Dims | None) -> list[int | None]:
    """How many windows fit each way. `steps` are the strides, and the two kinds of dilation."""
    count, found = len(sizes), list[int | None]()
    lists, pads = [each or [1] * count for each in steps], padding or (0, 0) * count
    is_whole = isinstance(pads, tuple) and {len(pads) / 2, *map(len, (window, *lists))} == {count}
    need(is_whole, f"a window of {count} dimensions")
    need(all(n > 0 for each in lists for n in each), "positive strides and dilations")
    for n, (stride, spread, gap) in enumerate(zip(*lists)):
        size = _padded(sizes[n], pads[2 * n], pads[2 * n + 1], spread - 1)
        span = _padded(window[n], 0, 0, gap - 1)
        fitting = None if size is None or span is None else max(0, (size - span) // stride + 1)
        found.append(0 if size == 0 else fitting)
    return found


@_shape_rule
def convolution(
    lhs: Any,
    rhs: Any,
    dimension_numbers: Any,
    feature_group_count: int,
    batch_group_count: int,
    window_strides: Dims | None,
    padding: Dims | Attribute | None,
    lhs_dilation: Dims | None,
    rhs_dilation: Dims | None,
) -> Type:
    dims = dimension_numbers
    spatial = dims.input_spatial_dimensions, dims.kernel_spatial_dimensions
    ranks = {len(each) + 2 for each in (*spatial, dims.output_spatial_dimensions)}
    need(dims.layouts and ranks == {len(lhs.shape), len(rhs.shape)}, f"operands that fit {dims}")
    need(len(ranks) == 1, "an input and a kernel of one rank")
    need(min(feature_group_count, batch_group_count) > 0, "positive group counts")
    image, kernel = ([side.shape[n] for n in each] for side, each in zip((lhs, rhs), spatial))
    sizes = windows(image, kernel, padding, window_strides, lhs_dilation, rhs_dilation)
    features = lhs.shape[dims.input_feature_dimension]
    taken = rhs.shape[dims.kernel_input_feature_dimension]
    is_matched = None in (features, taken) or features == taken * feature_group_count
    need(is_matched, f"{feature_group_count} groups of {taken} input features, not {features}")
    batch, shape = lhs.shape[dims.input_batch_dimension], list[int | None](lhs.shape)
    shape[dims.output_batch_dimension] = batch and batch // batch_group_count
    shape[dims.output_feature_dimension] = rhs.shape[dims.kernel_output_feature_dimension]
    for dim, size in zip(dims.output_spatial_dimensions, sizes):
        shape[dim] = size
    return TensorType(shape, lhs.element)

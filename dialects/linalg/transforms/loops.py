"""Lowering a structured op to loops around its body."""

from functools import cache
from typing import Any

from ....ir import Draft, Op
from ....ir.mlir.attributes import TensorType
from ....strategies import rule
from ... import memref, tensor
from ...shaped_common.mixed import as_value
from ..structured import Structured, element
from .bodies import inlined
from .nests import Nest
from .sizes import evaluate, ranges


@rule(Structured)
def to_loops(op: Op) -> Op:
    """op(x, into y) => for i, j, ... { y[g(i, j, ...)] = body(x[f(i, j, ...)], y[g(i, j, ...)]) }

    Tensors are carried through the loops. "outer" labels the first loop, and "inner" the last.
    """
    ends = ranges(op)
    nest = Nest(op, len(ends))
    subscript = cache(lambda expr: as_value(evaluate(expr, nest.indices)))
    places = [[subscript(expr) for expr in each.results] for each in op.indexing_maps]
    loads: list[Draft] = []
    elements: list[Any] = [*op.inputs, *nest.outputs]
    for at, (argument, value) in enumerate(zip(op.body.entry.arguments, elements)):
        if argument.is_used and element(value.type) is not value.type:
            read = tensor.extract if isinstance(value.type, TensorType) else memref.load
            elements[at] = read(value, places[at])
            loads.append(elements[at])
    drafts, values = inlined(op, elements, nest.indices.__getitem__)
    write = tensor.insert if op.results else memref.store
    stores = [write(*each) for each in zip(values, nest.outputs, places[len(op.inputs) :])]
    bounds = [(end, 1) for end in ends]
    return nest.replace(bounds, [*loads, *drafts, *stores], stores if op.results else ())

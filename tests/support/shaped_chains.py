"""Random chains of tensor and memref ops, and an evaluator for them in NumPy."""

import math

import numpy as np
from stratagem.dialects import arith, memref, tensor
from stratagem.ir import IRError
from stratagem.ir.attributes import TensorType

OPAQUE = 8
"""A function's first arguments are the numbers below this, which no rule can see."""


class Chain:
    """A value in the making, beside the array that it must equal."""

    def __init__(self, draw, value, array, numbers):
        self.draw, self.value, self.array, self.numbers = draw, value, array, numbers
        self.is_tensor = isinstance(value.type, TensorType)
        self.dialect = tensor if self.is_tensor else memref

    def index(self, number):
        forms = [number, number, arith.constant(number, "index"), *self.numbers[number:][:1]]
        return self.draw.choice(forms)

    def indices(self, numbers):
        return [self.index(number) for number in numbers]

    def box(self):
        rows = []
        for limit in self.array.shape:
            offset, stride = (
                self.draw.choice([0, self.draw.randrange(limit)]),
                self.draw.choice([1, 1, 2]),
            )
            most = (limit - offset - 1) // stride + 1
            rows.append((offset, self.draw.choice([most, self.draw.randint(1, most)]), stride))
        return [self.indices(each) for each in zip(*rows)], window(*zip(*rows))

    def cast(self):
        shape = [self.draw.choice([size, None]) for size in self.array.shape]
        layout = () if self.is_tensor else (self.value.type.layout,)
        self.value = self.dialect.cast(self.value, type(self.value.type)(shape, "i32", *layout))

    def slice(self):
        lists, where = self.box()
        drop = [
            at for at, size in enumerate(lists[1]) if at and size == 1 and self.draw.random() < 0.5
        ]
        take = tensor.extract_slice if self.is_tensor else memref.subview
        try:
            self.value = take(self.value, *lists, drop=drop)
        except IRError:  # MLIR cannot say which of two dimensions with one stride is dropped
            assert drop and not self.is_tensor
            return
        self.array = self.array[where].squeeze(tuple(drop))

    def collapse(self):
        if self.array.ndim > 1 and (self.is_tensor or self.value.type.layout is None):
            groups = self.groups(self.array.ndim - 1)
            self.value = self.dialect.collapse_shape(self.value, groups)
            self.array = collapse(self.array, groups)

    def expand(self):
        groups, shape = self.groups(self.array.ndim), list(self.array.shape)
        at = next(group[0] for group in groups if len(group) == 2)
        first = self.draw.choice([n for n in range(1, shape[at] + 1) if shape[at] % n == 0])
        shape[at : at + 1] = first, shape[at] // first
        sizes = list(shape)
        for group, size in zip(groups, self.value.type.shape):
            if size is None:
                sizes[group[0]] = arith.constant(shape[group[0]], "index")
                if shape[group[0]] < OPAQUE and self.draw.random() < 0.5:
                    sizes[group[0]] = self.numbers[shape[group[0]]]
        self.value = self.dialect.expand_shape(self.value, groups, sizes)
        self.array = self.array.reshape(shape)

    def groups(self, count):
        pair = self.draw.randrange(count)
        return [[at, at + 1] if at == pair else [at + (at > pair)] for at in range(count)]

    def transpose(self):
        order = self.draw.sample(range(self.array.ndim), self.array.ndim)
        self.value, self.array = memref.transpose(self.value, order), self.array.transpose(order)

    def pad(self):
        low, high = ([self.draw.choice([0, 0, 1]) for _ in self.array.shape] for _ in "lh")
        fill = arith.constant(-1, "i32")
        self.value = tensor.pad(self.value, self.indices(low), self.indices(high), fill)
        self.array = np.pad(self.array, list(zip(low, high)), constant_values=-1)

    def concat(self):
        along = self.draw.randrange(self.array.ndim)
        self.value = tensor.concat([self.value] * 2, along)
        self.array = np.concatenate([self.array] * 2, along)

    def place(self):
        return [self.draw.choice([0, size - 1]) for size in self.array.shape]

    def insert(self):
        at, number = self.place(), self.draw.randrange(3)
        self.value = tensor.insert(arith.constant(number, "i32"), self.value, self.indices(at))
        self.array = self.array.copy()
        self.array[tuple(at)] = number

    def insert_slice(self):
        lists, where = self.box()
        number = self.draw.randrange(100, 200)
        part = tensor.splat(arith.constant(number, "i32"), lists[1])
        self.value, self.array = tensor.insert_slice(part, self.value, *lists), self.array.copy()
        self.array[where] = number

    def results(self):
        at, along = self.place(), self.draw.randrange(self.array.ndim)
        read = tensor.extract if self.is_tensor else memref.load
        return [
            (self.value, self.array),
            (read(self.value, self.indices(at)), self.array[tuple(at)]),
            (self.dialect.dim(self.value, along), self.array.shape[along]),
        ]


def window(offsets, sizes, strides):
    return tuple(slice(o, o + n * step, step) for o, n, step in zip(offsets, sizes, strides))


def collapse(array, groups):
    return array.reshape([math.prod(array.shape[at] for at in group) for group in groups])


def evaluate(module, arguments):
    block = next(module.children()).regions[0].entry
    values = dict(zip(block.arguments, arguments))

    def get(item):
        if isinstance(item, tuple):
            return tuple(map(get, item))
        return item if isinstance(item, int) else values[item]

    for op in block.ops[:-1]:
        found = values[op.result] = meaning(op, get)
        shape = getattr(op.type, "shape", ())
        assert len(shape) == np.ndim(found)
        assert all(size in (None, real) for size, real in zip(shape, np.shape(found)))
    return get(block.terminator.operands)


def meaning(op, get):
    match op.name.partition(".")[2]:
        case "constant" if isinstance(op.type, TensorType):
            return np.reshape(op.value.values, op.type.shape)
        case "constant":
            return op.value.value
        case "cast":
            return get(op.source)
        case "dim":
            return get(op.source).shape[get(op.dimension)]
        case "extract" | "load":
            return get(op.operands[0])[get(op.indices)]
        case "splat":
            return np.full(get(op.sizes), get(op.value))
        case "extract_slice" | "subview":
            part = get(op.source)[window(*get((op.offsets, op.sizes, op.strides)))]
            dynamic = iter(get(op.dynamic_sizes))
            return part.reshape([size or next(dynamic) for size in op.type.shape])
        case "collapse_shape":
            return collapse(get(op.source), op.groups)
        case "expand_shape":
            return get(op.source).reshape(get(op.sizes))
        case "transpose":
            return get(op.source).transpose(op.permutation)
        case "pad":
            return np.pad(get(op.source), list(zip(get(op.low), get(op.high))), constant_values=-1)
        case "concat":
            return np.concatenate(get(op.inputs), op.dimension)
        case "insert":
            array = get(op.dest).copy()
            array[get(op.indices)] = get(op.value)
            return array
        case "insert_slice":
            array = get(op.dest).copy()
            array[window(*get((op.offsets, op.sizes, op.strides)))] = get(op.source)
            return array
    raise AssertionError(op.name)

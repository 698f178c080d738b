"""Random chains of StableHLO ops, and a NumPy interpreter for them."""

import math
import operator

import ml_dtypes
import numpy as np
from stratagem.ir import Argument, BlockDraft, Draft, build, parse_attribute
from stratagem.ir.attributes import DenseArrayAttr, DenseElementsAttr, FunctionType, TypeAttr

DTYPES = [*map(np.dtype, ["?", "i1", "u1", "i2", "i4", "u4", "f2", "f4", "f8", ml_dtypes.bfloat16])]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.1, 2.5, 200.7, 1025.0, math.inf, -math.inf, math.nan]


def is_float(dtype):
    return dtype.kind not in "biu"


def extreme(a, b, pick, sign):
    return np.where(a == b, np.where(np.copysign(1, a.astype(float)) == sign, a, b), pick(a, b))


def divide(a, b):
    if is_float(a.dtype):
        return a / b
    return np.where(b == 0, -1, np.trunc(a / np.where(b == 0, 1, b))).astype(np.int64)


def convert(a, dtype):
    if is_float(a.dtype) and dtype.kind in "iu":
        a = np.nan_to_num(a.astype(float)).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return a.astype(dtype)


def broadcast(a, dims, shape):
    index = np.indices(shape)
    return np.broadcast_to(a[tuple(index[to] % size for to, size in zip(dims, a.shape))], shape)


UNARY = {"negate": np.negative, "not": np.invert, "abs": np.abs, "floor": np.floor}
BINARY = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": divide,
    "maximum": lambda a, b: extreme(a, b, np.maximum, 1),
    "minimum": lambda a, b: extreme(a, b, np.minimum, -1),
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
DIRECTIONS = ["EQ", "NE", "LT", "LE", "GT", "GE"]


def compute(name, operands, properties, shape, dtype):
    """One op. `properties` has attributes."""
    p = {key: getattr(each, "values", each) for key, each in properties.items()}
    a, *others = operands
    with np.errstate(all="ignore"):
        match name:
            case "transpose":
                found = a.transpose(p["permutation"])
            case "reshape":
                found = a.reshape(shape)
            case "broadcast_in_dim":
                found = broadcast(a, p["broadcast_dimensions"], shape)
            case "slice":
                found = a[tuple(map(slice, p["start_indices"], p["limit_indices"], p["strides"]))]
            case "reverse":
                found = np.flip(a, p["dimensions"])
            case "convert":
                found = convert(a, dtype)
            case "select":
                found = np.where(a, *others)
            case "compare":
                found = getattr(operator, str(p["comparison_direction"])[-3:-1].lower())(*operands)
            case _:
                found = (UNARY | BINARY)[name](*operands)
        return np.asarray(found).astype(dtype)


def interpret(function, arguments):
    known = dict(zip(function.regions[0].entry.arguments, arguments))
    *ops, end = function.children()
    for op in ops:
        if op.name == "stablehlo.constant":
            known[op.result] = np.asarray(op.value)
            continue
        dtype = np.asarray(DenseElementsAttr(op.type, [0])).dtype
        operands = [known[each] for each in op.operands]
        name = op.name.removeprefix("stablehlo.")
        known[op.result] = compute(name, operands, op.properties, op.type.shape, dtype)
        assert known[op.result].shape == op.type.shape
    return [known[each] for each in end.operands]


def type_of(array):
    return DenseElementsAttr.from_array(array).type


class Chains:
    """A function of many chains, with arguments and the results that they must give.

    A value is a pair of a draft and its array. One theme to a chain makes its ops meet often.
    """

    def __init__(self, random, count):
        self.random, self.inputs = random, []
        ends = [self.chain() for _ in range(count)]
        parameters = [each for each, _ in self.inputs]
        self.arguments, self.expected = [a for _, a in self.inputs], [a for _, a in ends]
        type_ = FunctionType([each.type for each in parameters], [each.type for each, _ in ends])
        body = BlockDraft([Draft("func.return", [each for each, _ in ends])], parameters)
        properties = {"sym_name": "main", "function_type": TypeAttr(type_)}
        self.function = build(Draft("func.func", properties=properties, regions=[body]))

    def chain(self):
        pick = self.random.choice
        shape = tuple(pick([1, 2, 3, 5]) for _ in range(pick([0, 1, 2, 3])))
        x = pick([self.argument, self.argument, self.constant])(shape, pick(DTYPES))
        steps = [self.transpose, self.reshape, self.broadcast, self.slice, self.reverse]
        steps += [self.convert, self.unary, self.binary, self.binary, self.select]
        theme = self.random.sample(steps, pick([1, 2, 3]))
        for _ in range(pick([2, 3, 4])):
            x = pick(theme)(x)
        return x

    def array(self, shape, dtype):
        pool = FLOATS if is_float(dtype) else [0, 1]
        if dtype.kind in "iu":
            pool = [0, 1, -1, 2, 100, 257, np.iinfo(dtype).min, np.iinfo(dtype).max]
        return np.array(self.random.choices(pool, k=math.prod(shape))).reshape(shape).astype(dtype)

    def argument(self, shape, dtype):
        array = self.array(shape, dtype)
        self.inputs.append((Argument(type_of(array)), array))
        return self.inputs[-1]

    def constant(self, shape, dtype):
        """A constant or a broadcast one, which is often a splat."""
        rank = self.random.choice([0, 0, min(1, len(shape)), len(shape)])
        dims = self.random.sample(range(len(shape)), rank)
        array = self.array([shape[dim] for dim in dims], dtype)
        if self.random.random() < 0.3:
            array, dims = broadcast(array, dims, shape), None
        value = DenseElementsAttr.from_array(array)
        x = Draft("stablehlo.constant", [], [value.type], properties={"value": value}), array
        if dims is None:
            return x
        return self.op("broadcast_in_dim", x, shape=shape, broadcast_dimensions=dims)

    def op(self, name, *operands, shape=None, dtype=None, **lists):
        drafts, arrays = zip(*operands)
        properties = {
            k: DenseArrayAttr("i64", v) if type(v) is list else v for k, v in lists.items()
        }
        array = compute(name, arrays, properties, shape, dtype or arrays[-1].dtype)
        return Draft(f"stablehlo.{name}", drafts, [type_of(array)], properties=properties), array

    def transpose(self, x):
        return self.op("transpose", x, permutation=self.random.sample(range(x[1].ndim), x[1].ndim))

    def reshape(self, x):
        shape = [size for size in x[1].shape if size != 1]
        if self.random.random() < 0.4:
            shape = self.random.choice([shape[::-1], [x[1].size]])
        for _ in range(self.random.randrange(3)):
            shape.insert(self.random.randint(0, len(shape)), 1)
        return self.op("reshape", x, shape=shape)

    def broadcast(self, x):
        shape = self.random.choices([1, 1, 2], k=x[1].ndim + self.random.randrange(2))
        dims = self.random.choice([sorted, list])(self.random.sample(range(len(shape)), x[1].ndim))
        for dim, size in zip(dims, x[1].shape):
            shape[dim] = size if size > 1 else shape[dim]
        return self.op("broadcast_in_dim", x, shape=shape, broadcast_dimensions=dims)

    def slice(self, x):
        pick, shape = self.random.choice, x[1].shape
        starts = [pick([0, 0, 1]) % size for size in shape]
        ends = [max(start + 1, size - pick([0, 0, 1])) for start, size in zip(starts, shape)]
        steps = [pick([1, 1, 2]) for _ in shape]
        return self.op("slice", x, start_indices=starts, limit_indices=ends, strides=steps)

    def reverse(self, x):
        dims = [dim for dim in range(x[1].ndim) if self.random.random() < 0.5]
        return self.op("reverse", x, dimensions=dims)

    def convert(self, x):
        return self.op("convert", x, dtype=self.random.choice(DTYPES))

    def unary(self, x):
        names = {"b": ["not"], "u": ["not", "negate"], "i": ["not", "negate", "abs"]}
        return self.op(
            self.random.choice(names.get(x[1].dtype.kind, ["negate", "abs", "floor"])), x
        )

    def other(self, x):
        like = x[1].shape, x[1].dtype
        make = self.random.choice([None, self.argument, *[self.constant] * 4])
        return self.random.sample([x, make(*like) if make else x], 2)

    def binary(self, x):
        absent = {"b": ["subtract", "divide"], "i": [], "u": []}.get(
            x[1].dtype.kind, ["and", "or", "xor"]
        )
        return self.op(self.random.choice([n for n in BINARY if n not in absent]), *self.other(x))

    def select(self, x):
        direction = f"#stablehlo<comparison_direction {self.random.choice(DIRECTIONS)}>"
        condition = self.op(
            "compare",
            *self.other(x),
            dtype=DTYPES[0],
            comparison_direction=parse_attribute(direction),
        )
        return self.op("select", condition, *self.other(x))

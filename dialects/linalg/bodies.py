"""The bodies that the text of a named op leaves out: building them, and recognising them.

A recipe is a list of steps, such as `mul 0 1; add 2 3; yield 4`. The block's arguments are numbered
from 0, and each step's value gets the next number. A cast's first word is a type, or the number of
a value of that type. Plain `cast` is signed or unsigned, as the op's property says.
"""

from functools import lru_cache
from typing import Any

from ...ir import Argument, Block, BlockDraft, Draft, Type, parse_attribute
from ...ir.mlir.attributes import ComplexType, FloatAttr, FloatType, IntegerType, as_type, i1, index
from ..shaped_common.checks import ensure

_UNARY = {
    **{name: f"math.{name}" for name in "exp log ceil floor round sqrt rsqrt tanh erf".split()},  # noqa: SIM905
    "abs": "math.absf",
    "negf": "arith.negf",
}
_BINARY = {  # for floats, integers, i1 and complex numbers
    "add": ("arith.addf", "arith.addi", "arith.ori", "complex.add"),
    "sub": ("arith.subf", "arith.subi", "", "complex.sub"),
    "mul": ("arith.mulf", "arith.muli", "arith.andi", "complex.mul"),
    "div": ("arith.divf", "arith.divsi", "", "complex.div"),
    "div_unsigned": ("", "arith.divui", "", ""),
    "max_signed": ("arith.maximumf", "arith.maxsi", "arith.maxsi", ""),
    "min_signed": ("arith.minimumf", "arith.minsi", "arith.minsi", ""),
    "max_unsigned": ("", "arith.maxui", "arith.maxui", ""),
    "min_unsigned": ("", "arith.minui", "arith.minui", ""),
    "powf": ("math.powf", "", "", ""),
}


def arity(function: str) -> int:
    return 3 if function == "select" else 2 if function in _BINARY else 1


class _Body:
    """The ops of a body, in the order in which MLIR makes them."""

    def __init__(self) -> None:
        self.ops: list[Draft] = []

    def op(self, name: str, type_: Type, *operands: Any, **properties: object) -> Draft:
        self.ops.append(Draft(name, operands, [type_], properties=properties))
        return self.ops[-1]

    def constant(self, value: Any) -> Draft:
        return self.op("arith.constant", value.type, value=value)

    def apply(self, function: str, *values: Any) -> Draft:
        type_ = values[-1].type
        if function == "select":
            return self.op("arith.select", values[1].type, *values)
        is_float = isinstance(type_, FloatType)
        if is_float and function == "square":
            return self.apply("mul", values[0], values[0])
        if is_float and function == "reciprocal":
            return self.apply("div", self.constant(FloatAttr(1.0, type_)), values[0])
        is_integer = isinstance(type_, IntegerType) and type_ is not i1
        kinds = is_float, is_integer, type_ is i1, isinstance(type_, ComplexType)
        names = _BINARY.get(function) or (_UNARY.get(function, ""),)
        name = next((name for name, fits in zip(names, kinds) if fits), "")
        listed = " and ".join(str(value.type) for value in values)
        ensure(name and values[0].type is type_, f"cannot apply '{function}' to {listed}")
        return self.op(name, type_, *values)

    def cast(self, value: Any, target: Any, sign: str) -> Any:
        """Convert a scalar. `sign` is "s" or "u"."""
        source, name = value.type, ""
        if source is target:
            return value
        if isinstance(target, ComplexType):
            if isinstance(source, ComplexType):
                parts = [self.op(f"complex.{part}", source.element, value) for part in ("re", "im")]
                parts = [self.cast(part, target.element, sign) for part in parts]
            else:
                real = self.cast(value, target.element, sign)
                ensure(isinstance(real.type, FloatType), f"cannot cast {source} to {target}")
                parts = [real, self.constant(FloatAttr(0.0, real.type))]
            return self.op("complex.create", target, *parts)
        match source, target:
            case FloatType(), FloatType() if source.width != target.width:
                name = "extf" if source.width < target.width else "truncf"
            case IntegerType(), IntegerType() if source.width != target.width:
                name = f"ext{sign}i" if source.width < target.width else "trunci"
            case FloatType(), IntegerType():
                name = f"fpto{sign}i"
            case IntegerType(), FloatType():
                name = f"{sign}itofp"
            case _, IntegerType() if source is index:
                name = "index_cast"
        ensure(name, f"cannot cast {source} to {target}")
        return self.op(f"arith.{name}", target, value)


@lru_cache(1024)
def from_recipe(recipe: str, types: tuple[Type, ...], cast: str = "") -> BlockDraft:
    """The body for arguments of these types. Raises `Mismatch` if there is none."""
    body, arguments = _Body(), [*map(Argument, types)]
    values: list[Any] = [*arguments]
    for function, *words in map(str.split, recipe.split(";")):
        if function == "yield":
            body.ops.append(Draft("linalg.yield", [values[int(words[0])]]))
        elif function == "constant":
            values.append(body.constant(parse_attribute(" : ".join(words))))
        elif function == "index":
            values.append(body.op("linalg.index", index, dim=int(words[0])))
        elif function.startswith("cast"):
            target = values[int(words[0])].type if words[0].isdigit() else as_type(words[0])
            sign = "u" if "cast_unsigned" in (function, function == "cast" and cast) else "s"
            values.append(body.cast(values[int(words[1])], target, sign))
        else:
            values.append(body.apply(function, *(values[int(word)] for word in words)))
    return BlockDraft(body.ops, arguments)


def is_same_body(block: Block | None, wanted: BlockDraft) -> bool:
    """Whether a block is that body, though its constants may have been merged or hoisted."""
    if block is None or [a.type for a in block.arguments] != [a.type for a in wanted.arguments]:
        return False
    ops = block.ops
    arguments: dict[Any, Any] = dict(zip(wanted.arguments, block.arguments))
    pending: list[tuple[Any, Any]] = [(ops[-1] if ops else None, wanted.ops[-1])]
    seen = set()
    for op, draft in pending:
        if op is None or op.head != draft.head or op.regions or op.successors:
            return False
        if len(op.operands) != len(draft.operands) or not (op in ops or op.traits.constant):
            return False
        seen.add(op)
        for value, expected in zip(op.operands, draft.operands):
            if expected not in arguments:
                pending.append((value.op, expected))
            elif value != arguments[expected]:
                return False
    return seen.issuperset(ops)

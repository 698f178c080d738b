"""Generating programs on tensors, from a text for each op and each choice of types.

In a text, `$r` is the result, `$0` and `$1` are the operands, and `%i2` is the index 2. Every shape
is static or checked here, and no op divides, so no program has undefined behaviour.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from typing import Any, TypeAlias

from ..ir import Op, Type, parse
from ..ir.mlir.attributes import DenseElementsAttr, FloatType, IntegerType, TensorType
from .generator import Generator
from .terms import Domain, Form, Sort, Term

DIALECTS = ("tensor", "linalg", "stablehlo")
_SHAPES = ((2,), (3,), (6,), (), (2, 3), (3, 2), (2, 2), (1, 3), (3, 3), (3, 1, 2), (2, 3, 1))
_NUMBERS = Domain((0, 1, -1, 2, 3), lambda n: int(n) if n in range(-8, 9) else None)

_Case: TypeAlias = tuple[str, Any, Sequence[Any], str]
"""An op's name, its result type, its operand types and its text."""


def tensor_programs(names: Sequence[str], types: Sequence[Type], depth: int) -> Generator:
    is_hlo = any(name.startswith("stablehlo") for name in names)
    tensors: list[Any] = [
        TensorType(shape, getattr(each, "element", each))
        for each in types
        for shape in ([each.shape] if isinstance(each, TensorType) else _SHAPES)
    ]
    for t in tensors:
        if not (t.size and re.fullmatch("i8|bf16|[if](16|32|64)", str(t.element))):
            raise ValueError(f"programs() needs floats or i8 to i64, and sizes from 1, not '{t}'")
    tensors = [*dict.fromkeys(tensors)]
    scalars = [] if is_hlo else [*dict.fromkeys(t.element for t in tensors)]
    constant = "stablehlo.constant" if is_hlo else "arith.constant"
    forms: dict[Sort, list[Form]] = {
        t: [
            Form("variable", (), t, Domain((0, 1))),
            *(Form(constant, (), t, _NUMBERS, variant=is_splat) for is_splat in (True, False)),
        ]
        for t in (*tensors, *scalars)
    }
    unused = {*names} - {constant}
    for a, b in product(tensors, tensors):
        cases = _stablehlo(a, b) if is_hlo else (*_tensor(a, b), *_linalg(a, b))
        for name, result, parts, text in cases:
            asked = {name, name.partition(".")[0]}.intersection(names)
            if asked and all(each in forms for each in (result, *parts)):
                forms[result].append(Form(name, tuple(parts), text))
                unused -= asked
    if unused:
        raise ValueError(f"programs() cannot make '{min(unused)}' with these ops and types")
    results = [t for t in forms if len(forms[t]) > 3]
    forms["function"] = [Form("func.func", (t,), depth=0) for t in results or tensors]
    return Generator("programs()", "function", forms, depth, _module)


def _module(root: Term) -> Op:
    arguments: dict[str, str] = {}
    lines: dict[str, str] = {}  # equal subterms have the same text, so they become one value

    def value(term: Term) -> str:
        form, type_ = term.form, term.form.payload
        if form.name == "variable":
            return arguments.setdefault(f"{type_} {term.value}", f"%arg{len(arguments)}")
        if form.domain:
            count = getattr(type_, "size", 1)
            numbers = [term.value + n % 7 * (not form.variant) for n in range(count)]
            if isinstance(type_, TensorType):
                literal = f"dense<{DenseElementsAttr(type_, numbers).body}>"
            else:
                literal = str(float(term.value) if isinstance(type_, FloatType) else term.value)
            text = f"$r = {form.name} {literal} : {type_}"
        else:
            operands = [*map(value, term.parts)]
            text = re.sub(r"\$(\d)", lambda found: operands[int(found[1])], form.payload)
        return lines.setdefault(text, f"%v{len(lines)}")

    result, type_ = value(root.parts[0]), root.form.parts[0]
    body = "\n".join(text.replace("$r", name) for text, name in lines.items())
    indices = sorted({*map(int, re.findall(r"%i(\d+)", body))})
    constants = "".join(f"%i{n} = arith.constant {n} : index\n" for n in indices)
    taken = ", ".join(f"{name}: {key.split()[0]}" for key, name in arguments.items())
    signature = f"func.func @main({taken}) -> {type_}"
    return parse(f"{signature} {{\n{constants}{body}\nreturn {result} : {type_}\n}}")


def _listed(items: Any) -> str:
    return ", ".join(map(str, items))


def _windows(a: Any, b: Any) -> Iterator[tuple[list[int], list[int], list[int]]]:
    """The offsets, the strides and the margins after, of slices of `a` that have the type `b`."""
    if a.element is b.element and len(a.shape) == len(b.shape):
        spare = [big - small for big, small in zip(a.shape, b.shape)]
        zeros, ones = [0] * len(spare), [1] * len(spare)
        if min(spare, default=-1) >= 0:
            yield zeros, ones, spare
            yield from [(spare, ones, zeros)] * any(spare)
            strides = [1 + (0 < small - 1 <= gap) for gap, small in zip(spare, b.shape)]
            yield from [(zeros, strides, [])] * (strides != ones)


def _orders(a: Any, b: Any) -> list[list[int]]:
    """The permutations that transpose `a` to `b`."""
    orders = map(list, permutations(range(len(a.shape))))
    return [order for order in orders if a.with_shape(a.shape[i] for i in order) is b]


def _dropped(a: Any, b: Any) -> list[int]:
    """The dimensions of `a` whose removal leaves `b`."""
    return [i for i in range(len(a.shape)) if a.with_shape(a.shape[:i] + a.shape[i + 1 :]) is b]


def _joined(a: Any, b: Any) -> Iterator[tuple[int, Any]]:
    """Each dimension along which `a` and `b` can be concatenated, and the result."""
    for i in range(len(a.shape) if len(a.shape) == len(b.shape) else 0):
        before, after = a.shape[:i], a.shape[i + 1 :]
        if a.with_shape((*before, b.shape[i], *after)) is b:
            yield i, a.with_shape((*before, a.shape[i] + b.shape[i], *after))


def _tensor(a: Any, b: Any) -> Iterator[_Case]:
    e, rank = a.element, len(a.shape)

    def op(name: str, result: Any, parts: Sequence[Any], text: str) -> _Case:
        return f"tensor.{name}", result, parts, f"$r = tensor.{name} {text}"

    def region(last: str) -> str:
        return f"{{ ^bb0({_listed(f'%j{n}: index' for n in range(rank))}):\n{last} : {e} }}"

    if a is b:
        yield op("splat", a, [e], f"$0 : {a}")
        for index in dict.fromkeys(_listed(f"%i{k * (n - 1)}" for n in a.shape) for k in (0, 1)):
            yield op("extract", e, [a], f"$0[{index}] : {a}")
            yield op("insert", a, [e, a], f"$0 into $1[{index}] : {a}")
        if a.size <= 3:
            elements = _listed(f"${n}" for n in range(a.size))
            yield op("from_elements", a, [e] * a.size, f"{elements} : {a}")
    if a is b and rank:
        choice = f"%c = arith.cmpi eq, %j0, %i0 : index\n%x = arith.select %c, $0, $1 : {e}\n"
        yield op("generate", a, [e, e], f"{region(f'{choice}tensor.yield %x')} : {a}")
        loose = a.with_shape([None] * rank)
        there = f"$r_d = tensor.cast $0 : {a} to {loose}"
        yield "tensor.cast", a, [a], f"{there}\n$r = tensor.cast $r_d : {loose} to {a}"
    if rank > 1 and b is a.with_shape([a.size]):
        group = [[*range(rank)]]
        yield op("collapse_shape", b, [a], f"$0 {group} : {a} into {b}")
        yield op("expand_shape", a, [b], f"$0 {group} output_shape {[*a.shape]} : {b} into {a}")
    for offsets, strides, after in _windows(a, b):
        window = f"{offsets} {[*b.shape]} {strides}"
        yield op("extract_slice", b, [a], f"$0{window} : {a} to {b}")
        yield op("insert_slice", a, [b, a], f"$0 into $1{window} : {b} into {a}")
        if after:
            padding = f"low{offsets} high{after} {region('tensor.yield $1')}"
            yield op("pad", a, [b, e], f"$0 {padding} : {b} to {a}")
    for i, joined in _joined(a, b):
        yield op("concat", joined, [a, b], f"dim({i}) $0, $1 : ({a}, {b}) -> {joined}")


def _linalg(a: Any, b: Any) -> Iterator[_Case]:
    e, kind = a.element, "i" if isinstance(a.element, IntegerType) else "f"

    def op(name: str, ins: list[Any], out: Any, text: str = "@ -> !", reads: bool = False) -> Any:
        """The op into any tensor, into an empty one, and with all sizes made dynamic.

        In `text`, `@` stands for the operands and `!` for the result type.
        """

        def written(result: str, names: list[str], types: list[Any]) -> str:
            given = f"ins({_listed(names[:-1])} : {_listed(types[:-1])})"
            filled = text.replace("@", f"{given} outs({names[-1]} : {types[-1]})")
            return f"{result} = linalg.{name} {filled.replace('!', str(types[-1]))}"

        parts, full = [*ins, out], f"linalg.{name}"
        names = [f"${n}" for n in range(len(parts))]
        if not reads:
            empty = f"$r_e = tensor.empty() : {out}\n"
            yield full, out, ins, empty + written("$r", [*names[:-1], "$r_e"], parts)
        yield full, out, parts, written("$r", names, parts)
        if e not in parts:
            loose = [t.with_shape([None] * len(t.shape)) for t in parts]
            lines = [f"$r_{n} = tensor.cast ${n} : {t} to {loose[n]}" for n, t in enumerate(parts)]
            lines.append(written("$r_d", [f"$r_{n}" for n in range(len(parts))], loose))
            lines.append(f"$r = tensor.cast $r_d : {loose[-1]} to {out}")
            yield full, out, parts, "\n".join(lines)

    def generic(maps: list[Any], kinds: list[str], body: str) -> str:
        loops = _listed(f"d{n}" for n in range(len(kinds)))
        texts = (f"affine_map<({loops}) -> ({_listed(f'd{n}' for n in m)})>" for m in maps)
        iterators = str(kinds).replace("'", '"')
        heading = f"{{indexing_maps = [{_listed(texts)}], iterator_types = {iterators}}}"
        taken = _listed(f"%x{n}: {e}" for n in range(len(maps)))
        return f"{heading} @ {{ ^bb0({taken}):\n{body} : {e} }} -> !"

    add, sub = (f"%y = arith.{n}{kind} %x0, %x1 : {e}\nlinalg.yield %y" for n in ("add", "sub"))
    loops, parallel = [*range(len(a.shape))], ["parallel"] * len(a.shape)
    if a is b:
        yield from op("fill", [e], a)
        yield from op("copy", [a], a)
        for name in "add", "sub", "mul", "max":
            yield from op(name, [a, a], a)
    for order in _orders(a, b):
        yield from op("generic", [a], b, generic([loops, order], parallel, "linalg.yield %x0"))
        yield from op("generic", [a, b], b, generic([loops, order, order], parallel, sub))
        yield from op("transpose", [a], b, f"@ permutation = {order}") if order else ()
    for i in _dropped(a, b):
        kept, kinds = loops[:i] + loops[i + 1 :], [*parallel[:i], "reduction", *parallel[i + 1 :]]
        yield from op("broadcast", [b], a, f"@ dimensions = [{i}]")
        yield from op("reduce", [a], b, f"{{ arith.add{kind} }} @ dimensions = [{i}]", True)
        yield from op("generic", [a], b, generic([loops, kept], kinds, add), True)
    if e is b.element and len(loops) == 2 and a.shape[1:] == b.shape[:1] and len(b.shape) < 3:
        name, out = "matmul" if b.shape[1:] else "matvec", a.with_shape(a.shape[:1] + b.shape[1:])
        yield from op(name, [a, b], out, reads=True)
    if len(loops) in (1, 2) and any(_windows(a, b)):
        out = a.with_shape(big - small + 1 for big, small in zip(a.shape, b.shape))
        yield from op(f"conv_{len(loops)}d", [a, b], out, reads=True)


def _stablehlo(a: Any, b: Any) -> Iterator[_Case]:
    scalar, rank = a.with_shape(()), len(a.shape)

    def op(name: str, result: Any, parts: Sequence[Any], text: str, first: str = "") -> _Case:
        line = f"$r = stablehlo.{name} {text} : ({_listed(parts)}) -> {result}"
        return f"stablehlo.{name}", result, parts, first + line

    if a is b:
        yield from (op(name, a, [a], "$0") for name in ("negate", "abs"))
        for name in "add", "subtract", "multiply", "maximum", "minimum":
            yield op(name, a, [a, a], "$0, $1")
        yield from (op("reverse", a, [a], f"$0, dims = [{i}]") for i in range(rank))
        mask = TensorType(a.shape, "i1")
        for direction in "LT", "EQ":
            compare = f"$r_c = stablehlo.compare {direction}, $0, $1 : ({a}, {a}) -> {mask}"
            select = f"$r = stablehlo.select $r_c, $2, $3 : {mask}, {a}"
            yield "stablehlo.select", a, [a] * 4, f"{compare}\n{select}"
    # A float that is out of an integer's range has no defined conversion.
    if a.shape == b.shape and (
        isinstance(a.element, IntegerType) or isinstance(b.element, FloatType)
    ):
        yield op("convert", b, [a], "$0")
    if a.element is b.element and a.size == b.size:
        yield op("reshape", b, [a], "$0")
    yield from (op("transpose", b, [a], f"$0, dims = {order}") for order in _orders(a, b))
    for i in _dropped(a, b):
        yield op("broadcast_in_dim", a, [b], f"$0, dims = {[n for n in range(rank) if n != i]}")
        zero = f"$r_z = stablehlo.constant {DenseElementsAttr(scalar, [0])}\n"
        summed = f"($0 init: $r_z) applies stablehlo.add across dimensions = [{i}]"
        name, _, _, text = op("reduce", b, [a, scalar], summed, zero)
        yield name, b, [a], text
    for offsets, strides, after in _windows(a, b):
        spans = (f"{o}:{o + (n - 1) * s + 1}:{s}" for o, n, s in zip(offsets, b.shape, strides))
        yield op("slice", b, [a], f"$0 [{_listed(spans)}]")
        if after:
            padding = f"low = {offsets}, high = {after}, interior = {[0] * rank}"
            yield op("pad", a, [b, scalar], f"$0, $1, {padding}")
    for i, joined in _joined(a, b):
        yield op("concatenate", joined, [a, b], f"$0, $1, dim = {i}")
    if a.element is b.element and rank and a.shape[-1:] == b.shape[:1]:
        dims, out = f"[{rank - 1}] x [0]", a.with_shape(a.shape[:-1] + b.shape[1:])
        yield op("dot_general", out, [a, b], f"$0, $1, contracting_dims = {dims}")

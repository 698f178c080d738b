"""What `canonicalize` makes of small programs, and what it must leave."""

# ruff: noqa: E501 (one op to a string)

import pytest
from stratagem.drivers import canonicalize
from stratagem.ir import parse, to_text, verify

import oracle

ARGUMENTS = (
    "%t: tensor<4xf32>, %d: tensor<?xf32>, %e: tensor<?x?xf32>, %m: memref<4xf32>, "
    "%w: memref<5xf32>, %n: index, %k: index, %x: f32"
)
CONSTANTS = "%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index"
GLOBALS = """
memref.global constant @fixed : memref<2xf32> = dense<[1.0, 2.0]>
memref.global @changing : memref<2xf32> = dense<[1.0, 2.0]>
"""
PAD = "low[%c0] high[0] { ^a(%i: index): tensor.yield %x : f32 } : tensor<4xf32> to tensor<4xf32>"
PARTS = "memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index, index, index"
FLAT = "%a = tensor.collapse_shape %e [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>"
UNFLAT = (
    "tensor.expand_shape %a [[0, 1]] output_shape [%n, %k] : tensor<?xf32> into tensor<?x?xf32>"
)
PART = "%a = tensor.extract_slice %t[%n] [2] [1] : tensor<4xf32> to tensor<2xf32>"
PUT = "%r = tensor.insert_slice %a into %t[{}] [2] [1] : tensor<2xf32> into tensor<4xf32>"
STACK = "%a = memref.alloca() : memref<f32>"
SCOPE = f"memref.alloca_scope -> (f32) {{ {STACK}  %b = memref.load %a[] : memref<f32>  memref.alloca_scope.return %b : f32 }}"
INSERTED = "%a = tensor.insert %x into %t[%c0] : tensor<4xf32>"

# The ops, the type of %r, and what they become: ops in full, or None if they must stay.
CASES = {
    "static dim": (["%r = memref.dim %m, %c0 : memref<4xf32>"], "index", ["%r = arith.constant 4 : index"]),
    "dim out of range": (["%r = memref.dim %m, %c1 : memref<4xf32>"], "index", None),
    "dim of alloc": (
        ["%a = memref.alloc(%k, %n) : memref<?x2x?xf32>", "%two = arith.constant 2 : index", "%s = memref.dim %a, %two : memref<?x2x?xf32>", "%r = arith.muli %s, %k : index"],
        "index",
        ["%r = arith.muli %n, %k : index"],
    ),
    "rank through a cast": (
        ["%a = tensor.cast %e : tensor<?x?xf32> to tensor<*xf32>", "%r = tensor.rank %a : tensor<*xf32>"],
        "index",
        ["%r = arith.constant 2 : index"],
    ),
    "negative size": (
        ["%s = arith.constant -1 : index", "%r = tensor.empty(%s) : tensor<?xf32>"], "tensor<?xf32>", None
    ),
    "constant size": (
        ["%r = memref.alloc(%c1) {alignment = 8, note} : memref<?xf32>"],
        "memref<?xf32>",
        ["%a = memref.alloc() {alignment = 8, note} : memref<1xf32>", "%r = memref.cast %a : memref<1xf32> to memref<?xf32>"],
    ),
    "constant offset out of bounds": (
        ["%s = arith.constant 9 : index", "%r = tensor.extract_slice %t[%s] [1] [1] : tensor<4xf32> to tensor<1xf32>"],
        "tensor<1xf32>",
        None,
    ),
    "casts that contradict each other": (
        ["%a = tensor.cast %t : tensor<4xf32> to tensor<?xf32>", "%r = tensor.cast %a : tensor<?xf32> to tensor<5xf32>"],
        "tensor<5xf32>",
        None,
    ),
    "unread allocation": (
        ["%a = memref.alloc() : memref<4xf32>", "memref.store %x, %a[%n] : memref<4xf32>", "memref.copy %m, %a : memref<4xf32> to memref<4xf32>", "memref.dealloc %a : memref<4xf32>", "%r = arith.negf %x : f32"],
        "f32",
        ["%r = arith.negf %x : f32"],
    ),
    "allocation that escapes by a store": (
        ["%r = memref.alloc() : memref<memref<f32>>", "%a = memref.alloc() : memref<f32>", "memref.store %a, %r[] : memref<memref<f32>>"],
        "memref<memref<f32>>",
        None,
    ),
    "copy to itself": (
        ["%a = memref.cast %m : memref<4xf32> to memref<?xf32>", "memref.copy %a, %m : memref<?xf32> to memref<4xf32>", "%r = memref.load %a[%n] : memref<?xf32>"],
        "f32",
        ["%r = memref.load %m[%n] : memref<4xf32>"],
    ),
    "copy between different sizes": (
        ["%r = memref.cast %m : memref<4xf32> to memref<?xf32>", "memref.copy %r, %w : memref<?xf32> to memref<5xf32>"],
        "memref<?xf32>",
        None,
    ),
    "constant global": (
        ["%g = memref.get_global @fixed : memref<2xf32>", "%r = memref.load %g[%c1] : memref<2xf32>"],
        "f32",
        ["%r = arith.constant 2.0 : f32"],
    ),
    "mutable global": (
        ["%g = memref.get_global @changing : memref<2xf32>", "%r = memref.load %g[%c1] : memref<2xf32>"], "f32", None
    ),
    "static metadata": ([f"%p:4 = {PARTS}", "%r = arith.addi %p#2, %p#3 : index"], "index", ["%r = arith.constant 5 : index"]),
    "reassembled metadata": (
        [f"%p:4 = {PARTS}", "%a = memref.reinterpret_cast %p#0 to offset: [%p#1], sizes: [%p#2], strides: [%p#3] : memref<f32> to memref<?xf32, strided<[?], offset: ?>>", "%r = memref.load %a[%n] : memref<?xf32, strided<[?], offset: ?>>"],
        "f32",
        ["%r = memref.load %m[%n] : memref<4xf32>"],
    ),
    "scope without alloca": (
        ["%r = memref.alloca_scope -> (f32) { %a = arith.negf %x : f32  memref.alloca_scope.return %a : f32 }"],
        "f32",
        ["%r = arith.negf %x : f32"],
    ),
    "scope with alloca": (
        [f"%s = {SCOPE}", "%r = arith.negf %s : f32"], "f32", None
    ),
    "scope that ends its function": ([f"%r = {SCOPE}"], "f32", [STACK, "%r = memref.load %a[] : memref<f32>"]),
    "expansion undone": (
        ["%v = memref.cast %m : memref<4xf32> to memref<4xf32, strided<[1]>>", "%a = memref.expand_shape %v [[0, 1]] output_shape [2, 2] : memref<4xf32, strided<[1]>> into memref<2x2xf32>", "%b = memref.collapse_shape %a [[0, 1]] : memref<2x2xf32> into memref<4xf32>", "%r = memref.load %b[%n] : memref<4xf32>"],
        "f32",
        ["%r = memref.load %m[%n] : memref<4xf32>"],
    ),
    "payload of a NaN": (
        ["%a = arith.constant 0x7FA00001 : f32", "%z = arith.constant -0.0 : f32", "%b = tensor.from_elements %a, %z : tensor<2xf32>", "%r = tensor.expand_shape %b [[0, 1]] output_shape [1, 2] : tensor<2xf32> into tensor<1x2xf32>"],
        "tensor<1x2xf32>",
        ["%r = arith.constant dense<[[0x7FA00001, -0.0]]> : tensor<1x2xf32>"],
    ),
    "minus zero into zeros": (
        ["%z = arith.constant -0.0 : f32", "%a = arith.constant dense<0.0> : tensor<2xf32>", "%r = tensor.insert %z into %a[%n] : tensor<2xf32>"],
        "tensor<2xf32>",
        None,
    ),
    "extract past an insert": ([INSERTED, "%r = tensor.extract %a[%c1] : tensor<4xf32>"], "f32", ["%r = tensor.extract %t[%c1] : tensor<4xf32>"]),
    "extract that may meet an insert": ([INSERTED, "%r = tensor.extract %a[%n] : tensor<4xf32>"], "f32", None),
    "extract of generate": (
        ["%a = tensor.generate %k { ^a(%i: index): %b = arith.muli %i, %i : index  tensor.yield %b : index } : tensor<?xindex>", "%r = tensor.extract %a[%n] : tensor<?xindex>"],
        "index",
        ["%r = arith.muli %n, %n : index"],
    ),
    "generate with a constant size": (
        ["%r = tensor.generate %c1 { ^a(%i: index): tensor.yield %i : index } : tensor<?xindex>"],
        "tensor<?xindex>",
        ["%a = tensor.generate { ^a(%i: index): tensor.yield %i : index } : tensor<1xindex>", "%r = tensor.cast %a : tensor<1xindex> to tensor<?xindex>"],
    ),
    "slice put back": ([PART, PUT.format("%n").replace("%r", "%b"), "%r = arith.negf %b : tensor<4xf32>"], "tensor<4xf32>", ["%r = arith.negf %t : tensor<4xf32>"]),
    "slice put elsewhere": ([PART, PUT.format("%k")], "tensor<4xf32>", None),
    "slice of unknown size": (["%r = tensor.extract_slice %d[0] [%n] [1] : tensor<?xf32> to tensor<?xf32>"], "tensor<?xf32>", None),
    "pad of nothing": ([f"%a = tensor.pad %t {PAD}", "%r = arith.negf %a : tensor<4xf32>"], "tensor<4xf32>", ["%r = arith.negf %t : tensor<4xf32>"]),
    "pad that must stay": ([f"%r = tensor.pad %t nofold {PAD.replace('%c0', '0')}"], "tensor<4xf32>", None),
    "expansion to other sizes": ([FLAT, f"%r = {UNFLAT}"], "tensor<?x?xf32>", None),
}  # fmt: skip


def program(ops, type_):
    body = "\n".join([CONSTANTS, *ops, f"return %r : {type_}"])
    return f"{GLOBALS}func.func @f({ARGUMENTS}) -> {type_} {{\n{body}\n}}"


def computation(text):
    """Each op but the constants, with operands as constants' attributes or as positions."""
    function = [*parse(text).children()][-1]
    ops = [op for op in function.walk() if op.name != "arith.constant"]

    def described(value):
        if value.op is None:
            return value.index, value.type
        return value.op.head if value.op.name == "arith.constant" else ops.index(value.op)

    return [(op.head, [described(value) for value in op.operands]) for op in ops]


def simplified(name):
    result = canonicalize(parse(program(*CASES[name][:2]))).root
    verify(result)
    return to_text(result)


@pytest.mark.parametrize("name", CASES)
def test_canonicalize(name):
    before, type_, after = CASES[name]
    assert computation(simplified(name)) == computation(program(after or before, type_))


def test_mlir_accepts_each_program_and_its_result():
    texts = [program(*case[:2]) for case in CASES.values()] + [*map(simplified, CASES)]
    oracle.mlir_opt("\n// -----\n".join(texts), "--split-input-file")


def test_an_op_that_is_its_own_operand_stays():
    module = parse(
        '%a = tensor.cast %a : tensor<?xf32> to tensor<?xf32>  "t.use"(%a) : (tensor<?xf32>) -> ()'
    )
    assert to_text(canonicalize(module).root) == to_text(module)

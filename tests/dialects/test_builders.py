"""Calling an op's class makes a draft."""

import pytest
from stratagem.dialects import arith, builtin, func, scf
from stratagem.ir.attributes import FloatAttr, f32, i32, index
from stratagem.ir.core.errors import IRError
from stratagem.ir.mlir.ssa.drafts import Argument
from stratagem.ir.mlir.ssa.op import build
from stratagem.ir.mlir.text import to_text

import oracle

X, WIDE, REAL, FLAG, N = map(Argument, ("i32", "i64", "f32", "i1", "index"))


def text_of(*ops):
    return to_text(build(builtin.module(ops)), generic=False)


def assert_builds(ops, expected):
    assert oracle.judged(text_of(*ops)) == oracle.judged(expected)


def test_arithmetic():
    def body(a, x):
        total = arith.addi(a, arith.constant(1, a.type), overflow="nsw")
        product = arith.mului_extended(total, a)
        less = arith.cmpi("ult", product.low, product.high)
        half = arith.truncf(x, "f16", rounding="upward").but(attributes={"my.note": 1})
        return arith.select(less, half, half)

    assert_builds(
        [func.func("f", [i32, "f32"], body=body)],
        """func.func @f(%a: i32, %x: f32) -> f16 {
          %one = arith.constant 1 : i32
          %total = arith.addi %a, %one overflow<nsw> : i32
          %low, %high = arith.mului_extended %total, %a : i32
          %less = arith.cmpi ult, %low, %high : i32
          %half = arith.truncf %x upward {my.note = 1} : f32 to f16
          %r = arith.select %less, %half, %half : f16
          return %r : f16
        }""",
    )


def test_regions_from_callbacks():
    def body(n, c, x):
        def step(i, acc):
            log = scf.if_(c, then=lambda: func.call("log", [i]))
            return [log, scf.if_(c, then=lambda: arith.negf(acc), otherwise=lambda: acc)]

        return scf.for_(n, n, n, [x], body=step, unsigned=True).results

    assert_builds(
        [
            func.func("log", [index], arg_attrs=[{"my.a": "b"}]),
            func.func("f", [index, "i1", f32], body=body, visibility="nested"),
        ],
        """func.func private @log(index {my.a = "b"})
        func.func nested @f(%n: index, %c: i1, %x: f32) -> f32 {
          %r = scf.for unsigned %i = %n to %n step %n iter_args(%acc = %x) -> f32 {
            scf.if %c { func.call @log(%i) : (index) -> () }
            %next = scf.if %c -> f32 {
              %minus = arith.negf %acc : f32
              scf.yield %minus : f32
            } else { scf.yield %acc : f32 }
            scf.yield %next : f32
          }
          return %r : f32
        }""",
    )


def test_a_callback_keeps_the_order_of_its_list():
    def body():
        target = func.constant("g", "() -> i32")
        return [func.call_indirect(target, []), func.call("h")]

    def explicit():
        return [func.call("g", [], [i32]), func.return_()]

    assert_builds(
        [
            func.func("g", [], [i32]),
            func.func("f", [], body=body),
            func.func("h", [], body=explicit),
        ],
        """func.func private @g() -> i32
        func.func @f() -> i32 {
          %g = constant @g : () -> i32
          %r = call_indirect %g() : () -> i32
          call @h() : () -> ()
          return %r : i32
        }
        func.func @h() { %r = call @g() : () -> i32  return }""",
    )


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((True,), "true"),
        ((1, "i1"), "true"),
        ((7,), "7 : i64"),
        ((255, "i8"), "-1 : i8"),
        ((2, f32), "2.000000e+00 : f32"),
        ((0.0, f32), "0.000000e+00 : f32"),
        ((-0.0, f32), "-0.000000e+00 : f32"),
        ((3, "vector<2xi8>"), "dense<3> : vector<2xi8>"),
        (([1, 2], "tensor<2xi8>"), "dense<[1, 2]> : tensor<2xi8>"),
        ((FloatAttr.from_bits(0x7FC00001, f32),), "0x7FC00001 : f32"),
    ],
)
def test_constants(arguments, text):
    draft = arith.constant(*arguments)
    assert str(draft.value) == text
    assert draft.type is draft.value.type


def test_like_drafts_share_a_head_and_unlike_ones_do_not():
    assert arith.addi(X, X).head is arith.addi(Argument(i32), X).head
    assert arith.addi(X, X, ["nuw", "nsw"]).head == arith.addi(X, X, "nsw, nuw").head
    assert arith.addi(X, X, "nsw").head != arith.addi(X, X).head
    assert arith.addi(WIDE, WIDE).type is WIDE.type


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: arith.addi(X), TypeError, r"arith.addi\(\) missing .* 'rhs'"),
        (lambda: arith.addi(X, 1), TypeError, "operand 'rhs' must be a value, not 1"),
        (lambda: arith.addi(X, WIDE), IRError, "have one type, but has lhs: i32, rhs: i64"),
        (lambda: arith.addi(REAL, REAL), IRError, "'lhs' must be a signless integer"),
        (lambda: arith.addi(X, X, "wrap"), IRError, "must be a set of the flags nsw, nuw"),
        (lambda: arith.addi(arith.mulsi_extended(X, X), X), IRError, "has 2 results"),
        (lambda: arith.cmpi("less", X, X), IRError, "must be one of eq, ne"),
        (lambda: arith.extsi(WIDE, i32), IRError, "the result is wider"),
        (lambda: arith.sitofp(X, "vector<2xf32>"), IRError, "the shapes agree"),
        (lambda: arith.index_cast(X, "i64"), IRError, "exactly one side is an index"),
        (lambda: arith.constant(1.5, i32), IRError, "cannot hold 1.5 as i32"),
        (lambda: arith.constant(1, "ui8"), IRError, "signless"),
        (lambda: arith.constant(FloatAttr(1.0), f32), IRError, "cannot hold"),
        (lambda: arith.IntegerBinary(X, X), TypeError, "a family of ops"),
        (lambda: scf.for_(N, X, N, body=lambda i: None), IRError, "have one type"),
        (lambda: scf.for_(N, N, N, [X], body=lambda i, a: i), IRError, r"\(i32\).*\(index\)"),
        (lambda: scf.if_(X, then=lambda: None), IRError, "'condition' must be i1"),
        (lambda: scf.if_(FLAG, then=lambda: X), IRError, "needs `otherwise`"),
        (lambda: scf.if_(FLAG, lambda: X, lambda: WIDE), IRError, r"\(i32\).*\(i64\)"),
        (lambda: func.func("f", [i32], [f32], body=lambda a: a), IRError, r"\(f32\).*\(i32\)"),
        (lambda: func.func("f", [], visibility="secret"), IRError, "public, private or nested"),
        (lambda: func.call_indirect(Argument("(i32) -> ()"), [WIDE]), IRError, "callee's inputs"),
    ],
)
def test_wrong_arguments_are_explained(call, error, message):
    arith.addi(X, X)  # a cached head must not let anything through
    with pytest.raises(error, match=message):
        call()

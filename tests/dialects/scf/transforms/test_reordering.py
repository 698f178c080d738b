"""Tiling a nest, interchange and fusion: what they prove, what they refuse, and what they keep."""

import random

import pytest
from stratagem.backends import compile_module
from stratagem.dialects import scf
from stratagem.drivers import greedy, one_shot
from stratagem.ir import parse, to_text, verify
from stratagem.strategies import at

from oracle import mlir_opt, run_natively
from random_loops import BIG, outcomes, random_program

GRID = "memref<8x8xi32>"
VIEW = "memref<4x4xi32, strided<[8, 1], offset: 9>>"
FLAT = "memref<8x8xi32, strided<[1, 1]>>"


def program(loops):
    return parse(f"""
    memref.global @g : {GRID}
    memref.global @h : {GRID}
    func.func private @log(index)
    func.func @f(%P: {GRID}, %Q: {GRID}, %N: {GRID} {{llvm.noalias}}, %S: {FLAT},
                 %n: index, %s: index, %c: i1, %v: i32, %x: f32) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      %c8 = arith.constant 8 : index
      %A = memref.alloc() : {GRID}
      %B = memref.alloc() : {GRID}
      %G = memref.get_global @g : {GRID}
      %G2 = memref.get_global @g : {GRID}
      %H = memref.get_global @h : {GRID}
      %V = memref.subview %A[1, 1] [4, 4] [1, 1] : {GRID} to {VIEW}
      %E = arith.select %c, %A, %B : {GRID}
      {loops}
      return
    }}""")


def first_loop(loops):
    return next(op for op in program(loops).walk() if op.name == "scf.for")


def copy(source, target, before=""):
    types = [{"V": VIEW, "S": FLAT}.get(each[1], GRID) for each in (source, target)]
    return f"{before}\n%t = memref.load {source} : {types[0]}\n" + (
        f"memref.store %t, {target} : {types[1]}"
    )


def nest(body, inner="%c0 to %n step %c1", between=""):
    return f"scf.for %i = %c0 to %n step %c1 {{ {between}\n scf.for %j = {inner} {{ {body} }} }}"


def reduction(body, type_="i32"):
    start = "%v" if type_ == "i32" else "%x"
    return f"""scf.for %i = %c0 to %n step %c1 iter_args(%o = {start}) -> {type_} {{
      %r = scf.for %j = %c0 to %n step %c1 iter_args(%a = %o) -> {type_} {{
        {body} : {type_}
        scf.yield %b : {type_} }}
      scf.yield %r : {type_} }}"""


UP = "%u = arith.subi %i, %c1 : index\n"
RIGHT = "%r = arith.addi %j, %c1 : index\n"
LEFT = "%l = arith.subi %j, %c1 : index\n"
ROWS = "%w = arith.muli %i, %c4 : index\n%k = arith.addi %w, %j : index"
LOW_BITS = """%y = arith.index_cast %i : index to i2
  %z = arith.index_cast %j : index to i2
  %k = arith.index_castui %y : i2 to index
  %l = arith.index_castui %z : i2 to index"""
PRODUCT = f"""scf.for %k = %c0 to %n step %c1 {{
  %a = memref.load %P[%i, %k] : {GRID}
  %b = memref.load %Q[%k, %j] : {GRID}
  %old = memref.load %A[%i, %j] : {GRID}
  %p = arith.muli %a, %b : i32
  %new = arith.addi %old, %p : i32
  memref.store %new, %A[%i, %j] : {GRID} }}"""

PROVED = {
    "elementwise": nest(copy("%A[%j, %i]", "%B[%i, %j]")),
    "in place": nest(copy("%P[%i, %j]", "%P[%i, %j]")),
    "dynamic step": nest(copy("%P[%i, %j]", "%P[%i, %j]"), "%c0 to %n step %s"),
    "matrix product": nest(PRODUCT),
    "wavefront": nest(copy("%A[%u, %l]", "%A[%i, %j]", LEFT), between=UP),
    "flattened": nest(copy("%A[%c0, %k]", "%A[%c0, %k]", ROWS), "%c0 to %c4 step %c1"),
    "even and odd": nest(copy("%A[%u, %r]", "%A[%i, %j]", UP + RIGHT), "%c0 to %n step %c2"),
    "noalias": nest(copy("%P[%j, %i]", "%N[%i, %j]")),
    "two globals": nest(copy("%G[%j, %i]", "%H[%i, %j]")),
    "one global": nest(copy("%G[%i, %j]", "%G2[%i, %j]")),
    "one view": nest(copy("%V[%i, %j]", "%V[%i, %j]")),
    "distinct objects": f"%X, %Y = memref.distinct_objects %P, %Q : {GRID}, {GRID}"
    + nest(copy("%X[%j, %i]", "%Y[%i, %j]")),
    "scratch": nest(copy("%P[%i, %j]", "%T[%c0, %c0]", f"%T = memref.alloca() : {GRID}")),
    "invariant bound": nest("", "%c0 to %m step %c1", "%m = arith.addi %n, %c1 : index"),
    "sum": reduction("%b = arith.addi %a, %v"),
    "loose float sum": reduction("%b = arith.addf %x, %a fastmath<reassoc>", "f32"),
}
REFUSED = {
    "skewed": (nest(copy("%A[%u, %r]", "%A[%i, %j]", UP + RIGHT)), "change order"),
    "transposed": (nest(copy("%A[%j, %i]", "%A[%i, %j]")), "change order"),
    "one cell": (nest(copy("%B[%i, %j]", "%A[%c0, %c0]")), "two iterations of 'memref.store'"),
    "rows overlap": (nest(copy("%B[%i, %j]", "%A[%c0, %k]", ROWS)), "change order"),
    "unknown offset": (
        nest(copy("%A[%u, %r]", "%A[%i, %j]", UP + "%r = arith.addi %j, %s : index")),
        "change order",
    ),
    "not linear": (
        nest(copy("%B[%i, %j]", "%A[%k, %k]", "%k = arith.muli %i, %j : index")),
        "change order",
    ),
    "wraps": (nest(copy("%B[%i, %j]", "%A[%k, %l]", LOW_BITS)), "change order"),
    "arguments": (nest(copy("%P[%i, %j]", "%Q[%i, %j]")), "may alias"),
    "argument and global": (nest(copy("%P[%i, %j]", "%G[%i, %j]")), "may alias"),
    "view": (nest(copy("%V[%i, %j]", "%A[%i, %j]")), "may alias"),
    "selected": (nest(copy("%E[%i, %j]", "%A[%i, %j]")), "may alias"),
    "overlapping layout": (nest(copy("%A[%i, %j]", "%S[%i, %j]")), "several subscripts"),
    "copy": (nest(f"memref.copy %A, %B : {GRID} to {GRID}"), "all of"),
    "call": (nest("func.call @log(%i) : (index) -> ()"), "effects of 'func.call'"),
    "unknown op": (nest('"my.op"() : () -> ()'), "effects of 'my.op'"),
    "assertion": (nest('cf.assert %c, "no"'), "may stop"),
    "while": (nest("scf.while : () -> () { scf.condition(%c) } do { scf.yield }"), "never end"),
    "triangle": (nest("", "%c0 to %i step %c1"), "bounds of"),
    "bound may trap": (
        nest("", "%c0 to %m step %c1", "%m = arith.divui %n, %s : index"),
        "may trap",
    ),
    "imperfect": (nest("", between=copy("%A[%i, %i]", "%B[%i, %i]")), "not perfect"),
    "one loop": ("scf.for %i = %c0 to %n step %c1 {}", "the nest has 1"),
    "difference": (reduction("%b = arith.subi %v, %a"), "updated by %b = 'arith.subi'"),
    "float sum": (reduction("%b = arith.addf %a, %x", "f32"), "reassoc"),
    "flagged sum": (reduction("%b = arith.addi %a, %v overflow<nsw>"), "overflow"),
    "mixed": (reduction("%m = arith.muli %a, %v : i32\n%b = arith.addi %m, %v"), "both"),
    "prefix sums": (
        reduction(f"memref.store %a, %A[%i, %j] : {GRID}\n%b = arith.addi %a, %v"),
        "exactly once",
    ),
}


@pytest.mark.parametrize("strategy", [scf.tile(2, 3), scf.interchange], ids=str)
def test_ordinary_nests_are_proved(strategy):
    results = [strategy(first_loop(text)).unwrap().root for text in PROVED.values()]
    mlir_opt("\n// -----\n".join(map(to_text, results)), "--split-input-file")


@pytest.mark.parametrize("name", REFUSED)
def test_unknown_is_never_independent(name):
    text, reason = REFUSED[name]
    loop = first_loop(text)
    for strategy in scf.tile(2, 3), scf.interchange:
        result = strategy(loop)
        assert not result and reason in result.reason
    assert scf.tile(2)(loop), "strip-mining keeps the order"


@pytest.mark.parametrize(("stride", "is_safe"), [("2", True), ("%s", False)])
def test_a_view_has_distinct_cells_unless_a_stride_may_be_zero(stride, is_safe):
    type_ = f"memref<?x?xi32, strided<[?, {stride.replace('%s', '?')}]>>"
    text = f"""%D = memref.alloc(%n, %n) : memref<?x?xi32>
      %W = memref.subview %D[0, 0] [%n, %n] [1, {stride}] : memref<?x?xi32> to {type_}"""
    loop = first_loop(text + nest(f"memref.store %v, %W[%i, %j] : {type_}"))
    assert bool(scf.interchange(loop)) == is_safe


@pytest.mark.parametrize("bound", ["%n", "%c8"])
def test_a_tiled_matrix_product_can_be_reordered_again(bound):
    schedule = scf.tile(4, 3, 2) >> at("inner", scf.interchange)
    verify(schedule(first_loop(nest(PRODUCT).replace("%n", bound))).unwrap().root)
    schedule = scf.tile(4, 3) >> at("outer", scf.interchange)
    verify(schedule(first_loop(nest(PRODUCT).replace("%n", bound))).unwrap().root)


def pair(first, second, between="", bounds="%c0 to %n step %c1"):
    return f"""scf.for %i = %c0 to %n step %c1 {{ {first} }}
               {between}
               scf.for %j = {bounds} {{ {second} }}"""


FILL = copy("%P[%i, %c0]", "%A[%i, %c0]")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (pair(FILL, copy("%A[%j, %c0]", "%B[%j, %c0]")), None),
        (pair(FILL, copy("%A[%l, %c0]", "%B[%j, %c0]", LEFT)), None),
        (pair(FILL, copy("%A[%j, %c0]", "%T[%j, %c0]"), f"%T = memref.alloc() : {GRID}"), None),
        (pair("", "", "%z = arith.constant 0 : index", "%z to %n step %c1"), None),
        (pair(FILL, copy("%A[%r, %c0]", "%B[%j, %c0]", RIGHT)), "change order"),
        (pair(FILL, copy("%B[%j, %c0]", "%P[%r, %c0]", RIGHT)), "change order"),
        (pair(FILL, copy("%B[%j, %c0]", "%Q[%j, %c0]")), "may alias"),
        (pair("", "", bounds="%c1 to %n step %c1"), "range"),
        (pair("", "").replace("for %j", "for unsigned %j"), "range"),
        (pair("", "", copy("%A[%n, %n]", "%B[%n, %n]")), "cannot move"),
        (pair("", "func.call @log(%j) : (index) -> ()"), "not known"),
        ("scf.for %i = %c0 to %n step %c1 {}", "no loop follows"),
        (
            """%r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %v) -> i32 {scf.yield %a : i32}
               scf.for %j = %c0 to %n step %c1 { %u = arith.addi %r, %r : i32 }""",
            "uses a result",
        ),
    ],
    ids=lambda each: each if each is None or len(each) < 20 else "",
)
def test_fusion(text, reason):
    result = scf.fuse(first_loop(text))
    if reason:
        assert not result and reason in result.reason
    else:
        verify(result.unwrap().root)
        assert [op for op in result.root.walk() if op.name == "scf.for"] == [
            result.labelled("fused")
        ]


@pytest.mark.parametrize(
    "strategy",
    [
        one_shot(scf.tile(2, 3)),
        one_shot(scf.interchange),
        one_shot(scf.tile(3, 2) >> at("outer", scf.interchange) >> at("innermost", scf.unroll(2))),
        greedy(scf.fuse, dce=False),
    ],
    ids=["tile", "interchange", "tile and interchange", "fuse"],
)
def test_random_programs_keep_their_results(strategy, count=50):
    rng, changed = random.Random(str(strategy)), 0
    for _ in range(count):
        before = random_program(rng, fusing="fuse" in str(strategy))
        after = strategy(before)
        if after != before:
            changed += 1
            verify(after)
            assert outcomes(after) == outcomes(before), to_text(before)
    assert count // 10 < changed < count


def native_digest(modules):
    """A hash of what some programs return, when they run in turn on the same arrays."""
    functions = [to_text(next(m.children())).replace("@f", f"@f{n}") for n, m in enumerate(modules)]
    calls = "".join(
        f"""%r{n} = call @f{n}(%A, %B, %low, %n, %c2) : ({BIG}, {BIG}, index, index, index) -> i32
            %h{n + 1} = call @mix(%h{n}, %r{n}) : (i32, i32) -> i32
        """
        for n in range(len(modules))
    )
    main = f"""
    func.func @mix(%h: i32, %v: i32) -> i32 {{
      %k = arith.constant 31 : i32
      %0 = arith.muli %h, %k : i32
      %1 = arith.addi %0, %v : i32
      return %1 : i32
    }}
    func.func @main() -> i32 {{
      %c2 = arith.constant 2 : index
      %low = arith.constant -2 : index
      %n = arith.constant 7 : index
      %h0 = arith.constant 1 : i32
      %A = memref.get_global @a : {BIG}
      %B = memref.get_global @b : {BIG}
      {calls}
      return %h{len(modules)} : i32
    }}
    memref.global "private" @a : {BIG} = dense<5>
    memref.global "private" @b : {BIG} = dense<7>"""
    return run_natively("\n".join([*functions, main]))


def test_random_programs_keep_their_results_natively():
    rng = random.Random(0)
    strategies = [scf.tile(2, 3), scf.interchange, scf.fuse] * 20
    before = [random_program(rng, fusing=each is scf.fuse) for each in strategies]
    after = [one_shot(each)(module) for each, module in zip(strategies, before)]
    assert sum(a != b for a, b in zip(after, before)) > 10
    assert native_digest(after) == native_digest(before)


def test_interchange_does_not_start_a_loop_that_never_started():
    module = parse("""
    func.func @f(%n: i8, %m: i8, %step: i8) -> i8 {
      %c0 = arith.constant 0 : i8
      %c1 = arith.constant 1 : i8
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0) -> i8 : i8 {
        %s = scf.for %j = %c0 to %m step %step iter_args(%b = %a) -> i8 : i8 {
          %t = arith.addi %b, %j : i8
          scf.yield %t : i8
        }
        scf.yield %s : i8
      }
      return %r : i8
    }""")
    result = one_shot(scf.interchange)(module)
    function = compile_module(result)["f"]
    assert result != module
    assert (function(0, 5, 0), function(0, 127, 100), function(2, 5, 2)) == (0, 0, 12)

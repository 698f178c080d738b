"""Passes leave an op where it is if its validity or its cost depends on its position."""

import pytest
from stratagem.dialects import func, scf
from stratagem.drivers import canonicalize, cse, loop_invariant_code_motion, one_shot
from stratagem.ir import parse, to_text

from oracle import judged, mlir_opt


def checked(strategy, text):
    """The result of a strategy, whose input and output mlir-opt accepts."""
    result = to_text(strategy(parse(judged(text))).unwrap())
    mlir_opt(result)
    return result


def program(body, site):
    return f"""
    func.func private @part(%n: index, %m: memref<?xindex>) {{ {body} \n return }}
    func.func @main(%a: index, %m: memref<?xindex>) {{ {site} \n return }}"""


def calling(argument):
    return f"func.call @part({argument}, %m) : (index, memref<?xindex>) -> ()"


SITES = {
    "top": calling("%a"),
    "outer value": f"scf.for %i = %a to %a step %a {{ {calling('%a')} }}",
    "constant": f"scf.for %i = %a to %a step %a {{ %c = arith.constant 3: index {calling('%c')} }}",
    "counter": f"scf.for %i = %a to %a step %a {{ {calling('%i')} }}",
    "affine counter": f"affine.for %i = 0 to 4 {{ {calling('%i')} }}",
}
SYMBOLS = {"top", "outer value", "constant"}
LOOP = "affine.for %j = 0 to %k {}"
BODIES = {
    "bound": ("affine.for %j = 0 to %n {}", SYMBOLS),
    "subscript": ("affine.store %n, %m[symbol(%n)] : memref<?xindex>", SYMBOLS),
    "condition": ("affine.if affine_set<()[s] : (s >= 0)>()[%n] {}", SYMBOLS),
    "sum": (f"%k = arith.addi %n, %n : index {LOOP}", SYMBOLS),
    "size": (
        f"%z = arith.constant 0 : index %k = memref.dim %m, %z : memref<?xindex> {LOOP}",
        set(SITES),
    ),
    "loaded": (f"%k = memref.load %m[%n] : memref<?xindex> {LOOP}", {"top"}),
    "quotient": (f"%k = arith.divui %n, %n : index {LOOP}", {"top", "constant"}),
    "second block": (f"cf.br ^next(%n : index) ^next(%k: index): {LOOP}", {"top"}),
    "dimension": ("affine.store %n, %m[%n] : memref<?xindex>", SYMBOLS | {"affine counter"}),
    "applied symbol": (
        "%k = affine.apply affine_map<()[s] -> (s + 1)>()[%n]",
        set(SITES) - {"affine counter"},
    ),
    "constant bound": ("affine.for %j = 0 to 8 {}", set(SITES)),
}


@pytest.mark.parametrize("body", BODIES)
def test_affine_ops_are_inlined_only_where_they_stay_valid(body):
    text, allowed = BODIES[body]
    inlined = {s for s in SITES if "@part" not in checked(func.inline, program(text, SITES[s]))}
    assert inlined == allowed


def test_a_call_stays_if_its_result_would_become_a_dimension_in_place_of_a_symbol():
    text = """func.func private @same(%n: index) -> index { return %n : index }
    affine.for %i = 0 to 4 {
      %j = func.call @same(%i) : (index) -> index
      %k = affine.apply affine_map<(d) -> (d + 1)>(%j)
      %l = affine.apply affine_map<()[s] -> (s + 1)>()[%k]
    }"""
    assert "call @same" in checked(func.inline, text)


@pytest.mark.parametrize(
    ("body", "allocates"),
    [
        ("%p = memref.alloca() : memref<4xi32>", True),
        ("%c = arith.constant 9 : i32 %p = llvm.alloca %c x i32 : (i32) -> !llvm.ptr", True),
        ('"my.region"() ({ %p = "my.local"() : () -> !my.ref<i32> }) : () -> ()', True),
        ('%p = "my.view"(%m) : (memref<?xindex>) -> memref<2xindex>', False),
        ('%x = "my.compute"(%n) : (index) -> !my.number', False),
    ],
)
def test_a_stack_allocation_is_not_inlined_into_a_loop(body, allocates):
    assert "@part" not in checked(func.inline, program(body, SITES["top"]))
    assert ("@part" in checked(func.inline, program(body, SITES["counter"]))) == allocates
    cycle = f"cf.br ^again ^again: {calling('%a')} cf.br ^again ^unreachable:"
    assert ("@part" in checked(func.inline, program(body, cycle))) == allocates


def test_an_argument_that_is_passed_by_copy_keeps_its_call():
    text = """func.func private @f(%p: !llvm.ptr {llvm.byval = i32}) { return }
    func.func @main(%p: !llvm.ptr) { call @f(%p) : (!llvm.ptr) -> () return }"""
    assert "call @f" in checked(func.inline, text)


@pytest.mark.parametrize(
    ("use", "ifs"),
    [
        ("affine.for %i = 0 to %n { memref.store %i, %m[%a] : memref<?xindex> }", 2),
        ("%k = arith.addi %n, %n : index affine.store %k, %m[symbol(%k)] : memref<?xindex>", 2),
        ("affine.for %i = 0 to %a { memref.store %n, %m[%i] : memref<?xindex> }", 1),
    ],
)
def test_ifs_stay_apart_if_an_affine_op_needs_the_result_of_the_first(use, ifs):
    text = f"""func.func @f(%c: i1, %a: index, %m: memref<?xindex>) {{
      %n = scf.if %c -> index {{
        %x = memref.load %m[%a] : memref<?xindex>
        scf.yield %x : index
      }} else {{ scf.yield %a : index }}
      scf.if %c {{ {use} }}
      return
    }}"""
    assert checked(canonicalize, text).count("scf.if") == ifs


@pytest.mark.parametrize(
    "loop",
    [
        "scf.for %i = %c0 to %c1 step %c1",
        "scf.parallel (%i) = (%c0) to (%c1) step (%c1)",
        "scf.forall (%i) in (1)",
        "affine.for %i = 0 to 1",
    ],
)
def test_a_stack_allocation_keeps_its_only_scope(loop):
    text = f"""%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index
    {loop} {{ %m = memref.alloca() : memref<i32> "my.use"(%m) : (memref<i32>) -> () }}"""
    name = loop.split()[0]
    assert name in checked(one_shot(scf.unroll_fully) >> canonicalize, text)
    assert name not in checked(canonicalize, f"func.func @f() {{ {text} return }}")


@pytest.mark.parametrize("bounds", ["%z to %z step %s", "%s to %z step %s", "%z to %s step %s"])
def test_loops_over_integers_of_no_bits(bounds):
    text = f"""func.func @f(%s: i0) {{
      %z = arith.constant 0 : i0
      scf.for %i = {bounds} : i0 {{ "my.use"(%i) : (i0) -> () }}
      return
    }}"""
    rules = scf.tile(2), scf.unroll(2), scf.unroll_fully, scf.peel
    for each in canonicalize, cse, loop_invariant_code_motion, scf.to_cf, *map(one_shot, rules):
        assert "func.func" in checked(each, text)

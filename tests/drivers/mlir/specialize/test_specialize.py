"""`specialize` on written programs, judged by `verify`, mlir-opt and a second run."""

import subprocess
import sys

import pytest
from stratagem.drivers import specialize
from stratagem.drivers.mlir.specialize.walk import Walk
from stratagem.ir import VerifyError, kit, parse, to_text, verify
from stratagem.listeners import Trace

import oracle

T = "tensor<?xf32>"
DIM = f"%c0 = arith.constant 0 : index\n%n = tensor.dim %t, %c0 : {T}\n"


def function(body, more="", name="f"):
    return f"func.func @{name}(%t: {T}{more}) -> {T} {{\n{body}\nreturn %r : {T}\n}}\n"


def pad(source, high, result="%r"):
    return f"""{result} = tensor.pad {source} low[0] high[{high}] {{
    ^bb0(%at: index):
      %zero = arith.constant 0.0 : f32
      tensor.yield %zero : f32
    }} : {T} to {T}
    """


def cut(offset, size):
    shape = size if isinstance(size, int) else "?"
    return f"""%s = tensor.extract_slice %t[{offset}] [{size}] [1] : {T} to tensor<{shape}xf32>
    %r = tensor.cast %s : tensor<{shape}xf32> to {T}
    """


def branch(condition, then, otherwise):
    arms = [f"{{\n{body}\nscf.yield %r : {T}\n}}".replace("%r", "%q") for body in (then, otherwise)]
    return f"%r = scf.if {condition} -> {T} " + " else ".join(arms)


def loop(body):
    return f"""%r = scf.for %i = %k to %k2 step %k2 iter_args(%a = %t) -> {T} {{
    {body}
    scf.yield %b : {T}
    }}"""


def call(name, source="%t", result="%r"):
    return f"{result} = func.call @{name}({source}) : ({T}) -> {T}\n"


NEGATE = f"%r = arith.negf %t : {T}"
BOUNDS = ", %k: index, %k2: index"


@pytest.fixture(scope="module")
def run():
    texts = []

    def run(source, *sizes):
        before, strategy = parse(source, "in.mlir"), specialize("f", *sizes)
        verify(before)
        after = strategy(before).unwrap().root
        verify(after)
        trace = Trace()
        strategy(after, listeners=[trace]).unwrap()
        assert not trace.events, to_text(after)
        texts.append(to_text(after))
        return texts[-1]

    yield run
    oracle.mlir_opt("\n// -----\n".join(texts), "--split-input-file")


@pytest.mark.parametrize("body", [pad("%t", 0), DIM + cut(0, "%n"), DIM + pad("%t", "%c0")])
def test_a_pad_or_slice_by_nothing_is_the_input_itself(run, body):
    text = run(function(body), [4])
    assert "return %t : tensor<4xf32>" in text
    assert "tensor." not in text


def test_a_replaced_extent_reaches_every_downstream_type(run):
    body = f"""{DIM} {pad("%t", "%n", "%p")}
    %m = arith.addi %n, %n : index
    %e = tensor.empty(%m) : {T}
    %s = arith.addf %p, %e : {T}
    %x = math.exp %s : {T}
    %less = arith.cmpf olt, %x, %s : {T}
    %y = arith.select %less, %x, %s : tensor<?xi1>, {T}
    %r = tensor.insert_slice %t into %y[%n] [%n] [1] : {T} into {T}"""
    text = run(function(body), [3])
    assert "-> tensor<6xf32>" in text
    assert "?" not in text
    assert "cast" not in text


def test_the_symbolic_original_serves_many_specialisations():
    module = parse(function(pad("%t", 1)))
    before = to_text(module)
    for size in range(4):
        assert f"-> tensor<{size + 1}xf32>" in to_text(specialize("f", [size])(module).root)
    assert to_text(module) == before


def test_buffers_and_their_views(run):
    view = "memref<?x?xf32, strided<[?, 1], offset: ?>>"
    text = run(
        f"""func.func @f(%m: memref<?x?xf32>) -> memref<?x?xf32> {{
        %c1 = arith.constant 1 : index
        %n = memref.dim %m, %c1 : memref<?x?xf32>
        %v = memref.subview %m[%c1, 0] [%c1, %n] [1, 1] : memref<?x?xf32> to {view}
        %b = memref.alloc(%c1, %n) : memref<?x?xf32>
        memref.copy %v, %b : {view} to memref<?x?xf32>
        return %b : memref<?x?xf32>
        }}""",
        (4, 8),
    )
    assert "memref<1x8xf32, strided<[8, 1], offset: 8>> to memref<1x8xf32>" in text
    assert "?" not in text


def test_an_empty_slice_may_start_at_the_end(run):
    assert "-> tensor<0xf32>" in run(function(DIM + cut("%n", "%c0")), [4])


def test_an_unknown_op_keeps_the_old_type(run):
    text = run(function(f'%r = "other.op"(%t) : ({T}) -> {T}'), [4])
    assert f"tensor.cast %t : tensor<4xf32> to {T}" in text


def test_a_select_between_two_shapes_is_no_contradiction(run):
    source = function(f"%r = arith.select %c, %t, %u : {T}", f", %u: {T}, %c: i1")
    assert f"-> {T}" in run(source, [4], [5], None)
    assert "?" not in run(source, [4], [4], None)


def test_equal_calls_share_a_copy_and_other_callers_stay_valid(run):
    body = call("g", "%t", "%a") + call("g", "%t", "%b") + f"%s = arith.addf %a, %b : {T}\n"
    source = function(body + call("g", "%s")) + function(pad("%t", 1), name="g")
    text = run(source + function(call("f"), name="h"), [4])
    assert text.count("call @g_4(") == 2
    assert text.count("func.func private @g_") == 2
    assert "@f(%t: tensor<4xf32>) -> tensor<6xf32>" in text
    assert "call @f_symbolic(" in text


def test_recursion_on_a_growing_shape_ends(run):
    text = run(function(pad("%t", 1, "%p") + call("f", "%p")), [4])
    assert text.count("func.func") == 3


@pytest.mark.parametrize(("high", "result"), [(0, "tensor<4xf32>"), (1, T)])
def test_a_branch_has_the_shape_that_its_arms_agree_on(run, high, result):
    source = function(branch("%c", NEGATE, pad("%t", high)), ", %c: i1")
    assert f"i1) -> {result}" in run(source, [4], None)


@pytest.mark.parametrize(("high", "result"), [(0, "tensor<4xf32>"), (1, T)])
def test_a_loop_carries_only_an_invariant_shape(run, high, result):
    turn = pad("%a", high, "%p") + f"%b = arith.negf %p : {T}"
    assert f"index) -> {result}" in run(function(loop(turn), BOUNDS), [4], None, None)
    body = f"""%r = scf.while (%x = %t) : ({T}) -> {T} {{
      scf.condition(%c) %x : {T}
    }} do {{
    ^bb0(%a: {T}):
      {turn}
      scf.yield %b : {T}
    }}"""
    assert f"i1) -> {result}" in run(function(body, ", %c: i1"), [4], None)


LARGE = DIM + "%c8 = arith.constant 8 : index\n%c = arith.cmpi sge, %n, %c8 : index\n"


def test_code_that_the_sizes_make_dead_is_no_contradiction(run):
    assert "slice" not in run(function(LARGE + branch("%c", cut(0, 8), NEGATE)), [4])
    blocks = f"cf.cond_br %c, ^a, ^b\n^a:\n{cut(0, 8)} return %r : {T}\n^b:\n".replace("%r", "%q")
    text = run(function(LARGE + blocks + NEGATE), [4])
    assert "slice" not in text
    assert "?" not in text


def test_code_that_may_not_run_stays_symbolic(run):
    text = run(function(branch("%c", cut(0, 8), NEGATE), ", %c: i1"), [4], None)
    assert f"{T} to tensor<8xf32>" in text


SHORT = DIM + "%c5 = arith.constant 5 : index\n%m = arith.subi %n, %c5 : index\n"


@pytest.mark.parametrize(
    ("source", "sizes", "message"),
    [
        (function(NEGATE), [(4, 4)], "1:1: error: .* rank cannot be both 1 and 2"),
        (function(NEGATE), [(-1,)], "1:1: error: .* at least 0"),
        (function(NEGATE), [], "1:1: error: .* each of its 1 arguments"),
        (function(NEGATE, ", %c: i1"), [None, (1,)], "argument #1 .* has no shape"),
        (function(NEGATE, ", %u: tensor<2xi1>"), [None, (3,)], "cannot be both 2 and 3"),
        (function(f"%r = arith.addf %t, %u : {T}", f", %u: {T}"), [(4,), (5,)], "2:6: .*addf"),
        (function(cut(0, 8)), [(4,)], "2:6: error: .* out-of-bounds: 7 >= 4"),
        (function(SHORT + f"%r = tensor.empty(%m) : {T}"), [(4,)], "negative extent -1"),
        (function(SHORT + cut(0, "%m")), [(4,)], "negative extent -1"),
        (function(f"%u = tensor.cast %t : {T} to tensor<5xf32>\n" + NEGATE), [(4,)], "tensor.cast"),
        (function(call("g")) + function(cut(0, 8), name="g"), [(4,)], "(?s)7 >= 4.*called from"),
    ],
)
def test_sizes_that_contradict_the_program_get_a_located_error(source, sizes, message):
    with pytest.raises(VerifyError, match=message) as caught:
        specialize("f", *sizes)(parse(source, "in.mlir"))
    assert str(caught.value).startswith("in.mlir:")


def test_listeners_hear_named_rules_and_the_work_is_linear():
    def events(length):
        steps = [f"%v{n + 1} = arith.addf %v{n}, %t : {T}" for n in range(length)]
        body = "\n".join([NEGATE.replace("%r", "%v0"), *steps, pad(f"%v{length}", 0)])
        specialize("f", [4])(parse(function(body)), listeners=[trace := Trace()]).unwrap()
        return [event.rule for event in trace.events]

    rules = {"refine_arguments", "refine_types", "fold", "refine_results", "erase_unused"}
    assert set(events(3)) == rules
    assert len(events(200)) <= 2 * len(events(100))


def test_a_missing_function_is_a_failure():
    assert "no function @g" in specialize("g")(parse(function(NEGATE))).explain()


@pytest.mark.parametrize(
    ("flag", "status", "said"),
    [("f:9,_", 0, "-> tensor<8xf32>"), ("f:4,_", 1, ":2:6: error:"), ("f:4y", 2, "not a shape")],
)
def test_the_flag(flag, status, said):
    command = [sys.executable, "-m", "stratagem.cli", "opt", f"--specialize={flag}"]
    source = function(cut(0, 8), ", %c: i1")
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    assert done.returncode == status
    assert said in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


class pair(kit.OpDef, name="sized.pair", relations=[kit.same_shape("first", "second")]):
    first = kit.operand()
    second = kit.operand()


def test_operands_that_a_dialect_declares_to_agree_must(run):
    source = function(f'"sized.pair"(%t, %u) : ({T}, {T}) -> ()\n{NEGATE}', f", %u: {T}")
    assert "?" not in run(source, [4], [4])
    with pytest.raises(VerifyError, match=r"sized\.pair.*one shape"):
        run(source, [4], [5])


def test_nested_loops_that_refute_each_guess_retreat_once_each(monkeypatch):
    body, depth, rollbacks = pad("%a11", 1, "%b11"), 12, []
    for n in reversed(range(depth)):
        carried = f"%a{n} = " + (f"%a{n - 1}" if n else "%t")
        head = f"scf.for %i{n} = %k to %k2 step %k2 iter_args({carried}) -> {T}"
        body = f"{f'%b{n - 1}' if n else '%r'} = {head} {{\n{body}\nscf.yield %b{n} : {T}\n}}"
    rollback = Walk.rollback
    monkeypatch.setattr(Walk, "rollback", lambda *all: rollbacks.append(rollback(*all)))
    verify(specialize("f", [4], None, None)(parse(function(body, BOUNDS))).root)
    assert len(rollbacks) == depth

"""Upstream's passes as a strategy: the program is the tool's, and the history is ours."""

import pickle
from collections import Counter

import pytest
from stratagem.cli import main
from stratagem.dialects import linalg, scf
from stratagem.drivers import canonicalize, keeping, mlir_opt
from stratagem.ir import Listener, ToolError, equivalent, parse, to_text, verify
from stratagem.ir.mlir.tools import find_tool
from stratagem.listeners import Trace
from stratagem.strategies import apply_once, at, identity, repeat

import oracle
from whole_programs import program

TEXT = """func.func @f(%x: i32, %m: memref<10xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %first = arith.muli %x, %x : i32
  %second = arith.muli %x, %x : i32
  %dead = arith.subi %x, %first : i32
  scf.for %i = %c0 to %c10 step %c1 {
    %five = arith.constant 5 : i32
    %sum = arith.addi %first, %five : i32
    memref.store %sum, %m[%i] : memref<10xi32>
  }
  return %second : i32
}
func.func @g(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  return %same : i32
}"""
CLEAN = mlir_opt("builtin.module(canonicalize,cse)")


@pytest.fixture
def module():
    oracle.tool("mlir-opt")
    return parse(TEXT, "in.mlir")


def named(module, name):
    return next(op for op in module.walk() if name in (op.name, *(v.name for v in op.results)))


def assert_uses_are_recorded(module):
    uses = Counter((v, op) for op in module.walk() for v in op.operands)
    blocks = [block for op in module.walk() for region in op.regions for block in region.blocks]
    values = [v for op in module.walk() for v in op.results]
    values += [v for block in blocks for v in block.arguments]
    assert Counter((v, op) for v in values for op, _ in v.uses) == uses
    assert all(op.is_before(op.next) for op in module.walk() if op.next)


@pytest.mark.parametrize(
    "passes",
    [
        "canonicalize,cse",
        "inline,loop-invariant-code-motion",
        "convert-scf-to-cf,canonicalize",
        "convert-scf-to-cf,convert-to-llvm",
        "scf-for-to-while,sccp,strip-debuginfo",
    ],
)
def test_the_result_is_the_program_that_the_tool_prints(passes):
    for seed in range(4):
        pipeline, module = f"builtin.module({passes})", parse(program(seed))
        before, trace = to_text(module), Trace()
        expected = oracle.mlir_opt(before, f"--pass-pipeline={pipeline}", "--mlir-print-op-generic")
        result = mlir_opt(pipeline)(module, listeners=[trace]).unwrap()
        assert equivalent(result, parse(expected)) and to_text(module) == before
        assert_uses_are_recorded(result)
        assert "<stratagem>" not in to_text(result, locations=True)
        erased = {event.before.ir_slot for event in trace.events if event.kind == "erase"}
        remaining = {op.ir_slot for op in result.walk()}
        assert erased == {op.ir_slot for op in module.walk()} - remaining
        assert to_text(canonicalize(result)) == to_text(canonicalize(result, listeners=[trace]))


def test_ops_keep_their_handles_names_and_locations(module):
    result = CLEAN(module).unwrap()
    for name in "first", "five", "sum", "scf.for", "memref.store":
        old, new = named(module, name), named(result, name)
        assert old.track(result) == new and new.location == old.location
    assert named(result, "five").parent.name == "func.func"


def test_handles_follow_merged_ops_and_say_what_erased_the_others(module):
    result = CLEAN(module).unwrap()
    assert named(module, "second").track(result) == named(result, "first")
    assert named(module, "same").result.track(result) == named(module, "same").operands[0]
    assert "erased, by rule 'mlir_opt(" in named(module, "dead").track(result).reason


def test_a_label_on_an_op_that_was_copied_is_ambiguous(module):
    tiled = apply_once(scf.tile(4))(module).unwrap().root
    assert (CLEAN >> at("inner", scf.unroll(2)))(tiled)
    peeled = mlir_opt("func.func(scf-for-loop-peeling)")(tiled).unwrap()
    assert "ambiguous" in peeled.labelled("outer").reason


def test_a_loop_that_was_unrolled_is_not_followed_to_its_arithmetic(module):
    nest = parse("""func.func @f(%m: memref<2xf32>, %x: f32) {
      affine.for %i = 0 to 2 { affine.store %x, %m[%i] : memref<2xf32> }
      return
    }""")
    result = mlir_opt("func.func(affine-loop-unroll{unroll-factor=2})")(nest).unwrap()
    assert "affine.apply" in to_text(result) and not named(nest, "affine.for").track(result)


def test_values_and_kept_attributes_follow_an_op_that_was_converted(module):
    result = mlir_opt("convert-scf-to-cf,convert-to-llvm")(module).unwrap()
    assert named(module, "sum").result.track(result).op.name == "llvm.add"
    tagged = parse("""func.func @f(%x: f32, %t: tensor<4xf32>) -> tensor<4xf32> {
      %r = linalg.fill {my.tag} ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
      return %r : tensor<4xf32>
    }""")
    lower = mlir_opt("one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops")
    assert "my.tag" in named(keeping("my.tag", lower)(tagged), "scf.for").attributes


def test_listeners_hear_one_rewrite_of_only_what_changed(module):
    class Rewrites(Listener, list):
        def on_rewrite(self, rewrite):
            self.append(rewrite.rule)

    mlir_opt("cse")(module, listeners=[trace := Trace(), rewrites := Rewrites()])
    assert rewrites == ["mlir_opt('cse')"]
    touched = {(event.kind, event.before.name) for event in trace.events}
    changes = {("replace", "arith.muli"), ("erase", "arith.muli"), ("erase", "arith.subi")}
    assert touched == {("modify", "func.return"), *changes}


def test_a_pipeline_that_changes_nothing_makes_no_edit(module):
    clean = repeat(CLEAN)(module).unwrap()
    assert CLEAN(clean) == clean


def test_it_runs_on_the_nearest_op_that_the_pipeline_names(module):
    loop = named(module, "scf.for")
    for pipeline, is_everywhere in [
        ("builtin.module(canonicalize)", True),
        ("func.func(canonicalize)", False),
        ("canonicalize", False),
    ]:
        result = mlir_opt(pipeline)(loop).unwrap()
        assert result == loop.track(result)
        verify(result.root)
        assert "%dead" not in to_text(result.root)
        assert ("%same" not in to_text(result.root)) == is_everywhere


def test_it_runs_from_a_place_that_it_erases(module):
    result = (CLEAN >> CLEAN)(named(module, "dead")).unwrap()
    assert result.is_vacant


def test_resources_come_back(module):
    blob = '{-# dialect_resources: {builtin: {w: "0x0400000001000000"}} #-}'
    text = TEXT + '\n"t.use"() {w = dense_resource<w> : tensor<1xi32>} : () -> ()\n' + blob
    assert "0x0400000001000000" in oracle.mlir_opt(to_text(CLEAN(parse(text))))


def test_a_refusal_is_a_failure_at_the_line_of_the_input(module):
    broken = named(module, "first").result.set_type("f32").root
    failure = CLEAN(broken)
    assert "in.mlir:5:12: error: 'arith.muli' op" in failure.reason
    assert "%first = arith.muli" in failure.reason
    assert "no-such-pass" in mlir_opt("no-such-pass")(module).reason
    assert (mlir_opt("no-such-pass") | identity)(module) == module


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("kill -SEGV $$", "crashed"),
        ("exec sleep 60", "did not finish in 0.2 s"),
        ("exit 3", "ended with status 3"),
        ("true", "no program"),
    ],
)
def test_a_tool_that_breaks_raises(script, message, tmp_path):
    (tool := tmp_path / "my opt").write_text(f"#!{oracle.program('sh')}\n{script}\n")
    tool.chmod(0o755)
    limit = 0.2 if "sleep" in script else None
    with pytest.raises(ToolError, match=message):
        (mlir_opt("cse", tool=tool, timeout=limit) | identity)(parse(TEXT))


def test_a_missing_tool_says_what_to_install(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("MLIR_OPT", "no-such-opt")
    (path := tmp_path / "in.mlir").write_text(TEXT)
    assert main(["opt", str(path), "--mlir-opt=cse"]) == 1
    assert "no-such-opt was not found: install it (Debian: mlir-22" in capsys.readouterr().err


def test_the_command_traces_it(module, tmp_path, capsys):
    (path := tmp_path / "in.mlir").write_text(TEXT)
    assert main(["opt", str(path), "--mlir-opt=builtin.module(cse)", "--trace"]) == 0
    output = capsys.readouterr()
    assert "return %first" in output.out and "mlir_opt('builtin.module(cse)')" in output.err


def test_it_is_a_value():
    assert pickle.loads(pickle.dumps(CLEAN)) == CLEAN
    assert str(CLEAN) == "mlir_opt('builtin.module(canonicalize,cse)')"
    with pytest.raises(ValueError, match="expected a pipeline"):
        mlir_opt("--cse")
    with pytest.raises(ValueError, match="positive number"):
        mlir_opt("cse", timeout=-1)


@pytest.mark.parametrize("size", ["64", "50", "?"])
@pytest.mark.parametrize("kind", ["tensor", "memref"])
def test_the_labels_of_a_tiled_product_survive(module, kind, size):
    result = " -> !t" * (kind == "tensor")
    product = parse(f"""!t = {kind}<{size}x{size}xf32>
      func.func @f(%a: !t, %c: !t){result} {{
        {result and "%r ="} linalg.matmul ins(%a, %a : !t, !t) outs(%c : !t){result}
        return {result and "%r : !t"}
      }}""")
    cleaned = (apply_once(linalg.tile(8, 16, 4)) >> CLEAN)(product).unwrap()
    outer, inner, tiled = map(cleaned.labelled, ["outer", "inner", "tiled"])
    assert (tiled.name, tiled.parent, inner.parent.parent) == ("linalg.matmul", inner, outer)
    assert cleaned == outer and at("tiled", linalg.tile(2))(cleaned)


def test_the_first_folder_on_the_path_wins_and_then_the_best_version(tmp_path, monkeypatch):
    for name in "a/mlir-opt", "a/mlir-opt-19", "b/mlir-opt", "b/mlir-opt-22":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch(0o755)
    monkeypatch.delenv("MLIR_OPT", raising=False)
    for first, second, expected in ("a", "b", "mlir-opt"), ("b", "a", "mlir-opt-22"):
        monkeypatch.setenv("PATH", f"{tmp_path / first}:{tmp_path / second}")
        assert find_tool("mlir-opt", "") == str(tmp_path / first / expected)

"""Transform ops and scripts as strategies, against `mlir-opt --transform-interpreter`."""

import pickle

import pytest
from stratagem.cli import main
from stratagem.dialects import transform
from stratagem.ir import Listener, ParseError, parse, to_text
from stratagem.strategies import at, identity

import oracle
from effort import PROFILE

PAYLOAD = """!t = tensor<8x8xf32>
func.func @f(%a: !t, %b: !t, %c: !t) -> (!t, !t) {
  %other = linalg.matmul ins(%b, %a : !t, !t) outs(%c : !t) -> !t
  %zero = arith.constant 0.0 : f32
  %filled = linalg.fill ins(%zero : f32) outs(%c : !t) -> !t
  %product = linalg.matmul ins(%a, %b : !t, !t) outs(%filled : !t) -> !t
  return %other, %product : !t, !t
}
"""


def script(ops):
    return f"""!op = !transform.any_op
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !op {{transform.readonly}}) {{
    %all = transform.structured.match ops{{["linalg.matmul"]}} in %root : (!op) -> !op
    {ops}
    transform.yield
  }}
}}"""


SCHEDULE = script("""%first, %second = transform.split_handle %all : (!op) -> (!op, !op)
    %tiled, %loop = transform.structured.tile_using_for %second tile_sizes [4] : (!op) -> (!op, !op)
    transform.structured.vectorize %tiled : !op""")


class Rewrites(Listener, list):
    def on_rewrite(self, rewrite):
        self.append(rewrite)


@pytest.fixture
def product():
    oracle.tool("mlir-opt")
    return [op for op in parse(PAYLOAD, "in.mlir").walk() if op.name == "linalg.matmul"][1]


def function(text):
    return oracle.judged(to_text(next(parse(text).children())))


def upstream(script):
    return function(oracle.mlir_opt(PAYLOAD + script, "--transform-interpreter"))


def test_single_ops_do_what_the_script_does(product):
    tile = transform.apply("structured.tile_using_for", ["tiled", "loop"], tile_sizes=[4])
    result = (tile >> at("tiled", transform.apply("structured.vectorize")))(product).unwrap()
    assert function(to_text(result.root)) == upstream(SCHEDULE)
    assert result.labelled("loop").name == "scf.for"
    assert result.labelled("tiled").name == "vector.transfer_write"
    assert pickle.loads(pickle.dumps(tile)) == tile


@pytest.mark.parametrize(
    ("name", "keywords", "syntax", "results"),
    [
        ("tile_using_for", {"tile_sizes": [4, 0, [2]]}, "tile_sizes [4, 0, [2]]", 3),
        (
            "fuse",
            {"tile_sizes": [4, 2], "interchange": [1, 0]},
            "tile_sizes [4, 2] interchange [1, 0]",
            3,
        ),
        ("tile_reduction_using_for", {"tile_sizes": [0, 0, 2]}, "by tile_sizes = [0, 0, 2]", 4),
        ("pack", {"packed_sizes": [2, 2, 4]}, "packed_sizes = [2, 2, 4]", 1),
        (
            "tile_using_forall",
            {"num_threads": [2], "mapping": ["#gpu.block<x>"]},
            "num_threads [2] (mapping = [#gpu.block<x>])",
            2,
        ),
        (
            "pad",
            {"padding_values": [1, 2.0, "3.0 : f32"], "pad_to_multiple_of": [3, 3, 3]},
            "pad_to_multiple_of [3, 3, 3] {padding_values = [1.0 : f32, 2.0 : f32, 3.0 : f32], "
            "padding_dimensions = [0, 1, 2]}",
            3,
        ),
    ],
)
def test_keywords_follow_the_syntax_and_results_may_be_left_out(
    product, name, keywords, syntax, results
):
    keywords = keywords | ({"padding_dimensions": [0, 1, 2]} if name == "pad" else {})
    types = ", ".join(["!op"] * results)
    ops = f"""%h:2 = transform.split_handle %all : (!op) -> (!op, !op)
    %r:{results} = transform.structured.{name} %h#1 {syntax} : (!op) -> ({types})"""
    result = transform.apply(f"structured.{name}", **keywords)(product).unwrap()
    assert function(to_text(result.root)) == upstream(script(ops))


def test_handles_get_the_types_that_an_op_needs(product):
    schedule = (
        transform.apply("structured.pack", ["packed"], packed_sizes=[2, 2, 2])
        >> at("packed", transform.apply("get_operand", ["pack"], raw_position_list=[0]))
        >> at("pack", transform.apply("structured.lower_pack", [None, None, "last"]))
        >> at("packed", transform.apply("structured.tile_using_for", [None, "i"], tile_sizes=[3]))
        >> at("i", transform.apply("loop.peel", ["main"]))
    )
    result = schedule(product).unwrap()
    assert [result.labelled(each).name for each in ("last", "main")] == [
        "linalg.transpose",
        "scf.for",
    ]
    reason = transform.apply("num_associations")(product).reason
    assert "results={" in reason and "<string>" not in reason
    assert transform.apply("num_associations", {"n": "!transform.param<i64>"})(product)


def test_a_script_may_be_a_plain_sequence_and_use_libraries(product):
    library = script("transform.structured.generalize %all : (!op) -> !op")
    old = """!op = !transform.any_op
    transform.named_sequence private @step(%root: !op {transform.readonly})
    transform.sequence failures(propagate) {
    ^bb0(%root: !op):
      transform.include @step failures(propagate) (%root) : (!op) -> ()
    }"""
    run = transform.load(old, libraries=[library.replace("__transform_main", "step")])
    assert function(to_text(run(product.root).unwrap())) == upstream(library)
    with pytest.raises(ValueError, match=r"write failures\(propagate\)"):
        transform.load(old.replace("propagate", "suppress"))


@pytest.mark.parametrize("offset", [0, 1])
@pytest.mark.parametrize(
    "ops",
    [
        """%p = transform.param.constant 1 -> !transform.any_param
    // expected-remark @+LINE {{here}}
    transform.debug.emit_param_as_remark %p, "here" : !transform.any_param""",
        """// expected-error @+LINE {{expected to contain 3 payloads}}
    %h:3 = transform.split_handle %all : (!op) -> (!op, !op, !op)""",
    ],
    ids=["remark", "error"],
)
def test_the_command_verifies_the_diagnostics_of_a_script(ops, offset, tmp_path):
    text = PAYLOAD + script(ops.replace("LINE", str(1 + offset)))
    (path := tmp_path / "in.mlir").write_text(text)
    flags = "--transform-interpreter", "--verify-diagnostics"
    assert oracle.run_mlir_opt(text, *flags).returncode == offset
    assert main(["opt", str(path), *flags]) == offset


def test_operands_are_labels_and_regions_are_names(product):
    schedule = (
        transform.apply("get_producer_of_operand", ["fill"], operand_number=2)
        >> transform.apply("structured.tile_using_forall", [None, "loop"], tile_sizes=[4, 4])
        >> at(
            "fill",
            transform.apply("structured.fuse_into_containing_op", ["fused"], containing_op="loop"),
        )
        >> transform.apply("get_parent_op", ["f"], isolated_from_above=True)
        >> at("f", transform.apply("apply_patterns", patterns=["canonicalization"]))
    )
    result = schedule(product).unwrap()
    assert result.labelled("fused").parent == result.labelled("loop")
    assert "stratagem" not in to_text(result.root, locations=True)


def test_a_result_that_is_not_one_op_has_no_label(product):
    found = transform.apply("structured.match", ["all"], ops=["linalg.matmul"])(product.root)
    assert found == product.root and "has 2 ops" in found.labelled("all").reason


def test_an_op_that_does_not_apply_fails(product):
    failure = transform.apply("structured.vectorize")(product.parent)
    assert "in.mlir:2:1" in failure.reason and "error" in failure.reason


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("structured.vectorise", {}, "did you mean 'transform.structured.vectorize'"),
        ("structured.vectorize", {"vector_size": [4]}, "did you mean 'vector_sizes'"),
        ("structured.vectorize", {"results": ["a"]}, "has 0 results"),
        ("structured.generalize", {"results": "a"}, "a list of labels"),
        ("apply_patterns", {"patterns": ["canonicalisation"]}, "did you mean"),
        ("structured.pack", {"packed_sizes": ["a"]}, "a list of integers"),
        ("structured.tile_using_for", {"tile_sizes": [4], "results": [*"abc"]}, "has 2 results"),
        ("structured.hoist_pad", {}, "needs its property 'num_loops'"),
    ],
)
def test_wrong_arguments_raise_at_once(name, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        transform.apply(name, **arguments)


def test_a_listener_hears_each_line_that_changes_the_program(product, tmp_path, monkeypatch):
    (folder := tmp_path / "a b, c").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    (path := folder / "schedule.mlir").write_text(SCHEDULE)
    quiet = transform.load(path)(product.root).unwrap()
    traced = transform.load(path)(product.root, listeners=[heard := Rewrites()]).unwrap()
    assert function(to_text(quiet)) == function(to_text(traced)) == upstream(SCHEDULE)
    assert [each.rule for each in heard] == [
        "transform.structured.tile_using_for at schedule.mlir:6",
        "transform.structured.vectorize at schedule.mlir:7",
    ]
    assert to_text(heard[0].after.root).count("linalg.matmul") == 2
    other = product.previous.previous.previous
    assert other.track(traced).location == other.track(quiet).location == other.location


def test_a_script_gets_the_place_where_it_runs(product):
    generalize = transform.load(script("transform.structured.generalize %all : (!op) -> !op"))
    result = generalize(product).unwrap()
    assert result.name == "linalg.generic" and to_text(result.root).count("linalg.matmul") == 1


def test_a_script_that_fails_names_its_line_and_is_not_heard(product):
    ops = """transform.structured.vectorize %all : !op
    transform.structured.generalize %root : (!op) -> !op"""
    text = script(ops).replace(" {transform.readonly}", "")
    failure = transform.load(text)(product.root, listeners=[heard := Rewrites()])
    assert "<script>:6:5: error" in failure.reason and heard == []
    assert (transform.load(text) | identity)(product.root) == product.root


def test_a_bad_script_raises_at_once():
    with pytest.raises(ParseError, match="<script>:5"):
        transform.load(script("transform.nothing"))
    with pytest.raises(ValueError, match=r"no transform\.named_sequence @start"):
        transform.load(SCHEDULE, entry="start")
    with pytest.raises(ValueError, match="pass Path"):
        transform.load("schedule.mlir")


def test_the_command_runs_the_script_in_its_input(product, tmp_path, capsys):
    printing = SCHEDULE.replace("transform.yield", "transform.print %first : !op\ntransform.yield")
    (path := tmp_path / "in.mlir").write_text(PAYLOAD + printing)
    assert main(["opt", str(path), "--transform-interpreter", "--trace"]) == 0
    output = capsys.readouterr()
    assert function(output.out) == upstream(SCHEDULE)
    assert "vectorize at in.mlir:15" in output.err and "IR printer" in output.err
    path.write_text(PAYLOAD)
    assert main(["opt", str(path), "--transform-interpreter"]) == 1
    assert "there is no transform.named_sequence" in capsys.readouterr().err


def test_upstream_scripts_give_the_same_program(tmp_path):
    files = [oracle.corpus_chunks(*each.values) for each in oracle.corpus("upstream")]
    texts = [text for chunks in files for text in chunks if "__transform_main" in text]
    # Leave out upstream's test ops, and a script that rewrites itself while it runs.
    texts = [t for t in texts if "transform.test" not in t and "structured.replace" not in t]
    compared, output = 0, tmp_path / "output.mlir"
    for text in texts[:: 12 if PROFILE == "quick" else 1]:
        refused = oracle.run_mlir_opt(text, "--transform-interpreter", "-o", output).returncode
        if not refused:
            module = parse(text)
            results = [transform.interpret()(module, listeners=each) for each in ([], [Rewrites()])]
            printed = [to_text(result.unwrap()) for result in results]
            assert len({oracle.mlir_opt(each) for each in {output.read_text(), *printed}}) == 1, (
                text
            )
            compared += 1
    assert compared > 15


def test_a_script_in_the_program_runs_on_the_tagged_op(product):
    tagged = PAYLOAD.replace("@f", "@g").replace(
        ") {", ') attributes {transform.target_tag = "g"} {'
    )
    text = PAYLOAD + tagged.partition("\n")[2] + SCHEDULE
    result = to_text(transform.interpret(root_tag="g")(parse(text)).unwrap())
    expected = oracle.mlir_opt(text, "--transform-interpreter=debug-payload-root-tag=g")
    assert oracle.mlir_opt(result) == expected and expected.count("scf.for") == 1
    assert "0 ops have the" in transform.interpret(root_tag="h")(parse(text)).reason

"""`symbol_dce`, with mlir-opt as the judge."""

import random

import pytest
from stratagem.cli import main
from stratagem.drivers import pipeline, symbol_dce
from stratagem.ir import parse, to_text
from stratagem.listeners import Trace

from oracle import mlir_opt

FORMS = ["{}", "[1, {{key = {}}}]", "tensor<1xf32, {}>", '"{}"']


def random_table(rng, depth):
    """The ops of a table, and the references that resolve in it."""
    names, members = [], []
    for name in rng.sample("abcdef", rng.randrange(1, 6)):
        text, inner = random_table(rng, depth - 1) if depth and rng.random() < 0.4 else (None, [])
        members.append((name, text, rng.choice(["private", "private", "nested", "public"])))
        names += [f"@{name}", *(f"@{name}::{each}" for each in inner)]

    def use():
        return f'"my.use"() {{x = {rng.choice(FORMS).format(rng.choice(names))}}} : () -> ()'

    ops = [use()] * (rng.random() < 0.3)
    for name, text, visibility in members:
        if text:
            ops.append(f'module @{name} attributes {{sym_visibility = "{visibility}"}} {{{text}}}')
        else:
            body = rng.choice(["", use(), f'"my.two"() ({{{use()}}}, {{{use()}}}) : () -> ()'])
            ops.append(f"func.func {visibility} @{name}() {{ {body} return }}")
    return "\n".join(ops), names


EXTRA = """
memref.global "private" @unused : memref<1xf32>
memref.global "private" @read : memref<1xf32>
"my.symbol"() {sym_name = "unknown", sym_visibility = "private"} : () -> ()
module attributes {sym_visibility = "private"} { func.func nested @in_unnamed() }
func.func @main() {
  %0 = memref.get_global @read : memref<1xf32>
  builtin.module { func.func private @in_function() }
  return
}"""


@pytest.mark.parametrize("passes", ["symbol-dce", "builtin.module(symbol-dce)"])
def test_it_agrees_with_mlir_opt(passes):
    texts = [f"module {{{random_table(random.Random(seed), 2)[0]}}}" for seed in range(50)]
    texts.append(EXTRA)
    run = pipeline(f"builtin.module({passes})")
    ours = [to_text(run(parse(text)).unwrap()) for text in texts]
    theirs = mlir_opt("\n// -----\n".join(texts), "--split-input-file", f"--pass-pipeline={run}")
    assert mlir_opt("\n// -----\n".join(ours), "--split-input-file") == theirs
    assert sum(to_text(parse(text)) != result for text, result in zip(texts, ours)) > 12


@pytest.mark.parametrize(
    "user",
    [
        '"my.op"() <{x = @f}> : () -> ()',
        '"my.op"() {x = #my.hook<kind::@f>} : () -> ()',
        '"my.op"() : () -> !my.closure<@f>',
        '"my.loop"() ({ func.call @f() : () -> () }) : () -> ()',
        '"my.loop"() ({ "my.op"() {sym_name = "f", x = @f} : () -> () }) : () -> ()',
        "module attributes {my.entry = @f} {}",
    ],
)
def test_it_follows_references_that_mlir_cannot_see(user):
    result = symbol_dce(parse(f"func.func private @f() func.func private @dead() {user}"))
    assert [op.sym_name for op in result.children() if op.name == "func.func"] == ["f"]


def test_it_needs_a_table_and_reports_its_edits():
    module, trace = parse("func.func private @f()"), Trace()
    assert "not a symbol table" in symbol_dce(next(module.children())).explain()
    done = symbol_dce(module, listeners=[trace])
    assert [event.rule for event in trace.events] == ["symbol_dce"]
    assert symbol_dce(done) == done


@pytest.mark.parametrize("flag", ["--symbol-dce", "--strategy=symbol_dce"])
def test_the_command(flag, tmp_path):
    (source := tmp_path / "in.mlir").write_text(EXTRA)
    assert main(["opt", flag, str(source), "-o", str(source)]) == 0
    assert "@read" in source.read_text() and "@unused" not in source.read_text()

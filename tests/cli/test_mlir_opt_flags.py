"""Command lines and `expected-error-re` comments that were written for mlir-opt."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from stratagem.cli import main
from stratagem.drivers.mlir.pipelines import registry

import oracle

MLIR_OPT = shutil.which("mlir-opt-22")
PROGRAM = """#map = affine_map<(d0) -> (d0 + 1)>
func.func @f(%arg0: i32) -> (i32, i32) attributes {m = #map} {
  %0 = arith.muli %arg0, %arg0 : i32
  %1 = arith.muli %arg0, %arg0 : i32
  return %0, %1 : i32, i32
}
// -----
func.func private @g()
// next
func.func private @h()
"""
PASSES = """
from __future__ import annotations
from stratagem.drivers import register_pass
from stratagem.strategies import strategy

@register_pass(on="func.func")
def my_mark(key: str = "seen", sizes: tuple[int, ...] = (), twice: bool = False) -> NotImported:
    return strategy(lambda op: op.set_attributes({key: sum(sizes) * (1 + twice)}))

register_pass("outline")(my_mark.function)
"""


@pytest.fixture
def opt(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_registered", dict(registry._registered))
    Path("passes.py").write_text(PASSES)

    def run(line, *more, text=PROGRAM):
        Path("in.mlir").write_text(text)
        try:
            status = main(["opt", *line.split(), *more, "in.mlir"])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def mlir_opt(line):
    return subprocess.run([MLIR_OPT, *line.split(), "in.mlir"], capture_output=True, text=True)


@pytest.mark.skipif(not MLIR_OPT, reason="needs mlir-opt")
@pytest.mark.parametrize(
    "line",
    [
        "-cse",
        "-canonicalize=test-convergence -cse= -allow-unregistered-dialect",
        "-pass-pipeline=builtin.module(func.func(cse)) -mlir-disable-threading",
        "-pass-pipeline builtin.module(cse) -verify-each=0 --o -",
        "-mlir-print-local-scope",
        "-mlir-print-local-scope=True -mlir-print-local-scope=false",
        "-split-input-file -verify-diagnostics -verify-roundtrip",
        "-split-input-file=next -output-split-marker=//x -verify-diagnostics=all",
        "-mlir-print-op-on-diagnostic=false -mlir-print-assume-verified",
    ],
)
def test_the_output_is_that_of_mlir_opt(opt, line):
    status, ours, errors = opt(line)
    assert (status, errors) == (0, "")
    assert ours.split() == mlir_opt(line).stdout.split()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-emit-bytecode", "unrecognized argument -emit-bytecode"),
        ("--no-implicit-module", "only mlir-opt has"),
        ("-mlir-elide-elementsattrs-if-larger 8", "-mlir-elide-elementsattrs-if-larger"),
        ("-one-shot-bufferize=dialect-filter=a.b", "argument -one-shot-bufferize"),
        ("--canonicalise", "did you mean 'canonicalize'"),
        ("-verify-each=yes", "takes true or false"),
        ("-allow-unregistered-dialect=0", "cannot be turned off"),
        ("-verify-diagnostics=some", "invalid choice"),
        ("-canonicalize=region-simplify=aggressive", "region-simplify"),
        ("--load=passes.py --my-mark=size=1", "did you mean 'sizes'"),
        ("--load=passes.py -outline", "write --outline for the pass"),
    ],
)
def test_what_is_not_honoured_is_refused(opt, line, message):
    status, output, errors = opt(line)
    assert (status, output) == (2, "")
    assert message in errors
    assert not list(Path().glob("*line")) + list(Path().glob("*bufferize*"))


@pytest.mark.parametrize("flag", ["--canonicalise", "--nothing=3", "-x"])
def test_an_unknown_flag_exits_as_in_argparse(flag):
    with pytest.raises(SystemExit, match="2"):
        main(["opt", flag])


@pytest.mark.parametrize("name", ["out", "my-out", "a-b-c", "a-b-c.mlir"])
@pytest.mark.parametrize("line", ["-o{}", "-o={}", "-o {}", "-o {} --"])
def test_the_forms_of_the_output_flag(opt, line, name):
    assert opt(line.format(name)) == (0, "", "")
    assert "arith.muli" in Path(name).read_text()


def test_no_pass_of_mlir_opt_is_taken_for_an_output_file(opt):
    passes = oracle.mlir_opt("", "--list-passes")
    flags = re.findall(r"^  -(-o[\w-]+)", passes, re.M)
    assert flags and {flag: opt(flag)[0] for flag in flags} == dict.fromkeys(flags, 2)


def test_a_loaded_pass_is_a_flag_and_keeps_its_place_among_the_steps(opt):
    flags = "--my-mark=key=a sizes=1,2 twice", "-cse", "-my-mark", "-load", "passes.py"
    status, output, dumps = opt("-mlir-print-ir-after-all", *flags)
    assert status == 0
    assert "a = 6" in output and "seen = 0" in output
    assert re.findall(r"After (\S+)", dumps) == [*["my-mark"] * 3, "CSE", *["my-mark"] * 3]


def test_only_expected_allows_other_errors(opt):
    broken = "func.func @f() -> i32 { return }"
    assert opt("-verify-diagnostics", text=broken)[0] == 1
    assert opt("-verify-diagnostics=only-expected", text=broken)[0] == 0
    assert opt("-verify-diagnostics=only-expected", text="// expected-error {{x}}")[0] == 1


def test_a_printer_that_loses_something_fails_the_round_trip(opt, monkeypatch):
    monkeypatch.setattr("stratagem.cli.rewriting.to_text", lambda *_, **__: "module {}")
    status, _, errors = opt("-verify-roundtrip")
    assert status == 1 and "different after it is printed in custom form" in errors


@pytest.mark.parametrize(
    ("pattern", "status"),
    [
        ("has [[:digit:]]+ operands", 0),
        ("has [[:alpha:]]+ operands", 1),
        ("has[[:space:]][^[:upper:][:punct:]][[:blank:]]", 0),
        ("func[x[:punct:]]return", 0),
        ("has [[=0=]] [[.o.]]p[]a-f-]r", 0),
        ("[[:<:]]operands[[:>:]]", 0),
        ("[[:<:]]perands", 1),
        ("has [[0] oper[a\\]nds", 0),
        ("has [0&&1] \\operands", 0),
        ("has [[:number:]]*", 1),
        ("has [[:digit:]", 1),
    ],
)
def test_posix_regular_expressions(opt, recwarn, pattern, status):
    text = "func.func @f() -> i32 {\n  return // expected-error-re {{{{" + pattern + "}}}}\n}"
    assert opt("-verify-diagnostics", text=text)[0] == status
    assert not recwarn
    if MLIR_OPT:
        assert mlir_opt("-verify-diagnostics").returncode == status

"""`stratagem dialect`, run as a user runs it. Each dialect is loaded in a process of its own."""

import json
import os
import subprocess
import sys
from importlib import import_module

import pytest
from stratagem.ir.core.plugins import GENERATED_DIALECTS

from oracle import judged, mlir_include, mlir_opt, tool
from paths import ROOT

AUDIO = ROOT / "examples/audio.td"
PROGRAM = """\
func.func @f() {
  %in = "audio.record"() <{device = "left"}> : () -> !audio.stream<2 of f32>
  %unused = "audio.record"() <{device = "right"}> : () -> !audio.stream<2 of f32>
  %loud = audio.gain %in by 6.0 : <2 of f32>
  %dead = audio.gain %in by 3.0 : !audio.stream<2 of f32>
  %a = audio.filter %loud <low = 80> with kaiser : <2 of f32>
  %b = audio.filter %loud #audio.band<high = 20000, low = 80> with kaiser : <2 of f32>
  audio.play %a, %b : !audio.stream<2 of f32>, !audio.stream<2 of f32>
  return
}
"""


def python(*arguments, cwd, status=0, **options):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stderr
    return done


def stratagem(*arguments, **options):
    return python("-m", "stratagem.cli", *arguments, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds `audio.py`, and what the command said in `audio.log`."""
    mlir_include()
    path = tmp_path_factory.mktemp("audio")
    (path / "audio.log").write_text(stratagem("dialect", AUDIO, "-o", "audio.py", cwd=path).stderr)
    return path


def test_it_lists_the_ops_that_stay_generic(folder):
    summary, *listed = (folder / "audio.log").read_text().splitlines()
    assert summary.startswith("4 ops, and 2 types and attributes")
    assert listed == ["  audio.record: its parser is C++"]


def test_formats_and_effects_are_as_declared(folder):
    output = stratagem("opt", "--load=audio.py", "--cse", input=PROGRAM, cwd=folder).stdout
    assert [line.strip() for line in output.splitlines()[2:-3]] == [
        '%in = "audio.record"() <{device = "left"}> : () -> !audio.stream<2 of f32>',
        '%unused = "audio.record"() <{device = "right"}> : () -> !audio.stream<2 of f32>',
        "%loud = audio.gain %in by 6.000000e+00 : !audio.stream<2 of f32>",
        "%a = audio.filter %loud <low = 80> with kaiser : !audio.stream<2 of f32>",
        "audio.play %a, %a : !audio.stream<2 of f32>, !audio.stream<2 of f32>",
    ]


def test_a_wrong_type_is_a_located_error(folder):
    text = "func.func @f(%x: f32) {\n  audio.play %x : f32\n  return\n}"
    error = stratagem("opt", "--load=audio.py", input=text, cwd=folder, status=1).stderr
    assert ":2:3: error:" in error and "audio.stream" in error


def test_ops_are_built_matched_and_read_and_take_parts_from_another_file(folder):
    (folder / "mine.py").write_text(f"""
import audio
from stratagem.drivers import canonicalize
from stratagem.ir import Op, parse, to_text
from stratagem.strategies import rule, topdown

class gain(audio.gain):
    @classmethod
    def fold(cls, op):
        return op.input if op.decibels == 0 else None

class record(audio.record, syntax="$device attr-dict `:` type($result)"):
    pass

@rule(audio.filter)
def widen(op):
    match op:
        case audio.filter(audio.gain(x, 6.0), audio.BandAttr(low), "kaiser"):
            assert x.type == audio.StreamType(2, "f32") and op.band.high == 20000
            return op.replace(audio.filter(audio.gain(x, 0.0), audio.BandAttr(low // 2, 9000)))

print(to_text((topdown(widen) >> canonicalize)(parse({PROGRAM!r})).root))
""")
    output = python("mine.py", cwd=folder).stdout
    assert '%in = audio.record "left" : !audio.stream<2 of f32>' in output
    assert "%a = audio.filter %in <low = 40, high = 9000> : !audio.stream<2 of f32>" in output


def test_the_module_is_typed(folder):
    pytest.importorskip("mypy")
    (folder / "typed.py").write_text(
        "import audio\nfrom stratagem.ir import Value\n"
        "def f(x: Value) -> None:\n  audio.gain(x, 1.0)\n  audio.gain(x, decibel=1.0)\n"
    )
    errors = python("-m", "mypy", "--strict", "typed.py", cwd=folder, status=1).stdout
    assert {line.split(": ")[0] for line in errors.splitlines() if "error:" in line} == {
        "typed.py:5"
    }


def test_json_needs_no_tool(folder, tmp_path):
    command = [tool("llvm-tblgen"), "--dump-json", "-I", mlir_include(), AUDIO, "-o", "audio.json"]
    subprocess.run(command, cwd=tmp_path, check=True)
    source = stratagem("dialect", "audio.json", cwd=tmp_path, env={"PATH": ""}).stdout
    assert source.replace("audio.json", "audio.td") == (folder / "audio.py").read_text()


TOSA = """\
func.func @f(%x: tensor<2x3xf32>, %i: tensor<2x3xi32>) -> (tensor<6xf32>, tensor<2x3xi32>) {
  %c = "tosa.const"() <{values = dense<1.5> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
  %0 = tosa.add %x, %c : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %2 = "tosa.maximum"(%1, %1) : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  %dead = tosa.reduce_sum %2 {axis = 1 : i32} : (tensor<3x2xf32>) -> tensor<3x1xf32>
  %s = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
  %3 = tosa.reshape %2, %s : (tensor<3x2xf32>, !tosa.shape<1>) -> tensor<6xf32>
  %4 = tosa.arithmetic_right_shift %i, %i {round = true}
      : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  return %3, %4 : tensor<6xf32>, tensor<2x3xi32>
}
"""


def test_tosa_works_from_its_declarations(tmp_path):
    declarations = mlir_include() / "mlir/Dialect/Tosa/IR/TosaOps.td"
    stratagem("dialect", declarations, "-o", "tosa.py", cwd=tmp_path)
    output = stratagem("opt", "--load=tosa.py", "--cse", input=TOSA, cwd=tmp_path).stdout
    assert "tosa.add %x, %c" in output and "reduce_sum" not in output
    assert judged(output) == judged(mlir_opt(TOSA, "--cse"))


def test_the_elements_of_a_dialects_own_type_are_not_guessed(tmp_path):
    stratagem("dialect", mlir_include() / "mlir/Dialect/GPU/IR/GPUOps.td", "-ogpu.py", cwd=tmp_path)
    text = """!m = !gpu.mma_matrix<16x16xf32, "AOp">
    func.func @f(%m: !m, %i: index) {
      %x = gpu.subgroup_mma_extract_thread_local %m[%i] : !m -> f32
      return
    }"""
    output = stratagem("opt", "--load=gpu.py", input=text, cwd=tmp_path).stdout
    assert judged(output) == judged(text)


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("absent.td", None, "cannot read 'absent.td': No such file"),
        ("bad.json", "{", "'bad.json' is not valid JSON"),
        ("other.json", "[1]", "is not the output of llvm-tblgen --dump-json"),
        ("none.json", json.dumps({"!instanceof": {}}), "declares no ops, types or attributes"),
        ("odd.json", json.dumps({"!instanceof": {"Op": ["A"]}, "A": {}}), "are not as MLIR's"),
        ("bad.td", "\ndef A : Nothing;", "bad.td:2:9: error:"),
        ("lost.td", 'include "elsewhere.td"', "add its folder with -I"),
    ],
)
def test_a_bad_file_is_refused_and_the_output_is_kept(name, text, message, tmp_path):
    if text is not None:
        (tmp_path / name).write_text(text)
        assert name.endswith(".json") or tool("llvm-tblgen")
    (tmp_path / "out.py").write_text("old")
    error = stratagem("dialect", name, "-o", "out.py", cwd=tmp_path, status=1).stderr
    assert message in error and "Traceback" not in error
    assert (tmp_path / "out.py").read_text() == "old"


def test_a_missing_tool_says_what_to_install(tmp_path):
    error = stratagem("dialect", AUDIO, cwd=tmp_path, status=1, env={"PATH": ""}).stderr
    assert "llvm-tblgen was not found: install it (Debian: llvm-22" in error


def test_a_tool_that_came_without_mlir_is_passed_over(folder, tmp_path):
    (other := tmp_path / "bin/llvm-tblgen").parent.mkdir()
    other.write_text("#!/bin/sh\nexit 1\n")
    other.chmod(0o755)
    path = os.pathsep.join([str(other.parent), os.environ["PATH"]])
    source = stratagem("dialect", AUDIO, cwd=tmp_path, env={"PATH": path}).stdout
    assert source == (folder / "audio.py").read_text()


def test_flags_that_are_stored_as_a_number_are_not_printed_as_one(tmp_path):
    mlir_include()
    (tmp_path / "bits.td").write_text("""
        include "mlir/IR/EnumAttr.td"
        include "mlir/IR/OpBase.td"
        def D : Dialect { let name = "bits"; }
        def F : I32BitEnumAttr<"F", "", [I32BitEnumAttrCaseBit<"a", 0>]>;
        class O<string name> : Op<D, name> { let arguments = (ins F:$flags); }
        def A : O<"shown"> { let assemblyFormat = "$flags attr-dict"; }
        def B : O<"hidden"> { let assemblyFormat = "attr-dict"; }
    """)
    listed = stratagem("dialect", "bits.td", cwd=tmp_path).stderr.splitlines()[1:]
    assert listed == ["  bits.shown: the flags 'flags' are parsed by C++"]


def test_text_in_a_declaration_stays_text(tmp_path):
    mlir_include()
    (tmp_path / "odd.td").write_text(r"""
        include "mlir/IR/OpBase.td"
        def D : Dialect { let name = "odd"; }
        def A : Op<D, "class"> {
          let arguments = (ins I32:$in, I32:$name, DefaultValuedStrAttr<StrAttr, "a'b">:$lambda);
        }
    """)
    stratagem(
        "dialect", "odd.td", "--notice", 'a\n"""\nraise SystemExit(3)', "-o", "odd.py", cwd=tmp_path
    )
    code = "import odd; print(*odd.class_.fields, odd.class_.fields['lambda_'].default)"
    assert python("-c", code, cwd=tmp_path).stdout == "in_ name_ lambda_ a'b\n"


@pytest.mark.parametrize("name", [name for name in GENERATED_DIALECTS if "hlo" not in name])
def test_the_built_in_modules_are_as_generated(name, monkeypatch):
    mlir_include()
    monkeypatch.syspath_prepend(ROOT / "tools")
    source = import_module("generate_dialects").module_source(name, ROOT / os.devnull)
    assert source == (ROOT / "dialects" / name / "generated.py").read_text("utf-8")

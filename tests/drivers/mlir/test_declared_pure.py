"""Unknown ops that are declared pure."""

import subprocess
import sys

import pytest
from stratagem.drivers import canonicalize, cse, dce, loop_invariant_code_motion
from stratagem.ir import parse, to_text, verify
from stratagem.ir.kit import declare_pure

from oracle import judged, mlir_opt

declare_pure("calm", "mixed.add", excluding="calm.random")


def function(body):
    return f"func.func @f(%x: i32, %m: memref<i32>, %n: index, %end: index) {{\n{body}\nreturn }}"


def test_they_are_treated_as_mlir_treats_its_own_pure_ops():
    text = function("""
      %dead = "OP"(%x, %x) : (i32, i32) -> i32
      scf.for %i = %n to %end step %n {
        %a = "OP"(%x, %x) : (i32, i32) -> i32
        %b = "OP"(%x, %x) : (i32, i32) -> i32
        %c = "OP"(%a, %b) : (i32, i32) -> i32
        %v = memref.load %m[] : memref<i32>
        %d = "OP"(%c, %v) : (i32, i32) -> i32
        memref.store %d, %m[] : memref<i32>
      }""")
    wanted = mlir_opt(text.replace("OP", "arith.xori"), "--cse", "--loop-invariant-code-motion")
    for name in "calm.add", "mixed.add":
        result = (cse >> loop_invariant_code_motion)(parse(text.replace("OP", name)))
        assert judged(to_text(result).replace(name, "arith.xori")) == judged(wanted)


def test_an_op_with_a_pure_region():
    op = """"calm.map"(%x) ({ ^b(%e: i32):
        %s = "calm.add"(%e, %x) : (i32, i32) -> i32
        "calm.yield"(%s) : (i32) -> () }) : (i32) -> i32"""
    use = '"mixed.use"(%a, %b) : (i32, i32) -> ()'
    before = f"%dead = {op} scf.for %i = %n to %end step %n {{ %a = {op} %b = {op} {use} }}"
    after = f"%a = {op} scf.for %i = %n to %end step %n {{ {use.replace('%b', '%a')} }}"
    result = (cse >> loop_invariant_code_motion)(parse(function(before)))
    assert judged(to_text(result)) == judged(function(after))


@pytest.mark.parametrize(
    "op",
    [
        '%r = "calm.random"() : () -> i32',
        '%r = "mixed.other"() : () -> i32',
        '"calm.mark"(%x) : (i32) -> ()',
        '%r = "calm.global"() {sym_name = "g"} : () -> i32',
        '%r = "calm.run"() ({ memref.store %x, %m[] : memref<i32> "calm.yield"() : () -> () })'
        " : () -> i32",
        '"calm.scope"() ({ %k = arith.constant 1 : i32 "calm.yield"(%k) : (i32) -> () })'
        " : () -> ()",
        '"calm.scope"() ({ %r = "calm.end"() : () -> i32 ^other: "calm.end"() : () -> () })'
        " : () -> ()",
        '"calm.graph"() ({ %p = "calm.add"(%q) : (i32) -> i32 %q = "calm.add"(%p) : (i32) -> i32'
        ' "calm.yield"(%q) : (i32) -> () }) : () -> ()',
        'scf.execute_region { %r = "calm.jump"()[^next] : () -> i32'
        ' ^next: "mixed.end"() : () -> () }',
    ],
)
def test_what_must_stay(op):
    store = "memref.store %x, %m[] : memref<i32>"
    module = parse(function(f"scf.for %i = %n to %end step %n {{ {op} {store} }}"))
    for run in dce, cse, loop_invariant_code_motion, canonicalize:
        verify(result := run(module))
        assert to_text(result) == to_text(module)


def test_a_terminator_is_not_merged():
    module = parse("""func.func @f() {
      %a = "calm.end"() : () -> i32
      "mixed.use"(%a) : (i32) -> ()
      %b = "calm.end"() : () -> i32
    }""")
    assert to_text(cse(module)) == to_text(module)
    assert "calm" not in to_text(dce(parse('%last = "calm.add"() : () -> i32')))


def test_bad_names():
    for names, excluding in (["memref"], []), (["my.*"], []), (["my"], ["other.op"]):
        with pytest.raises(ValueError, match=r"memref|my"):
            declare_pure(*names, excluding=excluding)
    with pytest.raises(TypeError, match="names of ops or dialects"):
        declare_pure(["my"])


def test_from_a_loaded_file(tmp_path):
    (path := tmp_path / "pure.py").write_text(
        "from stratagem.ir.kit import declare_pure\ndeclare_pure('my')"
    )
    command = [sys.executable, "-m", "stratagem.cli", "opt", "--dce", f"--load={path}"]
    text = function('%a = "my.op"() : () -> i32 %b = "your.op"() : () -> i32')
    shown = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    assert "your.op" in shown and "my.op" not in shown

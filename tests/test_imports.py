"""A run imports only what it needs, and cannot tell what was imported before it."""

import gc
import os
import subprocess
import sys
from importlib import metadata

import lazy_loader
import pytest
from stratagem.cli import main
from stratagem.dialects import arith
from stratagem.ir import kit
from stratagem.ir.core.exports import attach_stub
from stratagem.ir.core.plugins import BUILT_IN

from paths import FOLDERS, ROOT

LOOP = """
func.func @f(%n: index, %x: i32) -> i32 {
  %one = arith.constant 1 : index
  %sum = scf.for %i = %one to %n step %one iter_args(%a = %x) -> i32 {
    %b = arith.addi %a, %x : i32
    scf.yield %b : i32
  }
  return %sum : i32
}
"""


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def imported_by(code, *arguments, **options):
    """Less what Python itself, and the packages that we stand on, import."""
    before = "import sys, argparse, attrs; before = {*sys.modules}"
    after = "print(*{*sys.modules} - before)"
    return python(f"{before}\n{code}\n{after}", *arguments, **options).split()


def among(modules, names):
    """Those of `modules` that are, or are in, one of the `names`."""
    prefixes = tuple(f"{root}{name}." for name in names.split() for root in ("", "stratagem."))
    return sorted(module for module in modules if f"{module}.".startswith(prefixes))


@pytest.mark.parametrize("steps", [[], ["--canonicalize", "--cse"]], ids=["plain", "optimising"])
def test_the_command_imports_only_what_it_needs(steps):
    code = "from stratagem.cli.__main__ import run; assert run() == 0"
    modules = imported_by(code, "opt", "-o", os.devnull, *steps, input=LOOP)
    assert among(modules, "dialects.scf.ops.loops")
    needless = """
        backends laws rise ir.dot ir.mlir.kit.axes cli.diagnostics cli.progress
        listeners.blame listeners.diff listeners.report listeners.statistics listeners.trace
        drivers.mlir.conversion drivers.searching drivers.mlir.specialize.driver
        dialects.facts dialects.math dialects.memref dialects.pdl dialects.tensor
        dialects.func.transforms dialects.scf.transforms
        ir.tree.cursor ir.tree.shapes ir.mlir.attributes.affine ir.core.explanation
        fractions difflib importlib.metadata numpy pathlib pyrsistent rich shutil tempfile
    """
    assert among(modules, needless) == []
    assert len(among(modules, "stratagem")) <= (226 if steps else 205)


ARITH = "func.func @f() -> f32 { %0 = arith.constant 0.1 : f32 return %0 : f32 }"


def test_reading_and_printing_load_no_rules():
    code = f"from stratagem.ir import parse, to_text; assert '1.0' in to_text(parse({ARITH!r}))"
    modules = imported_by(code)
    assert among(modules, "dialects.arith.ops")
    assert among(modules, "strategies drivers dialects.arith.rules ir.tree fractions") == []


RULES_OF_ARITH = """
from stratagem.dialects import arith
print([rule.name for rule in arith.addi.simplifications], sorted(arith.simplify.heads))
"""


def test_rules_that_load_late_are_the_same_whatever_came_first():
    alone = python(RULES_OF_ARITH)
    derived = """
from stratagem.dialects import arith, math
class mine(arith.IntegerBinary, name="my.op"): pass
"""
    assert "add" in alone and python(derived + RULES_OF_ARITH) == alone
    added = """
from stratagem.dialects import arith
from stratagem.drivers import simplifies
@simplifies(arith.addi)
def mine(op): pass
"""
    assert python(added + RULES_OF_ARITH) == alone.replace("]", ", 'mine']", 1)


@pytest.mark.parametrize(
    "change",
    ["arith.addi.simplifications = ()", "class mine(kit.OpDef, name='arith.addi'): pass"],
    ids=["assigned", "redefined"],
)
def test_a_change_to_an_op_does_not_depend_on_whether_its_rules_had_loaded(change):
    start = "from stratagem.dialects import arith\nfrom stratagem.ir import kit\n"
    loaded = python(f"{start}arith.simplify\n{change}{RULES_OF_ARITH}")
    assert python(f"{start}{change}{RULES_OF_ARITH}") == loaded


def test_rules_are_inherited_from_a_mixin_and_read_from_a_draft():
    class Rules:
        simplifications = arith.addi.simplifications[:1]

    class mixed(Rules, kit.OpDef, name="imports.mixed"):
        pass

    assert mixed.simplifications == Rules.simplifications != ()
    one = arith.constant(1)
    assert arith.addi(one, one).simplifications == arith.addi.simplifications


def test_a_thread_waits_for_the_rules_that_another_is_loading():
    code = """
import sys
from concurrent.futures import ThreadPoolExecutor
from stratagem.dialects import arith
def pause(event, arguments):  # when addi has only some of its rules
    if event == "exec" and arguments[0].co_filename.endswith("reassociation.py"):
        global other
        other = pool.submit(lambda: arith.addi.simplifications)
        pool.submit(int).result()
sys.addaudithook(pause)
with ThreadPoolExecutor(2) as pool:
    print(arith.addi.simplifications == other.result())
"""
    assert python(code) == "True\n"


def test_a_thread_waits_for_the_dialect_that_another_is_loading():
    code = """
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from stratagem.ir.mlir.store.registry import definition
def rules():
    return definition("arith.addf").simplifications
def pause(event, arguments):  # when the op is registered, but has no rules
    if event == "exec" and arguments[0].co_filename.endswith("folds/integers.py"):
        global other
        wait([other := pool.submit(rules)], timeout=0.1)
sys.addaudithook(pause)
with ThreadPoolExecutor(1) as pool:
    print(rules() == other.result() != ())
"""
    assert python(code) == "True\n"


def test_stubs_are_read_as_lazy_loader_reads_them(monkeypatch):
    monkeypatch.setattr(lazy_loader, "attach", lambda name, modules, names: ({*modules}, names))
    stubs = [stub for folder in FOLDERS for stub in folder.rglob("__init__.pyi")]
    assert ROOT / "ir/__init__.pyi" in stubs
    for path in (str(stub.with_suffix(".py")) for stub in stubs):
        assert attach_stub("package", path) == lazy_loader.attach_stub("package", path)


@pytest.mark.parametrize("driver", ["normalize", "greedy", "one_shot"])
def test_rewriting_a_tree_loads_nothing_of_mlir(driver):
    code = f"""
import ast
from stratagem.drivers import greedy, one_shot
from stratagem.strategies import *
result = {driver}(rule(ast.UnaryOp)(lambda e: e.operand))(ast.parse("+x"))
assert ast.unparse(result.root) == "x"
"""
    modules = imported_by(code)
    assert among(modules, "ir.tree")
    assert among(modules, "ir.mlir drivers.mlir dialects listeners") == []


@pytest.mark.parametrize(
    "code",
    [
        "import stratagem.drivers.greedy; assert callable(drivers.greedy)",
        "assert {*drivers.__all__} <= {*dir(drivers)}",
        "from stratagem.drivers import *; assert search is drivers.search",
        "assert not hasattr(drivers, 'gredy')",
        "import pickle; assert pickle.loads(pickle.dumps(drivers.cse)) == drivers.cse",
    ],
)
def test_deferred_names_are_like_any_others(code):
    assert python(f"from stratagem import drivers\n{code}\nprint('done')") == "done\n"


@pytest.mark.parametrize("group", BUILT_IN)
def test_the_built_in_entry_points_are_those_that_are_installed(group):
    ours = metadata.distribution("stratagem").entry_points.select(group=group)
    assert {entry.name: entry.value for entry in ours} == BUILT_IN[group]


def test_main_leaves_the_collector_as_it_was(tmp_path):
    (tmp_path / "in.mlir").write_text(LOOP)
    before, frozen = (gc.isenabled(), gc.get_threshold()), gc.get_freeze_count()
    assert main(["opt", str(tmp_path / "in.mlir"), "--cse", "-o", os.devnull]) == 0
    assert (gc.isenabled(), gc.get_threshold()) == before
    # conftest.py has frozen objects, and the count falls whenever one of those is freed.
    assert frozen / 2 <= gc.get_freeze_count() <= frozen


def test_its_own_process_does_not_collect_while_it_imports():
    code = """
import gc, sys
gc.callbacks.append(lambda *_: "attrs" in sys.modules and print("collecting"))
from stratagem.cli.__main__ import run
print(run())
"""
    assert python(code, "opt", "-o", os.devnull, input=LOOP).startswith("0\n")


def test_a_file_that_a_loaded_module_leaves_open_is_flushed(tmp_path):
    (tmp_path / "mine.py").write_text("class Log:\n  file = open('log', 'w')\nLog.file.write('hi')")
    code = "from stratagem.cli.__main__ import run; run()"
    python(code, "opt", "--load=mine.py", input=LOOP, cwd=tmp_path)
    assert (tmp_path / "log").read_text() == "hi"

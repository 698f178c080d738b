"""A run imports only what it needs, and cannot tell what was imported before it."""

import compileall
import gc
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from stratagem.cli import main
from stratagem.ir.plugins import entry_points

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
    before = "import sys, argparse, attrs, pyrsistent; before = {*sys.modules}"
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
    assert among(modules, "dialects.scf.loops")
    needless = """
        backends laws rise ir.graphs cli.expectations cli.progress
        listeners.blame listeners.lines listeners.report listeners.statistics listeners.trace
        drivers.conversion drivers.searching drivers.specialising.driver
        dialects.facts dialects.math dialects.memref dialects.pdl dialects.tensor
        dialects.func.inlining dialects.scf.lowering dialects.scf.transforms
        difflib importlib.metadata json pathlib rich shutil tempfile
    """
    assert among(modules, needless) == []
    assert len(among(modules, "stratagem")) <= 220


def test_rewriting_a_tree_needs_nothing_of_mlir_text():
    code = """
import ast
from stratagem.strategies import *
assert normalize(rule(ast.UnaryOp)(lambda e: e.operand))(ast.parse("+x"))
"""
    modules = imported_by(code)
    assert among(modules, "strategies.normal_forms")
    assert among(modules, "ir.text ir.kit ir.verification dialects drivers listeners") == []


@pytest.mark.parametrize(
    "code",
    [
        "import stratagem.drivers.greedy; assert callable(drivers.greedy)",
        "assert {*drivers.__all__} <= {*dir(drivers)}",
        "assert callable(vars(drivers)['one_shot'])",
        "from stratagem.drivers import *; assert search is drivers.search",
        "assert not hasattr(drivers, 'gredy')",
        "import pickle; assert pickle.loads(pickle.dumps(drivers.cse)) == drivers.cse",
    ],
)
def test_deferred_names_are_like_any_others(code):
    assert python(f"from stratagem import drivers\n{code}\nprint('done')") == "done\n"


def test_a_package_defers_only_if_it_has_its_source(tmp_path):
    (package := tmp_path / "shop").mkdir()
    (package / "tools.py").write_text("print('imported')\nsaw = 'sharp'")
    (package / "__init__.py").write_text(
        "from stratagem.ir.exports import deferred\n"
        "if not deferred(__name__):\n"
        "    from .tools import saw as blade\n"
    )
    code = "import shop; print('open'); print(shop.blade)"
    assert python(code, cwd=tmp_path).split() == ["open", "imported", "sharp"]
    compileall.compile_dir(package, legacy=True, quiet=1)
    (package / "__init__.py").unlink()
    assert python(code, cwd=tmp_path).split() == ["imported", "open", "sharp"]


def offer(folder, record, lines):
    (folder / record).mkdir(parents=True)
    (folder / record / "entry_points.txt").write_text(lines)
    (folder / record / "METADATA").write_text(f"Name: {record.split('-')[0].split('.egg')[0]}\n")


@pytest.mark.parametrize("zipped", [False, True])
def test_entry_points_are_those_that_the_standard_library_finds(tmp_path, monkeypatch, zipped):
    near, far = tmp_path / "near", tmp_path / "far"
    lines = "[toys.x]\nno = os\n\n[toys]\n# no = os\n a=os.path : join [extra]\r\nb=os\n[z]\nno=os"
    offer(near, "My.Toys-2.0.dist-info", lines)
    offer(far, "my_toys-1.0.dist-info", "[toys]\nhidden = os\n")
    offer(far, "old.egg-info", "[toys]\nc = os:path.split\n")
    (far / "bare-1.0.egg-info").write_text("Name: bare\n")
    if zipped:
        far = Path(shutil.make_archive(str(far), "zip", far))
    monkeypatch.setattr(sys, "path", [str(near), str(tmp_path / "gone"), str(far), *sys.path])
    found = {name: entry.load() for name, entry in entry_points("toys").items()}
    assert found == {"a": os.path.join, "b": os, "c": os.path.split}
    assert found == {entry.name: entry.load() for entry in metadata.entry_points(group="toys")}


def test_main_leaves_the_collector_as_it_was(tmp_path):
    (tmp_path / "in.mlir").write_text(LOOP)
    before = gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()
    assert main(["opt", str(tmp_path / "in.mlir"), "--cse", "-o", os.devnull]) == 0
    assert (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()) == before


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

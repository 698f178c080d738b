"""Programs written against the release run unchanged. They are taken from its commit."""

import json
import runpy
import subprocess
from importlib import import_module

import pytest

from exports import listed_names
from manual import blocks, check_command, check_snippets, commands, run, run_snippets
from oracle import absent, program
from paths import ROOT

COMMIT = "8a64aa6870f4b2c4ef8fe9dc8cc5c72e945b5a12"
FILES = "README.md docs examples tests/public_names.txt tests/test_docs.py"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A folder with those `FILES` and none of the source, so that they use today's."""
    command = [program("git"), "archive", COMMIT, *FILES.split()]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        absent(f"the release's commit is not in this clone: {archive.stderr.decode()}")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run([program("tar"), "x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def pages(release):
    return [release / "README.md", *sorted(release.glob("docs/*.md"))]


def test_its_public_names_exist(release):
    listed = listed_names(release)
    gone = {name: names - {*import_module(name).__all__} for name, names in listed.items()}
    assert listed and {name: names for name, names in gone.items() if names} == {}


def test_its_snippets_print_what_its_pages_show(release):
    excerpts = release / "docs/rise.md"  # it shows five lines of the C that it prints
    exact = [page for page in pages(release) if blocks(page, "python") and page != excerpts]
    assert exact
    for page in exact:
        check_snippets(page, release)
    printed = run_snippets(excerpts, release)
    assert [shown for shown in blocks(excerpts, "output") if shown not in printed] == []


def test_its_commands_run(release, tmp_path):
    lines = commands(pages(release))
    assert lines
    for number, command in enumerate(lines):
        check_command(command, release, tmp_path / str(number))


def test_its_examples_print_what_its_tests_expect(release):
    [table] = runpy.run_path(str(release / "tests/test_docs.py"))["test_examples"].pytestmark
    expected = dict(table.args[1])
    assert {*expected, "matmul"} == {path.stem for path in release.glob("examples/*.py")}
    for example, text in expected.items():
        assert text in run(f"examples/{example}.py", cwd=release)


def test_its_case_study_is_correct(release):
    program("cc")
    figures = json.loads(run("examples/matmul.py", "--size=32", "--json", cwd=release))
    assert [row["correct"] for row in figures.values()] == [True] * 7

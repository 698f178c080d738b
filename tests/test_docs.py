"""The manual and the examples run as written."""

import re

import pytest

from manual import blocks, check_command, check_snippets, commands, is_shown, run
from paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.stem)
def test_python_snippets_run_in_order_and_print_what_is_shown(page):
    check_snippets(page, ROOT)


@pytest.mark.parametrize("printed", ["x\na\nb\n", "a\nx\nb\n", "a\nb\nx\n", "b\na\n", "a\n"])
def test_other_output_is_noticed(printed):
    assert is_shown("a\n\nb\n", ["a\n", "b\n"])
    assert not is_shown(printed, ["a\n", "b\n"])


@pytest.mark.parametrize("command", commands(PAGES))
def test_commands_run(command, tmp_path):
    check_command(command, ROOT, tmp_path)


def test_ci_runs_the_tests_as_the_readme_says():
    lines = "".join(blocks(ROOT / "README.md", "sh")).splitlines()
    [command] = [line for line in lines if "pytest" in line]
    assert command in (ROOT / ".ci/run").read_text("utf-8").splitlines()


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def links(page):
    """The file and the section that each link names."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"`.*?`", "", prose(page)))
    return [((page.parent / file if file else page).resolve(), section) for file, section in found]


def sections(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for file, section in links(page):
        assert file.exists()
        assert not section or section in sections(file)


def test_the_readme_lists_every_page():
    readme, *manual = PAGES
    assert {page.resolve() for page in manual} <= {file for file, _ in links(readme)}


def test_the_architecture_names_files_that_exist():
    mechanisms = prose(ROOT / "docs/architecture.md").split("## Mechanisms")[1]
    paths = re.findall(r"`([\w.]+/[\w./]*)`", mechanisms)
    assert paths and [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize(
    "example, expected",
    [
        ("simplify_tree", "Mul(lhs=Num(value=5), rhs=Var(name='x'))"),
        ("algebra", "saturated: Mul(Add(Var('a'), Var('b')), Add(Var('c'), Num(2)))"),
        ("python_source", "return 'none' if found is None else found"),
        ("codemod", "+import os  # both are needed\n+import sys\n"),
        ("sql_optimiser", "+ SELECT a FROM t WHERE b IN (1, 3) OR (a <> b)\nthe same"),
        ("json_migration", '"run": "make check",\n          "timeout": 60'),
        ("axes", "to tensor<1xf32, #axis.kinds<broadcast>>"),
        ("sympy_rules", "log(a) + log(b)"),
        ("check_laws", "it is false that divide_twice keeps meaning"),
        ("prove_rules", "value before: False"),
        ("schedule", "rules heard: unroll(2)\nsame sum: True"),
        ("convert_types", "before: 670567898, after: 670567898"),
        ("tune_tiles", "best: cut(tile="),
        ("dma", "moved 3 of 24 rows"),
        ("find_miscompile", "result 1 of @mean is -4, but the input gave -3"),
        ("jax_rewrite", "convolution broadcast_in_dim add tanh\nsame numbers: True"),
        ("peephole", "%scaled = arith.shli %x, %0 : i32"),
    ],
)
def test_examples(example, expected):
    assert expected in run(f"examples/{example}.py", cwd=ROOT)

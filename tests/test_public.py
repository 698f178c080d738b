"""The public names are kept for ever, so each is listed in `public_names.txt` on purpose."""

import ast
import re
from importlib import import_module

import pytest

from exports import listed_names
from manual import blocks
from paths import FOLDERS, ROOT

PUBLIC = listed_names(ROOT)


def test_only_the_listed_modules_offer_names():
    offering = {
        ".".join(["stratagem", *path.relative_to(ROOT).with_suffix("").parts])
        for folder in FOLDERS
        for path in folder.rglob("*.py")
        if re.search(r"\b__all__( =|,?$)", path.read_text("utf-8"), re.M)
        and "mlir" not in path.parts
        and path.name != "generated.py"
    }
    assert {name.removesuffix(".__init__") for name in offering} == set(PUBLIC)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_module_offers_the_listed_names(name):
    module = import_module(name)
    assert set(module.__all__) == PUBLIC[name]
    assert [each for each in module.__all__ if not hasattr(module, each)] == []


def names_used(source):
    """The full name of all that it imports from stratagem, or takes from a module so imported."""
    nodes, bound = list(ast.walk(ast.parse(source))), {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                if (full := prefix + alias.name).startswith("stratagem."):
                    bound[alias.asname or alias.name] = full
                    yield full.removesuffix(".*")
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name(name), member) if bound.get(name) in PUBLIC:
                yield f"{bound[name]}.{member}"


def private_names(source):
    public = {*PUBLIC, *(f"{module}.{name}" for module in PUBLIC for name in PUBLIC[module])}
    return sorted(set(names_used(source)) - public)


def test_private_names_are_noticed():
    source = "from stratagem.ir import kit, parse, ssa\nkit.OpDef, kit.schema"
    assert private_names(source) == ["stratagem.ir.kit.schema", "stratagem.ir.ssa"]


def test_the_manual_and_the_examples_use_only_public_names():
    sources = {path.name: path.read_text("utf-8") for path in ROOT.glob("examples/*.py")}
    for page in ROOT / "README.md", *ROOT.glob("docs/**/*.md"):
        sources[page.name] = "\n".join(blocks(page, "python"))
    found = {name: private_names(source) for name, source in sources.items()}
    assert {name: private for name, private in found.items() if private} == {}

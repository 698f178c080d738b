"""Folders depend on each other one way, and through their public members."""

import ast
from collections import defaultdict, namedtuple
from importlib.util import resolve_name

import grimp

from paths import FOLDERS, ROOT


def files(pattern):
    return sorted(path.relative_to(ROOT) for folder in FOLDERS for path in folder.rglob(pattern))


def parsed(path):
    return ast.parse((ROOT / path).read_text("utf-8"))


def import_graph():
    """It has the imports inside functions and the lazy ones, but not those only for types."""
    packages = [f"stratagem.{folder.name}" for folder in FOLDERS]
    graph = grimp.build_graph(*packages, exclude_type_checking_imports=True, cache_dir=None)
    for stub in files("__init__.pyi"):
        package = ".".join(["stratagem", *stub.parent.parts])
        for node in parsed(stub).body:
            if isinstance(node, ast.ImportFrom) and node.level:
                base = resolve_name("." * node.level + (node.module or ""), package)
                for name in {f"{base}.{alias.name}" for alias in node.names} & graph.modules or [
                    base
                ]:
                    graph.add_import(importer=package, imported=name)
    return graph


def circles_across_folders(graph):
    def folder(module):
        return module if graph.find_children(module) else module.rpartition(".")[0]

    return sorted(
        (module, *way_back)
        for module in graph.modules
        for imported in graph.find_modules_directly_imported_by(module)
        if folder(imported) != folder(module)
        and (way_back := graph.find_shortest_chain(imported, module))
    )


def test_no_import_circle_crosses_a_folder():
    graph = import_graph()
    assert circles_across_folders(graph) == []
    graph.add_import(importer="stratagem.ir.core.handle", imported="stratagem.ir.tree.cursor")
    assert circles_across_folders(graph)


NAMED_TUPLE = set(dir(namedtuple("Empty", "")))
"""Members such as `_replace` are public, in spite of their underscore."""


def foreign_private_uses(trees):
    """Each `x._name` and `import _name` in a folder that does not itself define that name."""
    defined, used = defaultdict(set), []
    for path, tree in trees.items():
        for node in ast.walk(tree):
            match node:
                case (
                    ast.FunctionDef(name)
                    | ast.ClassDef(name)
                    | ast.Name(name, ast.Store())
                    | ast.Attribute(ast.Name("self"), name, ast.Store())
                ):
                    defined[path.parent].add(name)
                case ast.Attribute(_, name) | ast.alias(name):
                    used.append((path, node.lineno, name))
    return [
        f"{path}:{line}: {name}"
        for path, line, name in used
        if name.startswith("_") and not name.endswith("__") and name not in NAMED_TUPLE
        if name not in defined[path.parent]
    ]


def test_few_private_members_are_used_outside_their_folder():
    trees = {path: parsed(path) for path in files("*.py")}
    uses = foreign_private_uses(trees)
    assert len(uses) < 25, "\n".join(uses)


def test_private_uses_are_noticed():
    sources = {"a/x.py": "def _f(): ...", "a/y.py": "x._f", "b/z.py": "from a.x import _f\nx._f"}
    uses = foreign_private_uses({ROOT / path: ast.parse(text) for path, text in sources.items()})
    assert uses == [f"{ROOT / 'b/z.py'}:{line}: _f" for line in (1, 2)]

"""A MkDocs hook that adds the API reference: a page for each public module.

mkdocstrings reads the source without running it, so it cannot see lazy exports or what a decorator
returns. This hook imports each module to find those out.
"""

import inspect
import json
import re
import sys
from importlib import import_module
from pathlib import Path

import griffe
from mkdocs.structure.files import File
from stratagem.ir import Block, Op, Region, Value
from stratagem.ir.kit import GeneratedOp, OpDef
from stratagem.strategies import Rule, Strategy

PUBLIC = Path(__file__).parents[2] / "tests/public_names.txt"


def on_config(config):
    pages = [{name.removeprefix("stratagem."): f"reference/{name}.md"} for name in _modules()]
    config.nav.append({"API reference": pages})


def on_files(files, config):
    handler = config.plugins["mkdocstrings"].get_handler("python")
    package = handler.collect("stratagem", handler.get_options({}))
    pages = {}
    for path in sorted(_modules(), key=lambda path: (path != "stratagem.ir", len(path))):
        module = import_module(path)
        names = sorted(module.__all__, key=lambda name: (name.lower(), name))
        pages[path] = {
            name: _definition(package, name, value)
            for name in names
            if not _is_generated(value := getattr(module, name))
        }
    homes = {}  # a name that several modules export is described on the first page only
    for path, definitions in pages.items():
        for found in filter(None, definitions.values()):
            homes.setdefault(found.path, path)
    for path, definitions in pages.items():
        module = import_module(path)
        parts = [f"# {path}", module.__doc__]
        for name, found in definitions.items():
            value = getattr(module, name)
            if found is None:  # as for `a, b = ...`, which mkdocstrings does not read
                parts += [f"## `{name}`", f"The `{type(value).__name__}` for `{value}`."]
            elif homes[found.path] != path:
                parts += [f"## `{name}`", f"See [`{homes[found.path]}.{name}`][{found.path}]."]
            else:
                parts.append(_entry(found, value, homes))
        parts += _generated(module)
        files.append(File.generated(config, f"reference/{path}.md", content="\n\n".join(parts)))


def _modules():
    return re.findall(r"^stratagem\S+", PUBLIC.read_text("utf-8"), re.M)


def _is_generated(value):
    return isinstance(value, type) and value.__module__.endswith(".generated")


def _generated(module):
    """A line for each class that comes from TableGen. Full entries would make the build slow."""
    classes = {name: getattr(module, name) for name in sorted(module.__all__)}
    lines = [name + _parameters(value) for name, value in classes.items() if _is_generated(value)]
    listing = "\n".join(["```text", *lines, "```"])
    return ["## Generated from TableGen", listing] if lines else []


def _parameters(cls):
    """Those of an op's builder, or the fields of a type or an attribute."""
    if not issubclass(cls, OpDef):
        return f"({', '.join(cls.ir_parameters)})"
    found = inspect.signature(cls)
    plain = [each.replace(annotation=each.empty) for each in found.parameters.values()]
    return str(inspect.Signature(plain))


def _entry(found, value, public):
    options, fields = {}, ""
    if found.docstring:  # a rule's equation is code, in which `*` is not emphasis
        found.docstring.value = re.sub(
            r"\A[^`\n]* => [^`\n]*(?=\n\n|\Z)", r"`\g<0>`", found.docstring.value
        )
    if found.is_function and isinstance(value, Strategy):
        found.labels.add("rule" if isinstance(value, Rule) else "strategy")
        options = {"show_signature": False, "separate_signature": False}
    elif found.is_function and _is_family(found, value):
        found.parameters = griffe.Parameters(*list(found.parameters)[1:])
        found.returns = "Rule"
    elif found.is_class and issubclass(value, OpDef) and value is not OpDef:
        # Only a builder that is written by hand has a signature in the source.
        builder = found.all_members.get("__init__")
        is_written = (
            bool(builder) and ".dialects." in getattr(builder, "final_target", builder).path
        )
        options = {"members": False, "show_bases": False, "merge_init_into_class": is_written}
        if not issubclass(value, GeneratedOp):
            fields = _fields(found)
        elif value.op_name:  # its declarations name constants that only the generated module has
            call = "" if is_written else f"`{value.__name__}{_parameters(value)}`\n\n"
            fields = f"{call}Fields: {', '.join(f'`{name}`' for name in value.fields) or 'none'}."
    elif found.is_class:
        options = {"members": (members := _members(found, public)), "inherited_members": members}
        if value in (Op, Value, Block, Region):  # only a program makes these
            options |= {"merge_init_into_class": False, "show_bases": False}
    return f"::: {found.path}\n    options: {json.dumps(options)}\n\n{fields}"


def _members(cls, public):
    """The members to show. Those of a public base class are in its own entry, not in this one."""
    shown, elsewhere = {}, set()
    for base in cls, *cls.mro():
        if base is not cls and base.path in public and base.name != "Handle":
            elsewhere.update(base.all_members)
        elif base.name != "BuiltInFields":
            for name, member in base.members.items():
                first = shown.setdefault(name, member)
                first.docstring = first.docstring or member.docstring
    hidden = "_" if cls.name == "Handle" else ("_", "ir_")
    return [
        name
        for name, member in shown.items()
        if not name.startswith(hidden) and (member.docstring or name not in elsewhere)
    ]


def _definition(package, name, value):
    """The statement that defines a public name, in whichever module it is."""
    members = [
        package[path.removeprefix("stratagem.")].members.get(name)
        for path, module in sorted(sys.modules.items())
        if path.startswith("stratagem.") and name in vars(module) and vars(module)[name] is value
    ]
    found = [each for each in members if each is not None and not (each.is_alias or each.is_module)]
    return max(found, key=lambda each: bool(each.docstring), default=None)


def _is_family(function, value):
    """Whether it is a rule with parameters, which is called without its first one."""
    decorators = {each.callable_path.rpartition(".")[2] for each in function.decorators}
    return hasattr(value, "makes_strategies") and bool(decorators & {"rule", "equation"})


def _fields(op):
    """The declarations of an op's operands, properties, regions and results, inherited or not."""
    fields = {
        name: f"{name} = {member.value}"
        for base in [*reversed(op.mro()), op]
        if ".dialects." in base.path
        for name, member in base.members.items()
        if isinstance(getattr(member, "value", None), griffe.ExprCall) and name[0] != "_"
    }
    return "\n".join(["```python", *fields.values(), "```"]) if fields else ""

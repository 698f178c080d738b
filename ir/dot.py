"""Trees and dataflow graphs, in Graphviz's language."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .core.failure import Failure
from .core.handle import Handle
from .mlir.ssa.op import Op
from .mlir.ssa.structure import Block
from .tree.cursor import Cursor
from .tree.preview import caption

_LONGEST = 80


def to_dot(subject: Any) -> str:
    """A tree, or the flow of values in an op, as the source of a Graphviz graph.

    A tree has a node for each place, with its class and data, and edges to its children in order.
    An op has nodes for ops and block arguments, and a box for each op with regions. Edges go from a
    value to its users, numbered by operand, and branches are dashed.
    """
    if isinstance(subject, Failure):
        subject.unwrap()
    place = subject if isinstance(subject, Handle) else Cursor(subject)
    lines = _dataflow(place) if isinstance(place, Op) else _tree(place)  # type: ignore[arg-type]
    head = 'digraph {\n  node [shape=box, style=rounded, fontname="monospace"];\n'
    return head + "".join(f"  {line}\n" for line in lines) + "}\n"


def _tree(top: Cursor) -> Iterator[str]:
    yield "ordering=out;"
    pending, count = [(top, 0)], 0
    for place, number in pending:
        yield f"n{number} [label={_quoted(caption(place))}];"
        for child in place.children():
            pending.append((child, count := count + 1))
            yield f"n{number} -> n{count};"


def _dataflow(top: Op) -> Iterator[str]:
    """An op with regions is drawn as a box around them. Dashed edges are branches."""
    numbers: dict[Any, str] = {}

    def name(thing: Any) -> str:
        return numbers.setdefault(thing, f"n{len(numbers)}")

    edges: list[tuple[Any, str]] = []
    declared: set[Any] = set()
    pending: list[Op | Block | str] = [] if top.is_vacant else [top]
    while pending:
        match item := pending.pop():
            case str():
                yield item
            case Block():
                if item != item.region.entry:
                    yield f'{name(item)} [label="block", shape=plain];'
                for argument in item.arguments:
                    declared.add(argument)
                    text = f"%{argument.name or '_'}: {argument.type}"
                    yield f"{name(argument)} [label={_quoted(text)}, shape=ellipse];"
                pending += reversed(item.ops)
            case Op():
                declared.add(item)
                if item.regions:
                    yield f"subgraph cluster_{name(item)} {{"
                    pending += ["}", *reversed([b for r in item.regions for b in r.blocks])]
                yield f"{name(item)} [label={_quoted(*_describe(item))}];"
                for index, operand in enumerate(item.operands):
                    tag = f" [label={index}]" if len(item.operands) > 1 else ""
                    edges.append((operand, f" -> {name(item)}{tag};"))
                edges += [(item, f" -> {name(to)} [style=dashed];") for to in item.successors]
    for source, rest in edges:
        origin = source if isinstance(source, Op) else source.op or source
        if origin not in declared:  # it is defined outside `top`
            declared.add(origin)
            yield f"{name(origin)} [label={_quoted('%' + (source.name or '_'))}, style=dashed];"
        yield name(origin) + rest


def _describe(op: Op) -> Iterator[str]:
    results = ", ".join(f"%{result.name}" for result in op.results if result.name)
    yield f"{results} = {op.name}" if results else op.name
    for key in "value", "sym_name", "callee", "predicate":
        if key in op.properties:
            yield f"{key} = {op.properties[key]}"


def _quoted(*lines: str) -> str:
    """Graphviz reads backslashes and character entities inside quotes."""
    clipped = (line if len(line) <= _LONGEST else f"{line[:_LONGEST]}..." for line in lines)
    plain = ("".join(c if c.isprintable() else "?" for c in line) for line in clipped)
    safe = (line.replace("\\", "\\\\").replace("&", "&amp;").replace('"', '\\"') for line in plain)
    return '"' + "\\n".join(safe) + '"'

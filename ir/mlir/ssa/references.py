"""Finding the references to symbols, and so which symbols are used."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from ...core.errors import IRError
from ..attributes import DenseElementsAttr, StringAttr, SymbolRefAttr
from ..attributes.base import Part
from ..attributes.escaping import unquote
from ..store.traverse import child_ops, members, nested_ops
from ..store.version import Program
from .op import Op
from .symbols import possible_targets, symbol_name

_NAME = re.compile(r'@([A-Za-z_][\w$.]*|"(?:[^"\\]|\\.)*")')
# A lookahead, so that a stray `@"` at the end of a string cannot hide what follows it.
_REFERENCE = re.compile(rf"(?=({_NAME.pattern}(?:\s*::\s*{_NAME.pattern})*))")
_ALIAS = re.compile(r"[#!][\w$.-]+")


class _References(dict[Part, list[SymbolRefAttr]]):
    """The references in each attribute or type, at any depth.

    Those of unknown dialects are opaque, so their text is searched, with the aliases in it. That
    may find a name that is no reference, but it misses none.
    """

    def __init__(self, version: Program) -> None:
        self.aliases = dict(version.preamble.aliases)

    def __missing__(self, whole: Part) -> list[SymbolRefAttr]:
        found, parts, seen = self.setdefault(whole, []), [whole], set()
        for part in parts:
            if part in seen:
                continue
            seen.add(part)
            if isinstance(part, SymbolRefAttr):
                found.append(part)
            elif isinstance(part, StringAttr | DenseElementsAttr):
                parts += [part.type] if part.type else []
            elif not isinstance(part, str):
                parts += part.parts
            else:
                found += _spelt_in(part)
                parts += [self.aliases[n] for n in _ALIAS.findall(part) if n in self.aliases]
        return found

    def targets(self, version: Program, op: int) -> Iterator[int]:
        """The ops that an op's properties, attributes and types may refer to."""
        get = version.content
        node = get(op)
        blocks = (block for region in node.regions for block in members(version.links, region))
        arguments = (get(each).type for block in blocks for each in get(block).arguments)
        for part in node.head.properties, node.head.attributes, *node.head.types, *arguments:
            for reference in () if part is None else self[part]:
                yield from possible_targets(version, op, reference)


def _spelt_in(text: str) -> Iterator[SymbolRefAttr]:
    end = 0
    for match in _REFERENCE.finditer(text) if "@" in text else ():
        if match.end(1) != end:  # or else it is the tail of a nested reference
            names = [unquote(n) if n[0] == '"' else n for n in _NAME.findall(match[1])]
            yield SymbolRefAttr(names[0], names[1:])
        end = match.end(1)


def symbol_users(symbol: Op) -> list[Op]:
    """The ops that refer to `symbol` in a property, an attribute or a type, in program order.

    `@module::@f` refers to the module as well as to `f`. This reads the whole program.
    """
    if not isinstance(symbol, Op):
        raise TypeError(f"symbol_users takes the op that defines a symbol, not {symbol!r}")
    if symbol_name(symbol.ir_node) is None:
        raise IRError(f"{symbol.ir_describe()} defines no symbol")
    version = symbol.ir_version.plain()
    references, ops = _References(version), nested_ops(version.node, symbol.root.ir_slot)
    return [Op(version, op) for op in ops if symbol.ir_slot in references.targets(version, op)]


def reached_symbols(
    top: Op, candidates: Iterable[Op], current: Callable[[Op], Op] = lambda op: op
) -> Iterator[Op]:
    """Those of the `candidates` that the rest of `top` refers to, directly or through others.

    Each one's own references are read after it is yielded, from the op that `current` returns.
    """
    every = {op.ir_slot: op for op in candidates}
    unreached, references, reached = dict(every), _References(top.ir_version), [top]
    for symbol in reached if every else ():
        if symbol is not top:
            yield symbol
        version, ops = current(symbol).ir_version, [symbol.ir_slot]
        for op in ops:
            targets = references.targets(version, op)
            reached += [unreached.pop(each) for each in targets if each in unreached]
            ops += [each for each in child_ops(version.links, op) if each not in every]


def erase_unreached(top: Op, candidates: list[Op]) -> Op:
    """Erase the `candidates` that are not among the `reached_symbols`. The handle is at `top`."""
    reached = set(reached_symbols(top, candidates))
    for op in candidates:
        if op not in reached and not (op := op.ir_with_version(top.ir_version)).is_vacant:
            top = top.ir_with_version(op.erase().ir_version)
    return top

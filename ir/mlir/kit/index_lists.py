"""MLIR's `custom<DynamicIndexList>`: a list of numbers and values, such as `[0, %i, [4]]`."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..attributes import Attribute, DenseArrayAttr, i1, i64
from ..text import Parser, Printer
from .directives import Directive
from .errors import Mismatch

DYNAMIC = -(1 << 63)
"""The entry of the static list that stands for the next value."""


def _brackets(options: tuple[Any, ...]) -> str:
    return "()" if "Paren" in options else "[]"


def _parse(count: int, p: Parser, *options: str) -> list[Any]:
    """It returns the values, the static list and, if `count` is 3, which entries are scalable."""
    values, numbers, scalable = [], [], []

    def entry() -> None:
        scalable.append(count > 2 and p.accept("["))
        if p.peek("%"):
            values.append(p.operand())
            numbers.append(DYNAMIC)
        else:
            numbers.append(p.bounded_integer(DYNAMIC + 1, -DYNAMIC, "an index"))
        if scalable[-1]:
            p.expect("]")

    p.separated(entry, *_brackets(options))
    return [values, DenseArrayAttr(i64, numbers), DenseArrayAttr(i1, scalable)][:count]


def _print(p: Printer, values: Any, numbers: DenseArrayAttr, *options: Any) -> None:
    flags = options[0].values if options and isinstance(options[0], DenseArrayAttr) else ()
    rest = iter(values)
    texts = [p.value(next(rest)) if each == DYNAMIC else str(each) for each in numbers.values]
    texts = [f"[{text}]" if flags and flags[n] else text for n, text in enumerate(texts)]
    p.write(", ".join(texts).join(_brackets(options)))


def _round_trips(values: Any, numbers: Attribute | None, *options: Any) -> bool:
    if not isinstance(numbers, DenseArrayAttr) or numbers.values.count(DYNAMIC) != len(values):
        return False
    if not options or isinstance(options[0], str):
        return True
    return isinstance(options[0], DenseArrayAttr) and len(options[0].values) == len(numbers.values)


def _starts(p: Parser) -> bool:
    return p.peek("[")


INDEX_LISTS = {
    "DynamicIndexList": Directive(partial(_parse, 2), _print, _round_trips, _starts),
    "ScalableIndexList": Directive(partial(_parse, 3), _print, _round_trips, _starts),
}
"""Each takes the values and the static list, and the second also the scalable flags.

A further argument "Paren" makes the brackets round.
"""


def mixed(values: Any, numbers: tuple[int, ...]) -> list[Any]:
    """The entries of such a list, each an int or one of `values`."""
    if numbers.count(DYNAMIC) != len(values):
        raise Mismatch(f"has {len(values)} values for {numbers.count(DYNAMIC)} dynamic entries")
    rest = iter(values)
    return [next(rest) if each == DYNAMIC else each for each in numbers]

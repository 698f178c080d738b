"""`apply`: one op of the transform dialect as a strategy."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ...drivers.mlir.upstream.exchange import TIMEOUT, Exchange, Tool
from ...ir import Argument, Draft, Failure, Handle, Op, parse
from ...ir.core.isolation import checked_timeout
from ...ir.mlir.store.registry import definition
from ...strategies.core import Steps, combinator
from ...strategies.rules import rule
from . import generated, keywords
from .interpreter import handle_to, run_entry
from .keywords import ANY_OP, ANY_VALUE

_MARK = "stratagem.result"
_EMPTY = "module { module {} loc(unknown) } loc(unknown)"
_WRONG_RESULT = re.compile(r"op result #\d+ must be")
_TYPE_HINT = 'note: give the types of the results, as in results={"n": "!transform.param<i64>"}'

_Results = Sequence[str | None] | Mapping[str, str]


@combinator
def apply(
    name: str,
    /,
    results: _Results = (),
    *,
    tool: Tool = None,
    timeout: float | None = TIMEOUT,
    **attributes: Any,
) -> Callable[[Handle], Steps]:
    """Run one of upstream's transform ops, such as "structured.vectorize", on the op here.

    `results` has labels for its first results, with None to skip one. A dictionary from each label
    to a type also sets the types of those results. The other keywords are the fields of the op's
    class, or the words that its syntax puts before them, such as `tile_sizes`:

    - an attribute is a Python value, an `Attribute` or its text, as in `mapping=["#gpu.block<x>"]`;
    - a further operand is the name of a label, as in `containing_op="outer"`;
    - a region is a list of drafts or of names, as in `patterns=["canonicalization"]`.

    Failures, exceptions, `tool` and `timeout` are as for `drivers.mlir_opt`.
    """
    full = f"transform.{name.removeprefix('transform.')}"
    if isinstance(results, str):
        raise TypeError(f"results is a list of labels, not {results!r}")
    timeout = checked_timeout(timeout)
    known: Any = definition(full) if tool else keywords.find_op(full)  # a tool may have its own ops
    operands = [field.name for field in known.ir_schema.operands] if known else ["target"]
    fields = keywords.as_fields(known, attributes) if known else attributes
    labels = {key: fields.pop(key) for key in operands[1:] if key in fields}
    operands = [*operands[:1], *labels]
    types = [*results.values()] if isinstance(results, Mapping) else [None] * len(results)

    def build(handles: Sequence[Any], targets: Sequence[Op] = ()) -> list[Draft]:
        if known is None:
            return [Draft(full, handles, [each or ANY_OP for each in types], attributes=fields)]
        given = fields | dict(zip(operands, handles))
        return keywords.build(known, given, types, dict(zip(operands, targets)))

    example = build([Argument(ANY_OP)] * len(operands))[-1]  # so that wrong arguments raise now
    if len(results) > len(example.results):
        raise ValueError(f"'{full}' has {len(example.results)} results, not {len(results)}")

    def run(targets: Sequence[Op], root: Op) -> Op | Failure:
        def body(payload: Argument) -> Iterator[Draft]:
            yield from (made := build([handle_to(op, payload) for op in targets], targets))
            for index, (label, result) in enumerate(zip(results, made[-1].results)):
                type_ = str(result.type)
                if label is not None and type_ == ANY_VALUE:
                    op = generated.get_defining_op(result, ANY_OP)
                    yield generated.annotate(op, f"{_MARK}{index}")
                elif label is not None and type_.startswith((ANY_OP, "!transform.op<")):
                    yield generated.annotate(result, f"{_MARK}{index}")

        exchange = Exchange(tool, timeout)
        answer = run_entry(exchange, root, next(parse(_EMPTY).children()), body)
        if isinstance(answer, Failure):
            needs_types = _WRONG_RESULT.search(answer.reason)
            return Failure(f"{answer.reason}\n{_TYPE_HINT}") if needs_types else answer
        exchange.show(answer.printed)
        return _merge_with_labels(exchange, root, exchange.read(answer.program, root), results)

    def steps(here: Handle) -> Steps:
        if not isinstance(here, Op) or here.is_vacant:
            return Failure("it needs an op to work on")
        targets: list[Any] = [here, *map(here.labelled, labels.values())]
        for target in targets:
            if isinstance(target, Failure):
                return target
        result: Any = yield rule(name=full)(lambda root: run(targets, root)), here.root
        return result and here.ir_revisit(result)

    return steps


def _merge_with_labels(exchange: Exchange, root: Op, answer: Op, results: _Results) -> Op:
    marked: dict[str, list[int]] = {}
    for op in list(answer.walk()):
        if marks := [key for key in op.attributes if key.startswith(_MARK)]:
            answer = op.track(answer).unwrap().set_attributes(dict.fromkeys(marks)).root
            for mark in marks:
                marked.setdefault(mark, []).append(op.ir_slot)
    root, slots = exchange.merge(root, answer)
    for index, label in enumerate(results):
        found = marked.get(f"{_MARK}{index}", [])
        if label is not None and len(found) == 1:
            root = root.with_label(label, Op(root.ir_version, slots[found[0]]))
        elif label is not None:
            root = root.without_label(label, f"that result of the transform has {len(found)} ops")
    return root

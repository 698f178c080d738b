"""`apply`: one op of the transform dialect as a strategy."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ...drivers.mlir.upstream.exchange import TIMEOUT, Exchange, Tool
from ...ir import Argument, BlockDraft, Draft, Failure, Handle, Op, parse
from ...ir.mlir.kit.fields import Arity, OperandField, Property, RegionField
from ...ir.mlir.store.registry import all_op_names, definition
from ...strategies.core import Steps, combinator
from ...strategies.groups import unknown
from ...strategies.rules import rule
from . import generated
from .interpreter import ANY_OP, handle_to, run_entry

_MARK = "stratagem.result"
_EMPTY = "module attributes {transform.with_named_sequence} { module {} }"
_INDEX_LIST = re.compile(r"`(\w+)` custom<\w*IndexList>\([^)]*\$(static_\w+)(, \$scalable_sizes)?")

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

    `results` has a label for each of its results, or None to skip one. If a result is not a
    `!transform.any_op`, give a dictionary from each label to its type. The other keywords are the
    fields of the op's class, and these short forms:

    - a list of sizes has the name that the op's syntax gives it, such as `tile_sizes`;
    - a further operand is the name of a label, as in `containing_op="outer"`;
    - a region is a list of drafts or of names, as in `patterns=["canonicalization"]`.

    Failures, exceptions, `tool` and `timeout` are as for `drivers.mlir_opt`.
    """
    full = f"transform.{name.removeprefix('transform.')}"
    if isinstance(results, str):
        raise TypeError(f"results is a list of labels, not {results!r}")
    known: Any = _definition(full, may_be_unknown=tool is not None)
    operands = [field.name for field in known.ir_schema.operands] if known else ["target"]
    fields = _fields(known, attributes) if known else attributes
    labels = {key: fields.pop(key) for key in operands[1:] if key in fields}
    types = [*results.values()] if isinstance(results, Mapping) else [ANY_OP] * len(results)

    def build(handles: Sequence[Any]) -> Draft:
        if known is None:
            return Draft(full, handles, types, attributes=fields)
        return _build(known, fields | dict(zip([*operands[:1], *labels], handles)), types)

    example = build([Argument(ANY_OP)] * (1 + len(labels)))  # so that wrong arguments raise now
    if len(results) > len(example.results):
        raise ValueError(f"'{full}' has {len(example.results)} results, not {len(results)}")

    def run(targets: Sequence[Op], root: Op) -> Op | Failure:
        def body(payload: Argument) -> Iterator[Draft]:
            yield (made := build([handle_to(op, payload) for op in targets]))
            for index, (label, result) in enumerate(zip(results, made.results)):
                if label is not None:
                    is_value = str(result.type) == "!transform.any_value"
                    ops = generated.get_defining_op(result, ANY_OP) if is_value else result
                    yield generated.annotate(ops, f"{_MARK}{index}")

        exchange = Exchange(tool, timeout)
        answer = run_entry(exchange, root, next(parse(_EMPTY).children()), body)
        if isinstance(answer, Failure):
            return answer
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


def _definition(name: str, may_be_unknown: bool) -> Any:
    known = definition(name)
    if known is None and not may_be_unknown:
        raise ValueError(unknown("op", name, all_op_names()))
    return known


def _fields(cls: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of `apply`, by the names of the op's fields."""
    names = {field.key: key for key, field in cls.fields.items() if isinstance(field, Property)}
    lists = _INDEX_LIST.findall(cls.ir_format or "")
    names |= {keyword: static for keyword, static, _ in lists if keyword not in names}
    fields = {names.get(key, key): value for key, value in given.items()}
    for key, value in fields.items():
        if key not in cls.fields:
            raise TypeError(unknown(f"field of '{cls.op_name}'", key, [*cls.fields, *names]))
        if isinstance(cls.fields[key], OperandField) and not isinstance(value, str):
            raise TypeError(f"'{key}' takes the name of a label, not {value!r}")
        if isinstance(cls.fields[key], RegionField):
            ops = [Draft(f"{cls.op_name}.{x}") if isinstance(x, str) else x for x in value]
            for op in ops:
                _definition(op.name, may_be_unknown=False)
            fields[key] = BlockDraft(ops)
    for _, static, is_scalable in lists:
        if is_scalable and static in fields:
            fields.setdefault("scalable_sizes", [False] * len(fields[static]))
    return fields


def _build(cls: Any, given: Mapping[str, Any], types: Sequence[str]) -> Draft:
    """The op, with no operands or regions but those given, and results of these types."""
    schema, fields, rest = cls.ir_schema, dict(given), list(types)
    for field in schema.operands:
        if field.arity is Arity.MANY:
            fields[field.name] = [fields[field.name]] if field.name in fields else []
        elif field.arity is Arity.OPTIONAL:
            fields.setdefault(field.name, None)
    for field in schema.regions:
        fields.setdefault(field.name, BlockDraft())
    for field in schema.results:
        if field.arity is Arity.MANY:
            fields[field.name], rest = rest, []
        else:
            wanted = rest.pop(0) if rest else ANY_OP if field.arity is Arity.ONE else None
            fields[field.name] = field.constraint.only or wanted
    made: Any = object.__new__(cls)
    made.ir_build(**fields)
    return made  # type: ignore[no-any-return]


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

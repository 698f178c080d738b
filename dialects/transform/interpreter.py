"""Running transform scripts as strategies. Upstream's interpreter does the work."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

from ...drivers.mlir.upstream.exchange import TIMEOUT, Answer, Exchange, Tool
from ...ir import Draft, Failure, Handle, Op, parse, parse_file, verify
from ...ir.core.isolation import checked_timeout
from ...ir.mlir.attributes import UnitAttr, as_type
from ...ir.mlir.ssa.drafts import Argument, BlockDraft, Operand
from ...strategies.core import Steps, combinator
from ...strategies.rules import rule
from . import generated
from .keywords import ANY_OP

MAIN = "__transform_main"
_ENTRY = "__stratagem_main"
_PRINTED = re.compile(r"^(?=\[\[\[ IR printer:)", re.M)

_Script: TypeAlias = "str | os.PathLike[str] | Op"


@combinator
def load(
    script: _Script,
    *,
    entry: str = MAIN,
    libraries: Sequence[_Script] = (),
    tool: Tool = None,
    timeout: float | None = TIMEOUT,
) -> Callable[[Handle], Steps]:
    """The strategy that runs a transform script, with this place as its argument.

    The script is MLIR text, a `Path` or a module. It starts at its named sequence `entry`, or else
    at its one `transform.sequence`. `libraries` are scripts that define the sequences it declares.

    If a listener is attached, each op of the entry is a rewrite of its own, named after its line.
    Failures, exceptions, `tool` and `timeout` are as for `drivers.mlir_opt`.
    """
    if not isinstance(libraries, list | tuple):
        raise TypeError(f"libraries is a list of scripts, not {libraries!r}")
    module = _read(script)
    main = _find_entry(module, entry)
    unnamed = [op for op in module.children() if isinstance(op, generated.sequence)]
    if not main and entry == MAIN and len(unnamed) == 1:
        main = _checked(unnamed[0], "the sequence")
    if not main:
        raise ValueError(main.reason)
    return partial(_interpret, main, [*map(_read, libraries)], tool, checked_timeout(timeout))


def _read(script: _Script) -> Op:
    if isinstance(script, str) and "\n" not in script and script.endswith(".mlir"):
        raise ValueError(f"a string is the text of a script: pass Path({script!r}) for a file")
    if not isinstance(script, Op):
        script = parse(script, "<script>") if isinstance(script, str) else parse_file(script)
    verify(script)
    return script


@combinator
def interpret(entry: str = MAIN, root_tag: str = "") -> Callable[[Handle], Steps]:
    """Run the script that is in the program itself, on the op with this `transform.target_tag`."""

    def steps(here: Any) -> Steps:
        main = _find_entry(here, entry)
        target = main and (_find_tagged(here, root_tag) if root_tag else here)
        result = main and target and (yield from _interpret(main, (), None, TIMEOUT, target))
        return result and here.ir_revisit(result)

    return steps


def _find_tagged(module: Op, tag: str) -> Op | Failure:
    tags = ((op, op.attributes.get("transform.target_tag")) for op in module.walk())
    found = [op for op, own in tags if getattr(own, "value", None) == tag]
    if len(found) != 1:
        return Failure(f"{len(found)} ops have the transform.target_tag {tag!r}")
    return found[0]


def _find_entry(module: Op, name: str) -> Op | Failure:
    for op in chain(module.children(), module.walk()):
        if isinstance(op, generated.named_sequence) and op.sym_name == name and op.body.entry:
            return _checked(op, f"@{name}")
    return Failure(module.location.diagnostic(f"there is no transform.named_sequence @{name}"))


def _checked(main: Any, name: str) -> Op | Failure:
    """An entry is run by copying its ops, so it must behave as a named sequence of one argument."""
    if len(main.body.entry.arguments) != 1:
        return Failure(main.location.diagnostic(f"{name} must take one argument, the payload"))
    if isinstance(main, generated.sequence) and main.failure_propagation_mode != "propagate":
        advice = f"write failures(propagate), or put it in a transform.named_sequence @{MAIN}"
        return Failure(main.location.diagnostic(f"{name} cannot be the entry: {advice}"))
    return main  # type: ignore[no-any-return]


def _interpret(
    main: Op, libraries: Sequence[Op], tool: Tool, timeout: float | None, here: Handle
) -> Steps:
    if not isinstance(here, Op) or here.is_vacant:
        return Failure("it needs an op to work on")
    listeners = here.ir_version.listeners
    is_traced = bool(listeners and (listeners.hooks or listeners.watchers))
    block: Any = main.regions[0].entry

    def body(root: Argument) -> Iterator[Draft]:
        target = handle_to(here, root)
        if (wanted := block.arguments[0].type) is not root.type:
            target = generated.cast(target, wanted)
        for draft in block.clone([target])[0]:
            yield draft
            if is_traced:  # Printing the whole payload uses no handle, so it changes no outcome.
                yield Draft("transform.print", properties={"name": _ENTRY})

    exchange, root = Exchange(tool, timeout), here.root
    answer = run_entry(exchange, root, main.ir_with_listeners(None), body, libraries)
    if isinstance(answer, Failure):
        return answer
    snapshots = _snapshots(exchange, answer)
    lines = block.ops[:-1] if is_traced else [main]
    result: Any = root
    previous = ""
    for line, text in zip(lines, [*snapshots[:-1], answer.program]):
        if text != previous:
            step = rule(name=_title(line))(partial(_merge, exchange, previous := text))
            result = yield step, result
    return here.ir_revisit(result)


def _merge(exchange: Exchange, text: str, root: Op) -> Op:
    return exchange.merge(root, exchange.read(text, like=root))[0]


def _title(line: Op) -> str:
    name = f"@{line.sym_name}" if isinstance(line, generated.named_sequence) else line.name
    place = line.location.place
    return f"{name} at {os.path.basename(place.filename)}:{place.line}" if place else name


def _snapshots(exchange: Exchange, answer: Answer) -> list[str]:
    """The payload after each op, apart from what the script itself prints."""
    found = []
    for piece in _PRINTED.split(answer.printed):
        heading, _, text = piece.partition("\n")
        if _ENTRY in heading:
            found.append(text)
        else:
            exchange.show(piece)
    return found


def run_entry(
    exchange: Exchange,
    root: Op,
    sibling: Op,
    body: Callable[[Argument], Iterator[Draft]],
    libraries: Sequence[Op] = (),
) -> Answer | Failure:
    """Run a new sequence. It is put beside `sibling`, and so can use the other sequences there."""
    payload = Argument(ANY_OP)
    block = BlockDraft([*body(payload), Draft("transform.yield")], [payload])
    properties = {"sym_name": _ENTRY, "function_type": as_type(f"({ANY_OP}) -> ()")}
    entry = Draft("transform.named_sequence", properties=properties, regions=[block])
    script: Any = sibling.insert(entry).parent
    named = {"transform.with_named_sequence": UnitAttr()}
    modules = [each.set_attributes(named) for each in (script, *libraries)]
    return exchange.run(root, f"transform-interpreter{{entry-point={_ENTRY}}}", modules)


def handle_to(op: Op, root: Argument) -> Operand:
    """A transform handle to one op. It counts ops, since a marker would change what rules do."""
    if op.parent is None:
        return root
    namesakes: Sequence[Op] = [x for x in op.root.walk(post_order=True) if x.name == op.name]
    found = generated.structured_match(root, ANY_OP, ops=[op.name])
    split = Draft("transform.split_handle", [found], [ANY_OP] * len(namesakes))
    return split.results[namesakes.index(op)]

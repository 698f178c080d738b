"""`mlir_opt`: upstream's passes as a strategy."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ....ir.core.failure import Failure
from ....ir.core.handle import Handle
from ....ir.core.isolation import checked_timeout
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.store.editor import Editor
from ....strategies.core import Steps, combinator
from ....strategies.rules import rule
from .exchange import TIMEOUT, Exchange, Tool

_ANCHORED = re.compile(r"\s*(\w+\.[\w.]+|any)\s*\((.*)\)\s*", re.S)
_OPTIONS = re.compile(r"\{[^{}]*\}")


@combinator
def mlir_opt(
    pipeline: str, *, tool: Tool = None, timeout: float | None = TIMEOUT
) -> Callable[[Handle], Steps]:
    """Run a pipeline of upstream's passes, such as "builtin.module(canonicalize,cse)".

    It runs on the nearest op that the pipeline names, which may be this place or enclose it. A
    pipeline that names no such op runs on the nearest function or module. The answer is merged into
    the program as one rewrite: ops that are unchanged keep their handles, and labels follow the
    ops that came from theirs.

    It fails, with the tool's diagnostics, if the tool reports an error. It raises `ToolError` if
    the tool is missing, crashes, or takes more than `timeout` seconds. The tool is `tool`, or else
    `$MLIR_OPT`, `mlir-opt`, or a versioned name such as `mlir-opt-22`.
    """
    if not isinstance(pipeline, str):
        raise TypeError(f"a pipeline is a string, not {pipeline!r}")
    if pipeline.lstrip().startswith("-") or not pipeline.strip():
        raise ValueError(f"expected a pipeline such as 'builtin.module(cse)', not {pipeline!r}")
    anchor, inner = _split(pipeline)
    timeout = checked_timeout(timeout)

    @rule(name=f"mlir_opt({pipeline!r})")
    def run(op: Op) -> Op | Failure:
        passes, path, place = inner if anchor in (op.name, "any") else pipeline, [], op
        while parent := place.parent:
            passes = f"{place.name}({passes})"
            path.append([*parent.children()].index(place))
            place = parent
        exchange = Exchange(tool, timeout)
        answer = exchange.run(_without_other_bodies(op).root, passes)
        if isinstance(answer, Failure):
            return answer
        exchange.show(answer.printed)
        theirs = exchange.read(answer.program, like=op.root)
        for index in reversed(path):
            theirs = [*theirs.children()][index]
        return exchange.merge(op, theirs)[0]

    def steps(here: Handle) -> Steps:
        if not isinstance(here, Op):
            return Failure("it is for MLIR")
        result: Any = yield run, _scope(here, anchor)
        return result and here.ir_revisit(result)

    return steps


def _split(pipeline: str) -> tuple[str, str]:
    """The op and the passes of `op(passes)`. A list such as `a(x),b(y)` names no op."""
    found, depth = _ANCHORED.fullmatch(pipeline), 0
    for bracket in re.findall("[()]", _OPTIONS.sub("", found[2])) if found else ():
        if (depth := depth + (1 if bracket == "(" else -1)) < 0:
            return "", pipeline
    return (found[1], found[2]) if found else ("", pipeline)


def _scope(here: Op, anchor: str) -> Op:
    around, place = [], here.parent if here.is_vacant else here
    while place:
        around.append(place)
        place = place.parent
    named = (op for op in around if op.name == anchor)
    return next(named, None) or next((op for op in around if op.traits.isolated), here.root)


def _without_other_bodies(op: Op) -> Op:
    """The program to send. The tool would run a function's passes on its siblings too."""
    editor = Editor(op.ir_with_listeners(None).ir_version, op.ir_slot)
    others = [each for each in op.parent.children() if each != op] if op.parent else []
    for other in others:
        if other.name == op.name == "func.func" and other.regions[0].entry:
            editor.erase_blocks([block.ir_slot for block in other.regions[0].blocks])
            private = other.set_properties(sym_visibility="private")
            editor.change(other.ir_slot).head = private.head
    return Op(editor.commit(), op.ir_slot)

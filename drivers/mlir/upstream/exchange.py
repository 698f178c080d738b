"""One run of `mlir-opt`: sending it a program, and merging its answer into that program."""

from __future__ import annotations

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from attrs import evolve, frozen

from ....ir.core.errors import ToolError
from ....ir.core.failure import Failure
from ....ir.core.trampoline import Task, finish
from ....ir.mlir.attributes import UNKNOWN_LOCATION, Location, fuse
from ....ir.mlir.attributes.locations import (
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    NameLocation,
)
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.store.editor import Editor
from ....ir.mlir.store.merging import Merge
from ....ir.mlir.store.pairing import Pairing
from ....ir.mlir.store.traverse import members, nested_ops
from ....ir.mlir.text import ParseError, parse, to_text
from ....ir.mlir.tools import ToolDiagnostic, collected_diagnostics, find_tool, run_tool

Tool: TypeAlias = "str | os.PathLike[str] | None"

TIMEOUT = 600.0
_TAGS = "<stratagem>"
"""Each op goes to the tool with a line of this imaginary file as its location."""
_DIAGNOSTIC = re.compile(rf"^{_TAGS}:(\d+):1: (\w+): (.*)$", re.M)
_HEADING = re.compile(rf"^(?:{_TAGS}:(\d+):1|.*?:\d+): (error|warning|remark|note): ", re.M)
_TAG = re.compile(rf'"{_TAGS}":(\d+):1')
_FLAGS = (
    "--allow-unregistered-dialect",
    "--no-implicit-module",
    "--mlir-print-op-generic",
    "--mlir-print-debuginfo",
    "--mlir-print-op-on-diagnostic=false",
    "--mlir-disable-threading",  # which keeps the order of what passes print
)


@frozen
class Answer:
    program: str
    printed: str
    """The tool's standard output."""


class Exchange:
    """It marks ops by their locations, since a marker attribute would change what passes do."""

    def __init__(self, tool: Tool, timeout: float | None) -> None:
        self.tool, self.timeout = find_tool("mlir-opt", "mlir-22-tools", tool), timeout
        self._originals: list[Location] = []
        self._restored: dict[Location, Location] = {}
        self._tags: dict[int, Location] = {}

    def run(self, root: Op, pipeline: str, libraries: Sequence[Op] = ()) -> Answer | Failure:
        """Run a pipeline on a program. `libraries` of transform ops are loaded first."""
        with tempfile.TemporaryDirectory(prefix="stratagem-") as folder:
            output = Path(folder, "output.mlir")
            scripts = [Path(folder, f"script{n}.mlir") for n in range(len(libraries))]
            for script, library in zip(scripts, libraries):
                script.write_bytes(self._tagged(library))
            if scripts:
                paths = ",".join(f'"{each}"' for each in scripts)  # a path may have a comma
                preload = f"transform-preload-library{{transform-library-paths={{{paths}}}}}"
                pipeline = f"{preload},{pipeline}"
            flag = f"--pass-pipeline={root.name}({pipeline})"
            command = [self.tool, *_FLAGS, flag, "-o", str(output)]
            done = run_tool(command, self._tagged(root), self.timeout)
            name, messages = Path(self.tool).name, _decode(done.stderr)
            if (collected := collected_diagnostics.get()) is not None:
                collected += self._diagnostics(messages)
            if done.returncode == 1:
                return Failure(f"{name} reports:\n{self._located(messages).rstrip()}")
            if done.returncode or not output.exists():
                status = f"{name} ended with status {done.returncode} and no program"
                raise ToolError(f"{status}\n{self._located(messages)}".rstrip())
            if collected is None:
                self.show(messages)  # remarks and warnings
            return Answer(_decode(output.read_bytes()), _decode(done.stdout))

    def show(self, text: str) -> None:
        """Pass on what the tool printed. Standard output is for the program alone."""
        print(end=self._located(text), file=sys.stderr)

    def read(self, text: str, like: Op) -> Op:
        """Parse the tool's text for the program `like`."""
        try:
            module = parse(text.encode(errors="surrogateescape"), f"<{Path(self.tool).name}>")
        except ParseError as error:
            raise ToolError(f"the tool's answer cannot be read: {error}") from None
        return module if like.name == module.name else next(module.children())

    def merge(self, op: Op, answer: Op) -> tuple[Op, dict[int, int]]:
        """Make an isolated op like `answer`. Also returns where each slot of `answer` went."""
        editor, theirs = Editor(op.ir_version, op.ir_slot), answer.ir_version
        pairing = Pairing(editor.base.node, op.ir_slot, theirs.node, answer.ir_slot, self._tags)
        (merge := Merge(editor, pairing, lambda tag: finish(self._restore(tag)))).run()
        self._tags = merge.tags
        if editor.nodes and op.parent is None:
            editor.preamble = evolve(editor.preamble, metadata=theirs.preamble.metadata)
        return Op(editor.commit(), op.ir_slot), merge.slots

    def _tagged(self, root: Op) -> bytes:
        """The text of a program, with a location of its own on each op and block argument."""
        editor = Editor(root.ir_with_listeners(None).ir_version, root.ir_slot)
        get, self._tags = editor.base.node, {}
        for op in nested_ops(get, root.ir_slot):
            blocks = [block for region in get(op).regions for block in members(get, region)]
            for slot in op, *(argument for block in blocks for argument in get(block).arguments):
                self._originals.append(get(slot).location)
                tag = FileLocation(_TAGS, len(self._originals), 1)
                editor.change(slot).location = self._tags[slot] = tag
        text = to_text(Op(editor.commit(), root.ir_slot), generic=True, locations=True)
        return text.encode(errors="surrogateescape")

    def _restore(self, tag: Location) -> Task[Location]:
        if isinstance(tag, FileLocation) and tag.filename == _TAGS:
            return self._originals[tag.line - 1]
        if tag not in self._restored:
            parts = []
            for child in tag.children:
                parts.append((yield self._restore(child)))
            self._restored[tag] = _with_children(tag, parts)
        return self._restored[tag]

    def _diagnostics(self, messages: str) -> Iterator[ToolDiagnostic]:
        parts = _HEADING.split(messages)
        for line, severity, text in zip(parts[1::3], parts[2::3], parts[3::3]):
            location = self._originals[int(line) - 1] if line else UNKNOWN_LOCATION
            yield severity, location, self._located(text).rstrip()

    def _located(self, messages: str) -> str:
        def restored(found: re.Match[str]) -> str:
            return self._originals[int(found[1]) - 1].diagnostic(found[3], found[2])

        messages = _TAG.sub(lambda found: self._originals[int(found[1]) - 1].text, messages)
        return _DIAGNOSTIC.sub(restored, messages)


def _with_children(location: Location, children: Sequence[Location]) -> Location:
    match location:
        case FusedLocation(metadata=None):
            return fuse(*children)
        case FusedLocation(metadata=metadata):
            return FusedLocation(tuple(children), metadata)
        case CallSiteLocation():
            return CallSiteLocation(*children)
        case NameLocation(name=name):
            return NameLocation(name, *children)
    return location


def _decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")

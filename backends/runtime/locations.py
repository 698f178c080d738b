"""Finding the op that is running, from the current line of generated code."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from types import CodeType, FrameType
from typing import NamedTuple

from ...ir import Op
from ..errors import UndefinedBehaviour

OPS = "__stratagem_ops__"
"""The name of the global, in a generated module, that lists the op of each line."""


class Instruction(NamedTuple):
    """An instruction in generated code. Its line is looked up lazily, because that is slow."""

    ops: Sequence[Op | None]
    code: CodeType
    offset: int

    @property
    def op(self) -> Op | None:
        lines = (line for start, end, line in self.code.co_lines() if start <= self.offset < end)
        return self.ops[(next(lines) or 1) - 1]


def current_instruction() -> Instruction | None:
    frame: FrameType | None = sys._getframe(1)
    while frame and OPS not in frame.f_globals:
        frame = frame.f_back
    return Instruction(frame.f_globals[OPS], frame.f_code, frame.f_lasti) if frame else None


def running_op() -> Op | None:
    place = current_instruction()
    return place.op if place else None


def undefined(message: str) -> UndefinedBehaviour:
    return UndefinedBehaviour.at(running_op(), message)

"""Which op is running. Generated code carries no locations: each of its lines stands for an op."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from types import CodeType, FrameType
from typing import NamedTuple

from ...ir import Op
from ..errors import UndefinedBehaviour

OPS = "__stratagem_ops__"
"""The global of a generated module that lists the op of each line."""


class Place(NamedTuple):
    """An instruction of generated code. Finding its line is slow, and so is left until needed."""

    ops: Sequence[Op | None]
    code: CodeType
    offset: int

    @property
    def op(self) -> Op | None:
        lines = (line for start, end, line in self.code.co_lines() if start <= self.offset < end)
        return self.ops[(next(lines) or 1) - 1]


def here() -> Place | None:
    frame: FrameType | None = sys._getframe(1)
    while frame and OPS not in frame.f_globals:
        frame = frame.f_back
    return Place(frame.f_globals[OPS], frame.f_code, frame.f_lasti) if frame else None


def running_op() -> Op | None:
    place = here()
    return place.op if place else None


def undefined(message: str) -> UndefinedBehaviour:
    return UndefinedBehaviour.at(running_op(), message)

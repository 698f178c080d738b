"""What the code of some rules gives away about the inputs that they match."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import suppress
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from ..ir import Failure, Handle
from ..strategies import Rule, Strategy
from .literals import neighbours

_ENGINE = ("stratagem.ir", "stratagem.strategies", "stratagem.drivers")


class Way(NamedTuple):
    """How one try of a rule went."""

    rule: int
    matched: bool
    ran: frozenset[tuple[int, int]]


class Clues:
    """The names and constants that strategies mention, and the way that their rules take."""

    def __init__(self, strategies: Iterable[Strategy]) -> None:
        self.rules: list[Rule] = []
        self.words: set[str] = set()
        self.constants: list[Any] = []
        self._code: dict[CodeType, int] = {}
        seen: dict[int, Any] = {}
        stack: list[Any] = list(strategies)
        while stack and len(seen) < 5000:
            value = stack.pop()
            if id(value) not in seen:
                seen[id(value)] = value
                stack += self._read(value)

    def _read(self, value: Any) -> Iterable[Any]:
        """Note what `value` says, and return what it leads to."""
        if isinstance(value, Strategy):
            if isinstance(value, Rule):
                self.rules.append(value)
            self.words.update(getattr(head, "__name__", str(head)) for head in value.heads or ())
            made = value.expression
            return [getattr(made.function, "__wrapped__", made.function), made.args, made.kwargs]
        if isinstance(value, FunctionType) and not (value.__module__ or "").startswith(_ENGINE):
            return self._read_function(value)
        if type(value) in (int, float):
            self.constants += neighbours(value)
        elif type(value) is str and len(value) < 30:
            self.words.add(value)
            self.constants.append(value)
        elif isinstance(value, type):
            self.words.add(getattr(value, "op_name", None) or value.__name__)
        elif type(value) in (set, frozenset):
            return sorted((each for each in value if type(each) in (int, float, str)), key=repr)
        elif type(value) in (tuple, list, dict):
            return [*value, *value.values()] if type(value) is dict else list(value)
        return ()

    def _read_function(self, function: FunctionType) -> list[Any]:
        found: list[Any] = [function.__defaults__]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # not yet assigned
                found.append(cell.cell_contents)
        stack = [function.__code__]
        while stack:
            code = stack.pop()
            self._code.setdefault(code, len(self._code))
            self.words.update(code.co_names)
            stack += [each for each in code.co_consts if isinstance(each, CodeType)]
            found += [each for each in code.co_consts if each is not function.__doc__]
            found += [function.__globals__.get(name) for name in code.co_names]
        return found

    def mention(self, name: str) -> bool:
        short = name.rpartition(".")[2]
        return not self.words.isdisjoint((name, short, f"{short}_"))

    def ways(self, start: Handle) -> list[Way]:
        """For each try of a rule: which it was, whether it matched, and the instructions it ran.

        Instructions tell how much of a nested pattern matched, where lines would not.
        """
        ran: set[tuple[int, int]] = set()

        def enter(frame: FrameType, event: str, argument: Any) -> Any:
            number = self._code.get(frame.f_code)
            if number is None:
                return None

            def step(frame: FrameType, event: str, argument: Any) -> Any:
                ran.add((number, frame.f_lasti))
                return step

            frame.f_trace = step
            frame.f_trace_opcodes = True
            return step

        found, outer = [], sys.gettrace()
        for place in start.walk():
            for number, rule in enumerate(self.rules):
                if rule.admits(place.ir_key):
                    ran.clear()
                    sys.settrace(enter)
                    try:
                        outcome = rule.function(place.ir_subject)
                    except Exception:  # the check meets it too, and reports it
                        outcome = None
                    finally:
                        sys.settrace(outer)
                    matched = outcome is not None and not isinstance(outcome, Failure)
                    found.append(Way(number, matched, frozenset(ran)))
        return found

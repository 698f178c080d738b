"""Inspects the code of rules, to guide generation toward inputs that they match."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from contextlib import suppress
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from ..ir import Failure, Handle, Splice
from ..strategies import Rule, Strategy
from .literals import neighbours

_ENGINE = ("stratagem.ir", "stratagem.strategies", "stratagem.drivers")


class Coverage(NamedTuple):
    """One attempt to apply a rule: its index, whether it matched, and the instructions it ran."""

    rule: int
    matched: bool
    ran: frozenset[tuple[int, int]]


class RuleInspector:
    """Collects the names and constants in the code of strategies, and measures rule coverage."""

    def __init__(self, strategies: Iterable[Strategy]) -> None:
        self.rules: list[Rule] = []
        self.names: set[str] = set()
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
        """Record any name or constant in `value`, and return the objects that it refers to."""
        if isinstance(value, Strategy):
            if isinstance(value, Rule):
                self.rules.append(value)
            self.names.update(getattr(head, "__name__", str(head)) for head in value.heads or ())
            call = value.expression
            return [getattr(call.function, "__wrapped__", call.function), call.args, call.kwargs]
        if isinstance(value, FunctionType) and not (value.__module__ or "").startswith(_ENGINE):
            return self._read_function(value)
        if type(value) in (int, float):
            self.constants += neighbours(value)
        elif type(value) is str and len(value) < 30:
            self.names.add(value)
            self.constants.append(value)
        elif isinstance(value, type):
            self.names.add(getattr(value, "op_name", None) or value.__name__)
        elif type(value) in (set, frozenset):
            return sorted((each for each in value if type(each) in (int, float, str)), key=repr)
        elif type(value) in (tuple, list, dict):
            return [*value, *value.values()] if type(value) is dict else list(value)
        return ()

    def _read_function(self, function: FunctionType) -> list[Any]:
        found: list[Any] = [function.__defaults__]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # the cell is empty
                found.append(cell.cell_contents)
        stack = [function.__code__]
        while stack:
            code = stack.pop()
            self._code.setdefault(code, len(self._code))
            self.names.update(code.co_names)
            stack += [each for each in code.co_consts if isinstance(each, CodeType)]
            found += [each for each in code.co_consts if each is not function.__doc__]
            found += [function.__globals__.get(name) for name in code.co_names]
        return found

    def mentions(self, name: str) -> bool:
        short = name.rpartition(".")[2]
        return not self.names.isdisjoint((name, short, f"{short}_"))

    def coverages(self, start: Handle) -> list[Coverage]:
        """Try each rule at each place under `start`, and return the coverage of each attempt.

        Coverage counts instructions, since lines would not show how much of a pattern matched.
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
                        outcome = rule.function(place if rule.takes_place else place.ir_subject)
                    except Exception:  # the check runs the rule too, and reports this
                        outcome = None
                    finally:
                        sys.settrace(outer)
                    matched = outcome is not None and not isinstance(outcome, Failure)
                    matched &= not (place is start and isinstance(outcome, Splice))
                    found.append(Coverage(number, matched, frozenset(ran)))
        return found

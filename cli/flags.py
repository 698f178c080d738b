"""mlir-opt's syntax for flags, translated into the syntax that argparse reads."""

from __future__ import annotations

import re
from argparse import OPTIONAL, Action, ArgumentParser
from collections.abc import Callable, Sequence
from typing import Any

PASS_FLAG = "--pass-flag"
"""A hidden flag that holds an unknown one, which may turn out to name a pass after `--load`."""

_FLAG = re.compile(r"(?:--|-(?![\d.-]))([\w.$-]+)(?:=(.*))?", re.DOTALL)
_BOOLEANS = {"": True, "true": True, "1": True, "false": False, "0": False}
_NOT_OUTPUTS = {
    "offload-livein-value-canonicalization",
    "omp-offload-privatization-prepare",
    "one-shot-bufferize",
    "openacc-legalize-data-values",
    "optimize-allocation-liveness",
    "outline-shape-computation",
    "ownership-based-buffer-deallocation",
}
"""mlir-opt's passes that start with "o". Taken for `-oOUT`, they would be skipped in silence."""


class PrintVersion(Action):
    def __init__(self, option_strings: list[str], dest: str) -> None:
        super().__init__(option_strings, dest, nargs=0, help="show the version")

    def __call__(self, parser: ArgumentParser, *_: Any) -> None:
        from importlib.metadata import version  # slow to import

        print(f"stratagem {version('stratagem')}")
        parser.exit()


class Flags:
    """The flags of a parser, which may then have one dash or two, and a value after `=`."""

    def __init__(self, parser: ArgumentParser) -> None:
        self.parser = parser
        self.actions: dict[str, Action] = {}

    def group(self, title: str | None = None) -> Callable[..., None]:
        """Return an `add_argument` function for a section of the help."""
        section = self.parser.add_argument_group(title) if title else self.parser

        def add(flag: str, **options: Any) -> None:
            self.actions[flag.lstrip("-")] = section.add_argument(flag, **options)

        return add

    def translate(self, arguments: Sequence[str]) -> list[str]:
        """Rewrite a command line. An optional value must follow `=`, so a file is never one."""
        result: list[str] = []
        for index, argument in enumerate(arguments):
            if argument == "--":
                return [*result, *arguments[index:]]
            if not (found := _FLAG.fullmatch(argument)) or argument == "-h":
                result.append(argument)
                continue
            name, value = found.groups()
            if (action := self.actions.get(name)) is None:
                is_output = argument.startswith("-o") and name not in _NOT_OUTPUTS  # -oOUT
                result.append(argument if is_output else f"{PASS_FLAG}={argument}")
                continue
            flag = action.option_strings[-1]
            if action.nargs == OPTIONAL:
                result.append(f"{flag}={value or action.const}")
            elif value is None:
                result.append(flag)
            elif action.nargs != 0:
                result.append(f"{flag}={value}")
            elif action.dest == "steps":
                result.append(f"--pass={name}{{{value}}}")
            elif value.lower() not in _BOOLEANS:
                self.parser.error(f"{flag} takes true or false, not {value!r}")
            elif _BOOLEANS[value.lower()]:
                result.append(flag)
            elif action.default is True:
                self.parser.error(f"{flag} cannot be turned off")
            else:
                result = [each for each in result if each != flag]
        return result

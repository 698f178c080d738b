"""TableGen's records, as `llvm-tblgen --dump-json` prints them."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...core.errors import ToolError
from ..tools import find_tool, run_tool


class TableGenError(Exception):
    """The declarations cannot be read. The message says why."""


class Record:
    """One `def`. A field that it lacks, or that is unset, reads as None."""

    def __init__(self, dump: dict[str, Any], name: str) -> None:
        self.dump, self.name, self.fields = dump, name, dump[name]

    def __getitem__(self, field: str) -> Any:
        return self._resolve(self.fields.get(field))

    def _resolve(self, value: Any) -> Any:
        """A reference becomes a `Record`, and a `dag` a list of (name, value)."""
        match value:
            case {"kind": "def", "def": name}:
                return Record(self.dump, name)
            case {"kind": "dag", "args": arguments}:
                return [(name, self._resolve(each)) for each, name in arguments]
            case list():
                return [self._resolve(each) for each in value]
        return value

    def is_a(self, *classes: str) -> bool:
        return any(each in self.fields["!superclasses"] for each in classes)

    def instances(self, cls: str) -> Iterator[Record]:
        """All records of a class in the same file."""
        return instances(self.dump, cls)


def instances(dump: dict[str, Any], cls: str) -> Iterator[Record]:
    return (Record(dump, name) for name in dump["!instanceof"].get(cls, ()))


def unqualified(cpp_name: str) -> str:
    """A C++ name without its namespaces."""
    return cpp_name.strip().rpartition("::")[2]


def read(path: str, includes: Sequence[str] = ()) -> dict[str, Any]:
    """The records of a `.td` file, or of a `.json` file that llvm-tblgen wrote."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise TableGenError(f"cannot read '{path}': {error.strerror}") from None
    try:
        dump = json.loads(data if path.lower().endswith(".json") else _run_tblgen(path, includes))
    except ValueError as error:
        raise TableGenError(f"'{path}' is not valid JSON: {error}") from None
    if not isinstance(dump, dict) or not isinstance(dump.get("!instanceof"), dict):
        raise TableGenError(f"'{path}' is not the output of llvm-tblgen --dump-json")
    return dump


def _own_includes(tool: str) -> Path:
    """The folder of an installation that has MLIR's own .td files, unless it is of LLVM alone."""
    return Path(tool).resolve().parents[1] / "include"


def _run_tblgen(path: str, includes: Sequence[str]) -> bytes:
    def has_mlir(tool: str) -> bool:
        return (_own_includes(tool) / "mlir").is_dir()

    try:
        tool = find_tool("llvm-tblgen", "llvm-22 and libmlir-22-dev", prefer=has_mlir)
    except ToolError as error:
        other = "You can also pass the JSON that `llvm-tblgen --dump-json` writes"
        raise TableGenError(f"{error}. {other}") from None
    source, own = Path(path).absolute(), _own_includes(tool)
    flags = [f"-I{folder}" for folder in (*includes, source.parent, own)]
    done = run_tool([tool, "--dump-json", *flags, str(source)])
    if done.returncode:
        message = done.stderr.decode(errors="replace").strip()
        hint = "\nadd its folder with -I" * ("could not find include file" in message.lower())
        raise TableGenError(f"llvm-tblgen cannot read '{path}':\n{message}{hint}")
    return done.stdout

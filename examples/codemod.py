"""Tidy the Python files of a folder through LibCST, and print the changes as a diff.

    python examples/codemod.py [FOLDER [--write]]

Comments, layout, line ends and encodings are kept. Without a folder, it tidies a sample.
It needs the package `libcst`.
"""

import argparse
import difflib
import os
import sys
from pathlib import Path

import libcst as cst
import libcst.matchers as m
from stratagem.ir import Splice
from stratagem.strategies import Failure, innermost, rule

SAMPLE = b"""\
import os, sys  # both are needed

def main( ):
    breakpoint()
    print(os.sep,  sys.argv)
"""


@rule(cst.SimpleStatementLine)
def split_import(line: cst.SimpleStatementLine) -> Splice | None:
    """import a, b => import a; import b, on two lines. The first keeps the comments."""
    match line.body:
        case [cst.Import(names=[_, _, *_] as names)]:
            first, *rest = (cst.Import([cst.ImportAlias(it.name, it.asname)]) for it in names)
            others = (cst.SimpleStatementLine([each]) for each in rest)
            return Splice(line.with_changes(body=[first]), *others)
    return None


@rule(cst.SimpleStatementLine)
def drop_breakpoint(line: cst.SimpleStatementLine) -> Splice | Failure | None:
    """Erase a line that is only `breakpoint()`. LibCST prints an empty block as `pass`."""
    if not m.matches(line, m.SimpleStatementLine([m.Expr(m.Call(m.Name("breakpoint"), []))])):
        return None
    return Failure("a comment would be lost") if m.findall(line, m.Comment()) else Splice()


def tidy(source: bytes) -> bytes:
    module = cst.parse_module(source)  # from bytes, it detects the encoding and the line ends
    result = innermost(split_import | drop_breakpoint)(module).unwrap().root
    if result is not module and module.bytes != source:
        raise ValueError("LibCST does not print this file as it was")
    return source if result is module else result.bytes


def print_diff(name: bytes, old: bytes, new: bytes) -> None:
    sides = old.splitlines(keepends=True), new.splitlines(keepends=True)
    for line in difflib.diff_bytes(difflib.unified_diff, *sides, b"a/" + name, b"b/" + name):
        ending = b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n"
        sys.stdout.buffer.write(line + ending)


def tidy_folder(folder: Path, write: bool) -> bool:
    """Return whether every file could be read. One that cannot is reported and left alone."""
    is_complete = True
    for path in sorted(folder.rglob("*.py")):
        try:
            new = tidy(old := path.read_bytes())
            print_diff(os.fsencode(path.relative_to(folder).as_posix()), old, new)
            if write and new != old:
                path.write_bytes(new)
        except (OSError, SyntaxError, ValueError, cst.ParserSyntaxError) as problem:
            print(f"{path}: error: {problem}", file=sys.stderr)
            is_complete = False
    return is_complete


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Split imports and drop breakpoints.")
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--write", action="store_true", help="change the files too")
    options = parser.parse_args()
    if options.folder is None:
        print_diff(b"sample.py", SAMPLE, tidy(SAMPLE))
    elif not options.folder.is_dir() or not any(options.folder.rglob("*.py")):
        parser.error(f"{options.folder} is not a folder of Python files")
    elif not tidy_folder(options.folder, options.write):
        sys.exit(1)

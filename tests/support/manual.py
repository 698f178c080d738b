"""Running the snippets and commands of a manual, whose checkout is at `root`."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from difflib import unified_diff

import pytest

from oracle import absent


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


def run(*arguments, cwd, **options):
    """What Python prints with these arguments. It must succeed, unless a tool is missing."""
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        check=False,
        env=os.environ | {"PYTHONUTF8": "1"},
        **options,
    )
    if done.returncode and (missing := re.search(r".* was not found: install .*", done.stderr)):
        absent(missing[0])
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_snippets(page, root):
    return run("-", cwd=root, input="\n".join(blocks(page, "python")))


def is_shown(printed, shown):
    """Whether the output is exactly these blocks. A block may leave out a last, empty line."""
    return bool(re.fullmatch("".join(rf"{re.escape(block)}\n?" for block in shown), printed))


def check_snippets(page, root):
    printed, shown = run_snippets(page, root), blocks(page, "output")
    if not is_shown(printed, shown):
        lines = "".join(shown).splitlines(), printed.splitlines()
        pytest.fail("\n".join(unified_diff(*lines, page.name, "printed", lineterm="")))


def commands(pages):
    """The command lines that read a file of `examples/`."""
    return [
        line.removeprefix("uv run ")
        for page in pages
        for block in blocks(page, "sh")
        for line in block.replace("\\\n", "").splitlines()
        if re.match(r"(uv run )?stratagem \w+ examples/", line)
    ]


def check_command(command, root, scratch):
    shutil.copytree(root / "examples", scratch / "examples")  # some commands write files
    assert run("-m", "stratagem.cli", *shlex.split(command, comments=True)[1:], cwd=scratch)

"""Upstream MLIR's tools and the corpus of real files, for tests that need an outside judge.

Where one is absent its tests skip, except in CI, where they fail.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from stratagem.ir import parse, to_text


def absent(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def tool(name):
    return shutil.which(f"{name}-22") or absent(f"{name}-22 is not installed (see .ci/run)")


def mlir_include():
    """The folder of MLIR's own .td files."""
    folder = Path(tool("llvm-tblgen")).resolve().parents[1] / "include"
    return folder if (folder / "mlir").is_dir() else absent("libmlir-22-dev is not installed")


def program(name):
    return shutil.which(name) or absent(f"{name} is not installed")


def run_mlir_opt(text, *flags):
    """The finished process, whether or not mlir-opt accepted `text`."""
    command = [tool("mlir-opt"), "--allow-unregistered-dialect", *flags]
    data = text if isinstance(text, bytes) else text.encode()
    return subprocess.run(command, input=data, capture_output=True, timeout=120, check=False)


def mlir_opt(text, *flags):
    """What mlir-opt prints for `text`, which it must accept."""
    done = run_mlir_opt(text, *flags)
    assert done.returncode == 0, done.stderr.decode(errors="replace")[:2000]
    return done.stdout.decode(errors="surrogateescape")


def judged(text, locations=False):
    """Two texts are the same program when this is equal for both."""
    return mlir_opt(text, "--mlir-print-op-generic", *["--mlir-print-debuginfo"] * locations)


def judged_together(texts, locations=False):
    """`judged` for several texts, in one run of mlir-opt: starting it is most of the cost."""
    marker = "// the next file"
    data = f"\n{marker}\n".join(texts).encode(errors="surrogateescape")
    flags = [f"--split-input-file={marker}", f"--output-split-marker={marker}"]
    flags += ["--mlir-print-op-generic", *["--mlir-print-debuginfo"] * locations]
    return [each.strip() for each in mlir_opt(data, *flags).split(marker)]


def up_to_stablehlo(text):
    """What mlir-opt printed, less the differences that it sees only because it lacks StableHLO.

    Those are spacing in attributes, and whether a property was written among the attributes.
    """
    is_affected = re.search(r"(stable|c)hlo[.<]", text)
    return to_text(parse(text), generic=True, locations="loc(" in text) if is_affected else text


def corpus(folder):
    """The files of one folder of the corpus, as pytest parameters to hand to `corpus_file`."""
    root = os.environ.get("STRATAGEM_CORPUS")
    files = sorted(Path(root, folder).glob("*.mlir")) if root else []
    return [pytest.param(file, id=file.stem) for file in files] or [pytest.param(None, id="absent")]


def corpus_file(path):
    if os.environ.get("STRATAGEM_CORPUS") == "":
        pytest.skip("STRATAGEM_CORPUS is empty, which turns the corpus off")
    return path or absent("STRATAGEM_CORPUS does not name the corpus of MLIR files")


def corpus_chunks(path):
    """The programs in a file that holds several."""
    return re.split(r"(?m)^// -----\n", corpus_file(path).read_text("utf-8"))


CASES = sorted(Path(__file__).parents[1].glob("cases/*.mlir"))
"""Programs that each expose a kind of miscompilation."""


def expected(case):
    """What the `@main` of one of the `CASES` returns."""
    return int(re.search(r"// EXPECT: *(-?\d+)", case.read_text("utf-8"))[1])


def run_natively(text, result="i32"):
    """What mlir-runner prints for `@main`, with no optimisation of MLIR's on the way."""
    lowering = "arith-expand convert-scf-to-cf convert-to-llvm reconcile-unrealized-casts"
    lowered = mlir_opt(text, *(f"--{name}" for name in lowering.split()))
    command = [tool("mlir-runner"), "-e", "main", f"--entry-point-result={result}"]
    done = subprocess.run(
        command, input=lowered, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stderr[:2000]
    return done.stdout.strip()

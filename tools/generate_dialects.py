"""Generate the built-in dialects again: `python tools/generate_dialects.py STABLEHLO [NAME...]`.

STABLEHLO is a checkout of openxla/stablehlo. MLIR's declarations are read from Debian's
libmlir-22-dev. For each dialect, it writes `generated.py`, and the list of exports in
`__init__.pyi`, where a hand-written subclass takes the place of the generated class of its name.
It also lists the fields of all ops for type checkers.
"""

import ast
import subprocess
import sys
import textwrap
from pathlib import Path

from stratagem.ir.mlir.store.registry import all_op_names, definition
from stratagem.ir.mlir.tablegen.module import generate

DIALECTS = Path(__file__).parents[1] / "dialects"
FIELD_NAMES = DIALECTS.parent / "ir/mlir/ssa/field_names.pyi"
MLIR = Path("/usr/lib/llvm-22/include/mlir/Dialect")
LLVM_NOTICE = (
    "The declarations are those of MLIR 22, part of the LLVM Project, under the Apache License "
    "v2.0 with LLVM Exceptions: see THIRD_PARTY.md."
)
STABLEHLO_NOTICE = (
    "The declarations are those of openxla/stablehlo, by the StableHLO Authors and the TensorFlow "
    "Authors, under the Apache License v2.0: see THIRD_PARTY.md."
)
MARK = "# isort: split\n# The imports below are written by tools/generate_dialects.py.\n"


def sources(stablehlo: Path) -> dict[str, list[Path]]:
    extensions = sorted(MLIR.rglob("*Ops.td"))
    linalg_parts = "", "Structured", "Relayout"
    return {
        "affine": [MLIR / "Affine/IR/AffineOps.td"],
        "bufferization": [MLIR / "Bufferization/IR/BufferizationOps.td"],
        "chlo": [stablehlo / "stablehlo/dialect/ChloOps.td"],
        "complex": [MLIR / f"Complex/IR/Complex{part}.td" for part in ("Ops", "Attributes")],
        "index": [MLIR / "Index/IR/IndexOps.td"],
        "linalg": [MLIR / f"Linalg/IR/Linalg{part}Ops.td" for part in linalg_parts],
        "stablehlo": [stablehlo / "stablehlo/dialect/StablehloOps.td"],
        "transform": [path for path in extensions if "TransformDialect.td" in path.read_text()],
        "ub": [MLIR / "UB/IR/UBOps.td"],
        "vector": [MLIR / "Vector/IR/VectorOps.td"],
    }


def module_source(name: str, stablehlo: Path) -> str:
    notice = STABLEHLO_NOTICE if name.endswith("hlo") else LLVM_NOTICE
    paths = list(map(str, sources(stablehlo)[name]))
    return generate(paths, [str(stablehlo)], name, notice, package="...ir").source


def classes_in(path: Path) -> list[str]:
    statements = ast.parse(path.read_text("utf-8")).body
    return [each.name for each in statements if isinstance(each, ast.ClassDef)]


def write_exports(folder: Path) -> None:
    homes = dict.fromkeys(classes_in(folder / "generated.py"), "generated")
    for path in sorted(set(folder.rglob("*.py")) - {folder / "generated.py"}):
        module = ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
        homes |= {name: module for name in classes_in(path) if name in homes}
    stub = folder / "__init__.pyi"
    kept = stub.read_text("utf-8").partition("# isort: split")[0] if stub.exists() else ""
    imports = [f"from .{module} import {name} as {name}\n" for name, module in homes.items()]
    stub.write_text(kept + MARK + "".join(imports), "utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "check", "-q", "--fix", stub], check=True)
    subprocess.run([sys.executable, "-m", "ruff", "format", "-q", stub], check=True)


def write_field_names() -> None:
    """List the fields of all built-in ops, in the first paragraph of the stub's class."""
    fields = {field for name in all_op_names() for field in definition(name).fields}
    lines = textwrap.wrap(" ".join(f"{field}=" for field in sorted(fields)), 72)
    listing = "".join(f"    {line.replace('=', ' =')} _\n" for line in lines)
    before, rest = FIELD_NAMES.read_text("utf-8").split("()\n\n", 1)
    FIELD_NAMES.write_text(f"{before}()\n\n{listing}\n{rest.split(chr(10) * 2, 1)[1]}", "utf-8")


if __name__ == "__main__":
    checkout, names = Path(sys.argv[1]), sys.argv[2:]
    for name in names or sources(checkout):
        (DIALECTS / name).mkdir(exist_ok=True)
        (DIALECTS / name / "generated.py").write_text(module_source(name, checkout), "utf-8")
        write_exports(DIALECTS / name)
    write_field_names()

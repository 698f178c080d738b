"""Bufferising and lowering to an object file, with `mlir-opt` and `mlir-runner`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from subprocess import CompletedProcess

from ...ir import Type
from ...ir.mlir.attributes import MemRefType, TensorType
from ...ir.mlir.tools import find_tool, run_tool
from ..errors import Unsupported
from ..python.plan import attribute
from .source import Source, is_external, link_name

_PACKAGE = "mlir-22-tools"

_MODULE = """\
module attributes {{transform.with_named_sequence}} {{
{symbols}
llvm.func @stratagem.nothing() {{ llvm.return }}
transform.named_sequence private @__transform_main(
    %root: !transform.any_op {{transform.readonly}}) {{
{script}
transform.yield
}}
}}
{resources}
"""
_FOR_EACH = """\
%{name} = transform.structured.match ops{{["{name}"]}} in %root : (!any) -> !transform.op<"{name}">
transform.foreach %{name} : !transform.op<"{name}"> {{
^bb0(%op: !transform.op<"{name}">):
  {action}
}}"""
_DECOMPOSITIONS = {
    "linalg.softmax": 'transform.structured.decompose_interface %op : (<"linalg.softmax">) -> !any',
    "linalg.pack": 'transform.structured.lower_pack %op : (<"linalg.pack">)'
    ' -> (<"tensor.pad">, <"tensor.expand_shape">, <"linalg.transpose">)',
    "linalg.unpack": 'transform.structured.lower_unpack %op : (<"linalg.unpack">) -> ('
    '<"tensor.empty">, <"linalg.transpose">, <"tensor.collapse_shape">, <"tensor.extract_slice">)',
    "vector.scan": "%f = transform.get_parent_op %op {isolated_from_above}"
    ' : (<"vector.scan">) -> !any\n'
    "transform.apply_patterns to %f { transform.apply_patterns.vector.lower_scan } : !any",
}
"""The ops that no pass lowers. `<"name">` is short for the type of a handle to that op."""

# Passes are separated by spaces, and their options by semicolons.
_DECOMPOSE = "transform-interpreter symbol-dce"
_BUFFERISE = """
    convert-elementwise-to-linalg
    one-shot-bufferize{bufferize-function-boundaries;allow-return-allocs-from-loops;\
function-boundary-type-conversion=identity-layout-map}
    canonicalize cse canonicalize scf-forall-to-for
"""
_DEALLOCATE = """
    func.func(buffer-loop-hoisting) ownership-based-buffer-deallocation canonicalize
    buffer-deallocation-simplification
"""
# Not arith-expand, whose maximumf and minimumf mistake the order of the zeros.
_LOWER = """
    expand-realloc bufferization-lower-deallocations convert-bufferization-to-memref
    convert-linalg-to-loops func.func(lower-vector-multi-reduction,lower-vector-mask)
    canonicalize cse convert-vector-to-scf{full-unroll}
    memref-expand expand-strided-metadata affine-expand-index-ops lower-affine
    convert-complex-to-standard math-expand-ops{ops=clampf} convert-math-to-funcs
    convert-math-to-llvm{approximate-log1p=false} convert-math-to-libm convert-scf-to-cf
    convert-vector-to-llvm{vector-contract-lowering=outerproduct} convert-to-llvm
    reconcile-unrealized-casts
"""
_UNSOUND = """
    IndexCastOfIndexCast IndexCastUIOfIndexCastUI TruncFSIToFPToSIToFP TruncFUIToFPToUIToFP
    AddIAddConstant AddISubConstantLHS AddISubConstantRHS MulIMulIConstant SubILHSAddConstant
    SubILHSSubConstantLHS SubILHSSubConstantRHS SubIRHSAddConstant SubIRHSSubConstantLHS
    SubIRHSSubConstantRHS
"""
"""Patterns of `canonicalize` that skip a narrowing or a rounding, or regroup but keep `nsw`."""


def write_object(source: Source, path: Path) -> None:
    """Compile for this machine's processor. Raises `Unsupported` at the op that is refused."""
    lowered = _lower(source)
    # The runner is the only code generator in the package. It must be given something to run.
    command = [find_tool("mlir-runner", _PACKAGE), "-O3", "-e", "stratagem.nothing"]
    command += ["--entry-point-result=void", "--dump-object-file", f"--object-filename={path}"]
    command += [f"--shared-libs={library}" for library in support_libraries()]
    done = run_tool(command, lowered)
    if done.returncode:
        raise _not_translated(source, lowered, done.stderr.decode(errors="replace"))


def support_libraries() -> list[Path]:
    """MLIR's libraries for `bf16` and for printing."""
    folder = Path(find_tool("mlir-runner", _PACKAGE)).resolve().parents[1] / "lib"
    names = ("float16_utils", "c_runner_utils", "runner_utils")
    return [path for name in names for path in sorted(folder.glob(f"libmlir_{name}.so*"))[-1:]]


def _lower(source: Source) -> bytes:
    names = {op.name for op in source.ops.values()}
    steps = [_FOR_EACH.format(name=n, action=a) for n, a in _DECOMPOSITIONS.items() if n in names]
    script = re.sub(r'(?<!op)<"', '!transform.op<"', "\n".join(steps))
    script = script.replace("!any", "!transform.any_op")
    text = _MODULE.format(symbols=source.symbols, script=script, resources=source.resources)
    for passes in _pipelines(source):
        pipeline = f"--pass-pipeline=builtin.module({passes})"
        done = _mlir_opt(text.encode(errors="surrogateescape"), pipeline, "--emit-bytecode")
        if not done.returncode:
            return done.stdout
    errors = done.stderr.decode(errors="replace")
    if line := re.match(r"<stdin>:(\d+)", errors):  # the parser has not read the op's location
        errors += "\n".join(text.split("\n")[int(line[1]) - 1 :])
    raise _refusal(source, errors)


def _pipelines(source: Source) -> Iterator[str]:
    """The pipelines to try. Without deallocation, buffers last until the call returns.

    Deallocation refuses loops of branches and `memref.dealloc`. It also copies a memref that a
    function returns but did not allocate, and frees one that is stored, which changes the meaning.
    """
    escaping: list[Type] = []
    has_tensors = False
    for op in source.ops.values():
        types = [each.type for each in (*op.operands, *op.results)]
        if op.name == "func.func":
            signature = attribute(op, "function_type").type
            types += (*signature.inputs, *signature.results)
            escaping += signature.results
        has_tensors |= any(isinstance(each, TensorType) for each in types)
        escaping += (each.element for each in types if isinstance(each, MemRefType))
    if has_tensors and not any(isinstance(each, MemRefType) for each in escaping):
        yield _joined(f"{_DECOMPOSE} {_BUFFERISE} {_DEALLOCATE} {_LOWER}")
    yield _joined(f"{_DECOMPOSE} {_BUFFERISE * has_tensors} {_LOWER}")


def _joined(passes: str) -> str:
    disabled = ",".join(f"(anonymous namespace)::{name}" for name in _UNSOUND.split())
    text = ",".join(passes.split()).replace(";", " ")
    return text.replace("canonicalize", "canonicalize{disable-patterns={" + disabled + "}}")


def _mlir_opt(data: bytes, *flags: str) -> CompletedProcess[bytes]:
    always = "--allow-unregistered-dialect", "--mlir-disable-threading"
    return run_tool([find_tool("mlir-opt", _PACKAGE), *always, *flags], data)


def _refusal(source: Source, errors: str) -> Unsupported:
    if found := re.search(r"(?m)^.*?error: (.*)", errors):
        return source.refusal(found[1], errors[found.start() :])
    return source.refusal(errors.strip(), errors)


def _not_translated(source: Source, lowered: bytes, errors: str) -> Unsupported:
    if missing := re.search(r"Symbols not found: \[ (.*) \]", errors):
        for op in source.ops.values():
            is_symbol = op.traits.symbol and is_external(op)
            if is_symbol and link_name(op) in missing[1].replace("_mlir_ciface_", "").split(", "):
                return Unsupported.at(op, "is external, and no library defines it")
    flags = "--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"
    text = _mlir_opt(lowered, *flags).stdout.decode(errors="replace")
    if left := re.search(r'(?m)^ *(?:%[^="]*= )?"(?!llvm\.|builtin\.)([^"]*)"', text):
        return source.refusal(f"MLIR does not lower '{left[1]}'", text[left.start() :])
    return _refusal(source, errors)

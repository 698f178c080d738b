"""Comparing the backend with mlir-runner, on many calls at once."""

import subprocess
from pathlib import Path

from stratagem.backends import UndefinedBehaviour, compile_module
from stratagem.ir import parse
from stratagem.ir.mlir.attributes import as_type

from oracle import mlir_opt, tool

# Not arith-expand, whose maximumf and minimumf mistake the order of the zeros.
_LOWERING = "convert-math-to-funcs convert-scf-to-cf convert-to-llvm reconcile-unrealized-casts"


def printed_natively(text, *first):
    """The integers that `@main` prints with `vector.print`."""
    lowered = mlir_opt(text, *first, *(f"--{name}" for name in _LOWERING.split()))
    runner = tool("mlir-runner")
    folder = Path(runner).resolve().parent.parent / "lib"
    library = min(folder.glob("libmlir_c_runner_utils.so*"))
    command = [runner, "-e", "main", "--entry-point-result=void", f"--shared-libs={library}"]
    done = subprocess.run(
        command, input=lowered, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stderr[:2000]
    return list(map(int, done.stdout.split()))


def bits_type(type_):
    return f"i{as_type(type_).width}"


def is_float(type_):
    return type_[0] in "fb"


def as_double(bits, type_):
    return as_type(type_).from_bits(bits % (1 << as_type(type_).width))


class Batch:
    """Ops, each with rows of operands. All values cross as bit patterns."""

    def __init__(self, *lowering):
        self.lowering = lowering
        self.cases = []

    def add(self, text, inputs, outputs, rows):
        """`text` is the right-hand side of an op on %x0, %x1 and so on."""
        self.cases.append((text, inputs, outputs, list(rows)))

    @staticmethod
    def _cast(type_):
        return "arith.index_cast" if type_ == "index" else "arith.bitcast"

    def _function(self, n, text, inputs, outputs):
        lines = [
            f"%x{i} = {self._cast(t)} %a{i} : {bits_type(t)} to {t}" for i, t in enumerate(inputs)
        ]
        lines.append(f"%y:{len(outputs)} = {text}")
        lines += [
            f"%r{i} = {self._cast(t)} %y#{i} : {t} to {bits_type(t)}" for i, t in enumerate(outputs)
        ]
        taken = ", ".join(f"%a{i}: {bits_type(t)}" for i, t in enumerate(inputs))
        given, types = ", ".join(f"%r{i}" for i in range(len(outputs))), _types(outputs)
        lines.append(f"return {given} : {types}")
        return f"func.func @f{n}({taken}) -> ({types}) {{\n" + "\n".join(lines) + "\n}\n"

    @staticmethod
    def _loop(n, inputs, outputs, rows):
        """A function that prints the results for each row, in 64-bit pieces."""
        tables, lines = [], []
        for i, type_ in enumerate(inputs):
            memref = f"memref<{len(rows)}x{bits_type(type_)}>"
            column = [row[i] for row in rows]
            tables.append(f"memref.global constant @t{n}_{i} : {memref} = dense<{column}>")
            lines.append(f"%m{i} = memref.get_global @t{n}_{i} : {memref}")
            lines.append(f"%a{i} = memref.load %m{i}[%i] : {memref}")
        arguments = ", ".join(f"%a{i}" for i in range(len(inputs)))
        signature = f"({_types(inputs)}) -> ({_types(outputs)})"
        lines.append(f"%r:{len(outputs)} = func.call @f{n}({arguments}) : {signature}")
        for i, type_ in enumerate(outputs):
            lines.append(f"%w{i} = arith.extsi %r#{i} : {bits_type(type_)} to i256")
            lines.append(f"func.call @show(%w{i}) : (i256) -> ()")
        return "\n".join(tables) + (
            f"""
            func.func @loop{n}() {{
              %0 = arith.constant 0 : index
              %1 = arith.constant 1 : index
              %n = arith.constant {len(rows)} : index
              scf.for %i = %0 to %n step %1 {{ {" ".join(lines)} }}
              return
            }}
            """
        )

    def compare(self):
        """For each defined result: the op, its operands, the type, our bits and mlir-runner's."""
        text = "".join(self._function(n, *case[:3]) for n, case in enumerate(self.cases))
        compiled, ours = compile_module(parse(text)), []
        for n, (op, inputs, outputs, rows) in enumerate(self.cases):
            defined = []
            for row in rows:
                try:
                    results = compiled[f"f{n}"](*row)
                except UndefinedBehaviour:
                    continue
                defined.append(row)
                for type_, result in zip(outputs, results if len(outputs) > 1 else [results]):
                    ours.append((op, row, type_, -result if type(result) is bool else result))
            # Which rows are undefined is tested elsewhere. Here, most must count.
            assert len(defined) >= len(rows) // 8 and defined, op
            text += self._loop(n, inputs, outputs, defined)
        calls = " ".join(f"call @loop{n}() : () -> ()" for n in range(len(self.cases)))
        text += f"{_SHOW} func.func @main() {{ {calls} return }}"
        pieces = printed_natively(text, *self.lowering)
        theirs = [high << 64 | low % 2**64 for low, high in zip(pieces[::2], pieces[1::2])]
        return [(*mine, native) for mine, native in zip(ours, theirs, strict=True)]


def _types(types):
    return ", ".join(map(bits_type, types))


_SHOW = """
func.func @show(%x: i256) {
  %c64 = arith.constant 64 : i256
  %rest = arith.shrsi %x, %c64 : i256
  %low = arith.trunci %x : i256 to i64
  %high = arith.trunci %rest : i256 to i64
  vector.print %low : i64
  vector.print %high : i64
  return
}
"""

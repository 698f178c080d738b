"""Random loop nests and pairs of loops that read and write two arrays."""

import numpy as np
from stratagem.backends import compile_module
from stratagem.ir import parse

BIG = "memref<64x64xi32>"


def random_body(rng, counters, carried):
    """A load and a store at small linear subscripts, and an update of the carried value."""
    lines = []

    def subscript(usual):
        name = f"%s{len(lines)}"
        lines.append(f"{name} = arith.constant {30 + rng.choice([0, 0, 0, 1, -1])} : index")
        for counter in counters:
            scale = rng.choice([0, 1, -1, 2]) if rng.random() < 0.25 else int(counter == usual)
            lines.append(f"""{name}k = arith.constant {scale} : index
                {name}m = arith.muli {counter}, {name}k : index
                {name}a = arith.addi {name}, {name}m : index""")
            name += "a"
        return name

    def cell():
        return f"%{rng.choice('AAB')}[{subscript(counters[0])}, {subscript(counters[-1])}] : {BIG}"

    source, target = cell(), cell()
    return f"""{chr(10).join(lines)}
        %old = memref.load {source}
        %where = arith.index_cast {rng.choice(counters)} : index to i32
        %big = arith.muli %old, %three : i32
        %new = arith.addi %big, %where : i32
        memref.store %new, {target}
        %next = arith.{rng.choice(["addi", "addi", "xori", "maxsi", "subi"])} %new, {carried} : i32
        scf.yield %next : i32"""


def random_program(rng, fusing):
    def bounds():
        low, high = rng.choice(["%c0", "%c1", "%low"]), rng.choice(["%c5", "%c5", "%n"])
        return f"{low} to {high} step {rng.choice(['%c1', '%c1', '%c2', '%step'])}"

    def loop(name, bounds, start, body):
        return f"""%r{name} = scf.for %{name} = {bounds} iter_args(%a{name} = {start}) -> i32 {{
            {body} }}"""

    if fusing:
        shared = bounds()
        loops = "\n".join(
            loop(name, shared, "%three", random_body(rng, [f"%{name}"], f"%a{name}"))
            for name in "ij"
        )
        loops += "\n%result = arith.subi %ri, %rj : i32"
    else:
        inner = loop("j", bounds(), "%ai", random_body(rng, ["%i", "%j"], "%aj"))
        loops = loop("i", bounds(), "%three", f"{inner}\nscf.yield %rj : i32")
        loops += "\n%result = arith.addi %ri, %three : i32"
    return parse(f"""
    func.func @f(%A: {BIG} {{llvm.noalias}}, %B: {BIG}, %low: index, %n: index, %step: index)
        -> i32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c5 = arith.constant 5 : index
      %three = arith.constant 3 : i32
      {loops}
      return %result : i32
    }}""")


def outcomes(module):
    function, found = compile_module(module)["f"], []
    for bounds in (-2, 6, 1), (-1, 7, 3), (2, 0, 2):
        a = np.arange(64 * 64, dtype=np.int32).reshape(64, 64)
        b = a * a
        found.append((function(a, b, *bounds), a.tobytes(), b.tobytes()))
    return found

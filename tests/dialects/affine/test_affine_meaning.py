"""Random affine programs give mlir-runner's results, before and after each pass."""

import random
from functools import cache
from itertools import count

import pytest
from stratagem.backends import UndefinedBehaviour, compile_module
from stratagem.dialects import func
from stratagem.drivers import canonicalize, cse, loop_invariant_code_motion
from stratagem.ir import parse, to_text, verify

from oracle import mlir_opt, run_natively

SEEDS = 24
MEMREF = "memref<8xindex>"
REDUCTIONS = ["addi", "muli", "andi", "ori"]
INDEX = ["add", "sub", "mul", "and", "xor", "maxs", "minu"]
DIVISIONS = ["divs", "divu", "ceildivs", "floordivs", "rems", "remu", "shl", "shrs", "shru"]


class Generator:
    """Each statement defines one index, and a block yields a hash of them all."""

    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), count()
        self.pick, self.between = self.random.choice, self.random.randint

    def name(self):
        return f"%v{next(self.numbers)}"

    def expression(self, leaves, depth=2):
        if not depth or self.random.random() < 0.25:
            return self.pick([*leaves, *leaves, str(self.between(-3, 5))])
        a, b = (self.expression(leaves, depth - 1) for _ in range(2))
        kind = self.pick(["+", "+", "-", "*", "floordiv", "ceildiv", "mod"])
        return f"({a} {kind} {b if kind in '+-' else self.between(1, 4)})"

    def applied(self, dims, symbols, *forms, keyword="map"):
        results = ", ".join(form.format(self.expression("abs")) for form in forms)
        text = f"affine_{keyword}<(a, b)[s] {'->' if keyword == 'map' else ':'} ({results})>"
        return f"{text}({self.pick(dims)}, {self.pick(dims)})[{self.pick(symbols)}]"

    def block(self, dims, symbols, depth, start, end="affine.yield"):
        dims, symbols, lines = list(dims), list(symbols), []
        for _ in range(self.between(2, 4)):
            name, mixed = self.name(), self.name()
            lines.append(self.statement(name, dims, symbols, depth))
            lines.append(f"{mixed} = func.call @mix({start}, {name}) : (index, index) -> index")
            start = mixed
        return "{\n" + "\n".join(lines) + f"\n{end} {start} : index }}"

    def statement(self, name, dims, symbols, depth):
        i, x, y = self.name(), self.pick(dims), self.pick(dims)

        def applied(*forms, **options):
            return self.applied(dims, symbols, *forms, **options)

        def block(start, *counters):
            return self.block([*dims, *counters * 3], symbols, depth - 1, start)

        match self.between(0, 10 if depth else 6):
            case 0 | 1:
                text = f"{name} = affine.apply {applied('{}')}"
                dims += name, name
                return text
            case 2:
                return f"{name} = affine.{self.pick(['min', 'max'])} {applied('{}', '{}', '{}')}"
            case 3:
                a, b = (f"%m[{self.expression(dims)} mod 8] : {MEMREF}" for _ in range(2))
                return f"affine.store {x}, {a} {name} = affine.load {b}"
            case 4:
                dims += f"{i}#0", f"{i}#1", name
                return (
                    f"{i}:3 = affine.delinearize_index {x} into (%c3, 2) : index, index, index "
                    f"{name} = affine.linearize_index [{i}#2, {y}, {i}#0] by (2, 5, %c3) : index"
                )
            case 5:
                kind = self.pick(INDEX + DIVISIONS)
                return f"{name} = index.{kind} {x}, {y if kind in INDEX else '%c3'}"
            case 6:
                return f"{name} = func.call @count({x}, {y}) : (index, index) -> index"
            case 7:
                test = applied("{} >= 0", self.pick(["1 >= 0", "{} mod 2 == 0"]), keyword="set")
                return f"{name} = affine.if {test} -> index {block(x)} else {block(y)}"
            case 8:
                bounds = f"(max({x} mod 3, 1), 0) to (min({y}, 4), %c3) step (1, 2)"
                body = block(f"{i}b", i).rpartition("affine.yield")
                return f"""{i}r = affine.parallel ({i}, {i}b) = {bounds}
                    reduce ("{self.pick(REDUCTIONS)}") -> i64 {body[0]}
                  {i}y = index.casts {body[2].split()[0]} : index to i64
                  affine.yield {i}y : i64
                }}
                {name} = index.casts {i}r : i64 to index"""
        near = f"affine_map<(d) -> (d)>({x}) to affine_map<(d) -> (d + {self.between(0, 3)})>({x})"
        bounds = self.pick([near, f"max {applied('{}', '-1')} to min {applied('{}', '3')}"])
        return (
            f"{name} = affine.for {i} = {bounds} step {self.between(1, 2)} "
            f"iter_args({i}a = {y}) -> index {block(f'{i}a', i)}"
        )


@cache
def program():
    """Only small numbers reach affine expressions, so that none overflows."""
    values = ["%n", "%c3", "%c0"]
    text = f"memref.global @m : {MEMREF} = dense<1>"
    calls = ""
    for seed in range(SEEDS):
        body = Generator(seed).block(values, values, 2, "%n", "return")
        text += f"""
        func.func @f{seed}(%n: index, %m: {MEMREF}) -> index {{
          %c0 = arith.constant 0 : index  %c3 = index.constant 3 {body[1:]}"""
        calls += f"""
          %n{seed} = arith.constant {seed % 9 - 3} : index
          %x{seed} = call @f{seed}(%n{seed}, %m) : (index, {MEMREF}) -> index
          %h{seed + 1} = call @mix(%h{seed}, %x{seed}) : (index, index) -> index"""
    return f"""{text}
    func.func @mix(%a: index, %b: index) -> index attributes {{no_inline}} {{
      %k = arith.constant 31 : index  %c = arith.muli %a, %k : index  %d = index.add %b, %c
      return %d : index
    }}
    func.func @count(%a: index, %b: index) -> index {{
      %r = affine.for %i = 0 to min affine_map<(d) -> (d, 3)>(%a) iter_args(%x = %b) -> index {{
        %y = affine.apply affine_map<(d)[s] -> (d + s)>(%x)[%b]
        affine.yield %y : index
      }}
      return %r : index
    }}
    func.func @main() -> i64 {{
      %m = memref.get_global @m : {MEMREF}  %h0 = arith.constant 0 : index {calls}
      %r = index.casts %h{SEEDS} : index to i64
      return %r : i64
    }}"""


@cache
def expected():
    # The first pass leaves subscripts that are not dimensions.
    flags = "--affine-expand-index-ops", "--lower-affine", "--verify-each=false"
    lowered = mlir_opt(to_text(parse(program()), generic=True), *flags)
    return int(run_natively(lowered, "i64"))


def test_the_backend_agrees_with_mlir_runner():
    assert compile_module(parse(program())).main() == expected()


@pytest.mark.parametrize(
    "strategy", [canonicalize, func.inline >> loop_invariant_code_motion >> canonicalize >> cse]
)
def test_passes_keep_the_result(strategy):
    verify(module := strategy(parse(program())).root)
    assert compile_module(module).main() == expected()
    assert mlir_opt(to_text(module)).count("affine.apply") < program().count("affine.apply")


@pytest.mark.parametrize(
    ("expression", "x", "message"),
    [
        ("7 mod s", -2, "not positive"),
        ("7 ceildiv s", 0, "not positive"),
        ("s * 4", 2**62, "overflows"),
    ],
)
def test_undefined_expressions(expression, x, message):
    text = f"""func.func @f(%x: index) -> index {{
      %y = affine.max affine_map<()[s] -> ({expression}, 0)>()[%x]
      return %y : index
    }}"""
    with pytest.raises(UndefinedBehaviour, match=message):
        compile_module(parse(text)).f(x)


@pytest.mark.parametrize(
    ("kind", "type_", "x", "total"),
    [
        ("addf", "f32", -2, -4),
        ("mulf", "f32", -2, 4),
        ("maximumf", "f32", -2, -2),
        ("minimumf", "f32", 2, 2),
        ("maxs", "si8", -128, -128),
        ("mins", "si8", 127, 127),
        ("maxu", "ui8", 0, 0),
        ("minu", "ui8", 255, 255),
    ],
)
def test_a_reduction_starts_from_its_identity(kind, type_, x, total):
    text = f"""func.func @f(%x: {type_}) -> {type_} {{
      %y = affine.parallel (%i) = (0) to (2) reduce ("{kind}") -> {type_} {{
        affine.yield %x : {type_}
      }}
      return %y : {type_}
    }}"""
    assert compile_module(parse(text)).f(x) == total


@pytest.mark.parametrize("strategy", [cse, loop_invariant_code_motion], ids=str)
@pytest.mark.parametrize("form, expected", [("s + 1", 3 + 4 + 5), ("s * s", 4 + 9 + 16)])
def test_an_apply_stays_valid_when_its_symbol_becomes_a_dimension(strategy, form, expected):
    module = parse(f"""func.func @f(%n: i32) -> (index, index) {{
      %outer = arith.index_cast %n : i32 to index
      %total = affine.for %i = 0 to 3 iter_args(%sum = %outer) -> index {{
        %inner = arith.index_cast %n : i32 to index
        %s = affine.apply affine_map<(a, b) -> (a + b)>(%i, %inner)
        %x = affine.apply affine_map<()[s] -> ({form})>()[%s]
        %next = arith.addi %sum, %x : index
        affine.yield %next : index
      }}
      return %outer, %total : index, index
    }}""")
    assert mlir_opt(to_text(module))
    result = strategy(module).unwrap()
    assert result != module and mlir_opt(to_text(result))
    assert compile_module(result).f(2) == (2, 2 + expected)

"""Hoisting in one walk gives what hoisting loop by loop does, in linear work."""

import random

from stratagem.drivers import loop_invariant_code_motion, one_shot
from stratagem.drivers.mlir.licm import _is_safe
from stratagem.ir import parse, to_text, verify
from stratagem.listeners import Trace
from stratagem.strategies import rule

from languages import function
from whole_programs import program
from work import calls_made

ARGUMENTS = "%a: i32, %c: i1, %m: memref<i32>"


def is_invariant(candidate, loop):
    for op in candidate.walk():
        homes = [value.op or value.block.parent for value in op.operands]
        if not _is_safe(op) or any(loop.encloses(h) and not candidate.encloses(h) for h in homes):
            return False
    return True


@rule
def hoist_one_level(loop):
    here = loop
    for inner in loop.children() if loop.traits.loop else ():
        inner = inner.track(here)
        if not inner.traits.terminator and is_invariant(inner, here):
            here = here.track(inner.move(before=here))
    return here


def in_function(body):
    return function(f"%one = arith.constant 1 : i32\n{body}\nreturn %a : i32", ARGUMENTS)


def random_body(rng, values, depth):
    lines, values = [], list(values)
    for _ in range(rng.randint(1, 4)):
        name, x, y = f"%v{rng.getrandbits(40)}", rng.choice(values), rng.choice(values)
        kind = rng.choice(["addi"] * 4 + ["divsi", "load"] + ["for", "for", "if"] * (depth > 0))
        if kind == "for":
            inside = random_body(rng, [*values, f"{name}i"], depth - 1)
            bound = rng.choice(["%a", x])
            lines.append(f"scf.for {name}i = %one to {bound} step %one : i32 {{\n{inside}\n}}")
        elif kind == "if":
            lines.append(f"scf.if %c {{\n{random_body(rng, values, depth - 1)}\n}}")
        else:
            op = "memref.load %m[] : memref<i32>"
            lines.append(f"{name} = {op if kind == 'load' else f'arith.{kind} {x}, {y} : i32'}")
            values.append(name)
    return "\n".join(lines)


def test_it_equals_its_definition_wherever_it_starts():
    modules = [in_function(random_body(random.Random(n), ["%a", "%one"], 4)) for n in range(30)]
    changed = 0
    for module in [*modules, *(parse(program(seed, 16)) for seed in range(2))]:
        for start in [op for op in module.walk() if op.regions][:5]:
            result = loop_invariant_code_motion(start)
            assert to_text(result.root) == to_text(one_shot(hoist_one_level)(start).root)
            changed += result is not start
    assert changed > 40


def nest(depth):
    """Each loop has an op that leaves the whole nest, and one that needs the first counter."""
    level = """scf.for %i{0} = %one to %a step %one : i32 {{
      %top{0} = arith.addi %a, %a : i32
      %first{0} = arith.addi %top{0}, %i0 : i32
      %own{0} = arith.addi %first{0}, %i{0} : i32"""
    return in_function("\n".join(map(level.format, range(depth))) + "}" * depth)


def test_the_work_is_linear_in_the_depth():
    def work(depth):
        module = nest(depth)
        return calls_made(lambda: loop_invariant_code_motion(module))

    work(2)
    assert work(900) < 10.5 * work(90)


def test_an_op_moves_once():
    trace = Trace()
    verify(loop_invariant_code_motion(nest(5), listeners=[trace]).root)
    tops, firsts, loops = 5, 4, 3
    assert [event.kind for event in trace.events] == ["modify"] * (tops + firsts + loops)

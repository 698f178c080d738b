"""The three rules for MLIR, as a user of Stratagem would write them, and the work to time."""

import operator
import os
import tracemalloc

from stratagem.dialects import arith
from stratagem.drivers import canonicalize, cse, greedy
from stratagem.ir import Op, parse, to_text, verify
from stratagem.listeners import Trace
from stratagem.strategies import choice, normalize, rule

from engines import Engine, Measured, whole
from timing import timed

OPERATIONS = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
}


@rule("arith.addi")
def add_zero(op: Op) -> Op | None:
    x, y = op.operands
    return op.replace(x) if arith.constant_value(y) == 0 else None


@rule("arith.muli")
def mul_one(op: Op) -> Op | None:
    x, y = op.operands
    return op.replace(x) if arith.constant_value(y) == 1 else None


@rule(*OPERATIONS)
def fold(op: Op) -> Op | None:
    x, y = op.operands
    if (a := arith.constant_value(x)) is None or (b := arith.constant_value(y)) is None:
        return None
    return op.replace(arith.constant(OPERATIONS[op.name](a, b), x.type))


@rule("arith.constant", *OPERATIONS)
def erase_unused(op: Op) -> Op | None:
    """What `greedy` does unasked."""
    return None if op.result.is_used else op.erase()


RULES = [add_zero, mul_one, fold]
IDLE = [rule(f"other.op{i}", name=f"idle{i}")(lambda op: op.erase()) for i in range(497)]
"""Rules for ops that the workloads lack."""


def matches(module: Op, count: int = 100) -> list[Op]:
    """Ops that `add_zero` rewrites, from all over the module."""
    found = [op for op in module.walk() if op.name == "arith.addi" and add_zero(op)]
    return [found[i * len(found) // count] for i in range(count)]


def try_and_drop(module: Op) -> Measured:
    def try_each() -> None:
        for op in places:
            add_zero(op)

    places = matches(module) * 10
    return Measured(module, min(timed(try_each)[1] for _ in range(5)) / len(places))


def keep_versions(module: Op) -> Measured:
    """The bytes that a version holds on to, one rewrite away from the module."""
    places = matches(module)
    tracemalloc.start()
    versions = [add_zero(op) for op in places]
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return Measured(module, bytes=held / len(versions))


def each_rewrite(module: Op, traced: bool) -> Measured:
    """The time of `greedy` for each entry of its trace, which is written to a file or not made."""
    with open(os.devnull, "w") as file:
        listeners = [Trace(file, keep=False)] if traced else []
        result, seconds = timed(greedy(RULES), module, listeners=listeners)
    greedy(RULES)(module, listeners=[counting := Trace(keep=False)])
    return Measured(result, seconds / counting.count)


def verified(module: Op) -> Op:
    verify(module)
    return module


WORKS = {
    "verify": verified,
    "print": to_text,
    "greedy": lambda module: greedy(RULES)(module).unwrap(),
    "greedy, 500 rules": lambda module: greedy(IDLE + RULES)(module).unwrap(),
    "normalize": lambda module: normalize(choice(*RULES, erase_unused))(module).unwrap(),
    "canonicalize": lambda module: canonicalize(module).unwrap(),
    "cse": lambda module: cse(module).unwrap(),
    "a rewrite": lambda module: each_rewrite(module, traced=False),
    "a rewrite, traced": lambda module: each_rewrite(module, traced=True),
    "try": try_and_drop,
    "keep": keep_versions,
}
ENGINE = Engine(parse, to_text, WORKS)
WHOLE = whole(ENGINE, lambda module: (canonicalize >> cse)(module).unwrap())

"""How `greedy(facts)` scales: `python benchmarks/facts.py [OPS ...]`."""

import sys

from stratagem.dialects.facts import facts
from stratagem.drivers import greedy
from stratagem.ir import parse

from timing import timed


def function(lines):
    return "\n".join(["func.func @f(%x: i32, %y: i32) {", *lines, "return", "}"])


def bound(i):
    """%a is news, and implies %b."""
    return [
        f"%k{i} = arith.constant {i} : i32",
        f"%a{i} = arith.cmpi sgt, %x, %k{i} : i32",
        f"%b{i} = arith.cmpi sge, %x, %k{i} : i32",
    ]


def assertions(ops):
    """One block, with all the comparisons first, so that each edit kills an op far above it."""
    steps = range(ops // 5)
    checks = [f'cf.assert %{c}{i}, "{c}{i}"' for i in steps for c in "ab"]
    return function([line for i in steps for line in bound(i)] + checks)


def blocks(ops):
    lines = []
    for i in range(ops // 5):
        lines += [*bound(i), f"cf.cond_br %a{i}, ^b{i}, ^out", f"^b{i}:", f'cf.assert %b{i}, "b"']
    return function([*lines, "cf.br ^out", "^out:"])


def nests(ops):
    """Nests up to 900 deep, with an assertion on the way in and another on the way out."""
    lines, steps = [], range(ops // 7)
    for start in steps[::900]:
        nest = steps[start : start + 900]
        for i in nest:
            lines += [*bound(i), f"scf.if %a{i} {{", f'cf.assert %b{i}, "in"']
        for i in reversed(nest):
            lines += [f'cf.assert %a{i}, "out"', "}"]
    return function(lines)


SHAPES = assertions, blocks, nests


def main(sizes):
    for shape in SHAPES:
        costs = []
        for size in sizes:
            result, seconds = timed(greedy(facts), parse(shape(size)))
            result.unwrap()
            costs.append(seconds / size * 1e6)
        each = ", ".join(f"{cost:.0f} µs an op at {size:,}" for cost, size in zip(costs, sizes))
        print(f"{shape.__name__}: {each}; ratio {costs[-1] / costs[0]:.2f}", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10_000, 100_000])

"""What listeners add to `greedy`: `uv run benchmarks/listening.py`.

The runs take turns, and each figure is the least CPU time.
"""

import argparse
from functools import partial

from stratagem.drivers import greedy
from stratagem.ir import parse
from stratagem.listeners import Event, Listener, Trace

import workloads
from timing import least
from with_stratagem import RULES


class Counting(Listener):
    count = 0

    def on_replace(self, event: Event) -> None:
        self.count += 1

    on_erase = on_insert = on_modify = on_replace


SETTINGS = {
    "none": list,
    "one that counts every event": lambda: [Counting()],
    "`Trace()`, which keeps every version": lambda: [Trace()],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    module, driver = parse(workloads.arith(options.size, options.seed)), greedy(RULES)

    def run(make):
        listeners = make()
        return listeners, driver(module, listeners=listeners)  # to be freed off the clock

    best = least({name: partial(run, make) for name, make in SETTINGS.items()}, options.runs)
    print("| listener | seconds | ratio |\n|---|--:|--:|")
    for name, seconds in best.items():
        print(f"| {name} | {seconds:.2f} | {seconds / best['none']:.2f} |")


if __name__ == "__main__":
    main()

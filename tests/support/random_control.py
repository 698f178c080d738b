"""Seeded programs with much control flow to simplify, which always end and are never undefined."""

import random

NUMBERS = (0, 1, 2, 3)
PROLOGUE = [
    *(f"%k{n} = arith.constant {n} : i32" for n in NUMBERS),
    *(f"%n{n} = arith.constant {n} : index" for n in NUMBERS),
    "%true = arith.constant true",
    "%false = arith.constant false",
    "%cell = memref.alloca() : memref<i32>",
    "%fuel = memref.alloca() : memref<i32>",
    "%full = arith.constant 12 : i32",
    "memref.store %a, %cell[] : memref<i32>",
    "memref.store %full, %fuel[] : memref<i32>",
    "%p = arith.cmpi slt, %a, %b : i32",
    "%q = arith.cmpi ne, %a, %k1 : i32",
]
INPUTS = [(0, 0), (1, 2), (2, 1), (3, 7), (-5, 3)]


def typed(values):
    return f"{', '.join(values)} : {i32s(len(values))}" if values else ""


def i32s(count):
    return ", ".join(["i32"] * count)


class Writer:
    """Each method writes ops that may use the `scope`, a list of i32 values, and adds to it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.count = 0

    def say(self, line):
        self.lines.append(line)

    def names(self, count):
        self.count += count
        return [f"%v{self.count - n}" for n in range(count)]

    def define(self, text, count=1):
        names = self.names(count)
        self.say(f"{', '.join(names)} = {text}" if names else text)
        return names

    def pick(self, scope, count=1):
        return [self.random.choice(scope[-self.random.choice((2, 5, 99)) :]) for _ in range(count)]

    def condition(self, scope):
        if self.random.random() < 0.3:
            return self.define(f"arith.cmpi slt, {', '.join(self.pick(scope, 2))} : i32")[0]
        known = self.random.choice(["%p", "%p", "%p", "%q", "%q", "%true", "%false"])
        if self.random.random() < 0.2:
            return self.define(f"arith.xori {known}, %true : i1")[0]
        return known

    def small(self, scope):
        if self.random.random() < 0.6:
            return f"%n{self.random.choice(NUMBERS)}"
        (low,) = self.define(f"arith.andi {self.pick(scope)[0]}, %k3 : i32")
        return self.define(f"arith.index_cast {low} : i32 to index")[0]

    def has_fuel(self):
        (left,) = self.define("memref.load %fuel[] : memref<i32>")
        (less,) = self.define(f"arith.subi {left}, %k1 : i32")
        self.say(f"memref.store {less}, %fuel[] : memref<i32>")
        return self.define(f"arith.cmpi sgt, {less}, %k0 : i32")[0]

    def ops(self, scope, depth):
        flat = [self.compute, self.compute, self.load, self.store]
        nested = [self.if_, self.if_, self.if_, self.for_, self.while_, self.index_switch]
        nested += [self.execute_region, self.parallel]
        for _ in range(self.random.choice((0, 1, 1, 2, 3))):
            scope += self.random.choice(flat + nested * (depth > 0))(scope, depth - 1)

    def compute(self, scope, depth):
        name = self.random.choice(["addi", "subi", "muli", "xori"])
        return self.define(f"arith.{name} {', '.join(self.pick(scope, 2))} : i32")

    def load(self, scope, depth):
        return self.define("memref.load %cell[] : memref<i32>")

    def store(self, scope, depth):
        (total,) = self.mix([*self.load(scope, depth), *self.pick(scope)])
        self.say(f"memref.store {total}, %cell[] : memref<i32>")
        return []

    def mix(self, values):
        total = values[0]
        for value in values[1:]:
            (total,) = self.define(f"arith.muli {total}, %k3 : i32")
            (total,) = self.define(f"arith.addi {total}, {value} : i32")
        return [total]

    def body(self, scope, depth, count, close="}"):
        self.ops(inner := list(scope), depth)
        self.say(f"scf.yield {typed(self.pick(inner, count))}\n{close}")

    def if_(self, scope, depth):
        count = self.random.choice((0, 0, 1, 2, 3))
        results = self.define(f"scf.if {self.condition(scope)} -> ({i32s(count)}) {{", count)
        if count or self.random.random() < 0.5:
            self.body(scope, depth, count, "} else {")
        self.body(scope, depth, count)
        return results

    def index_switch(self, scope, depth):
        count = self.random.randrange(3)
        arrow = f"-> {i32s(count)}" if count else ""
        results = self.define(f"scf.index_switch {self.small(scope)} {arrow}", count)
        for case in self.random.sample(NUMBERS, self.random.randrange(3)):
            self.say(f"case {case} {{")
            self.body(scope, depth, count)
        self.say("default {")
        self.body(scope, depth, count)
        return results

    def carry(self, scope, count):
        carried = self.names(count)
        return carried, ", ".join(map("{} = {}".format, carried, self.pick(scope, count)))

    def for_(self, scope, depth):
        count = self.random.randrange(5)
        (counter,), (carried, pairs) = self.names(1), self.carry(scope, count)
        bounds = f"{self.random.choice(['%n0', '%n1'])} to {self.small(scope)}"
        carrying = f"iter_args({pairs}) -> ({i32s(count)})" if count else ""
        step = self.random.choice(["%n1", "%n1", "%n2"])
        results = self.define(f"scf.for {counter} = {bounds} step {step} {carrying} {{", count)
        number = self.define(f"arith.index_cast {counter} : index to i32")
        self.body(scope + number + carried, depth, count)
        return results

    def while_(self, scope, depth):
        count, outputs = self.random.randrange(4), self.random.randrange(4)
        carried, pairs = self.carry(scope, count)
        signature = f"({i32s(count)}) -> ({i32s(outputs)})"
        results = self.define(f"scf.while ({pairs}) : {signature} {{", outputs)
        self.ops(inner := scope + carried, depth)
        go = self.has_fuel() if self.random.random() < 0.8 else "%false"
        self.say(f"scf.condition({go}) {typed(self.pick(inner, outputs))}\n}} do {{")
        self.label("^body", taken := self.names(outputs))
        self.body(scope + taken, depth, count)
        return results

    def parallel(self, scope, depth):
        counters, ends = self.names(2), [self.small(scope), self.small(scope)]
        results = self.define(
            f"scf.parallel ({', '.join(counters)}) = (%n0, %n1) to ({', '.join(ends)}) "
            f"step (%n1, %n1) init ({self.pick(scope)[0]}) -> i32 {{"
        )
        numbers = [self.define(f"arith.index_cast {each} : index to i32")[0] for each in counters]
        self.say(f"scf.reduce({self.mix(numbers + self.pick(scope))[0]} : i32) {{")
        self.label("^sum", pair := self.names(2))
        (total,) = self.define(f"arith.addi {', '.join(pair)} : i32")
        self.say(f"scf.reduce.return {total} : i32\n}}\n}}")
        return results

    def execute_region(self, scope, depth):
        count = self.random.randrange(3)
        results = self.define(f"scf.execute_region -> ({i32s(count)}) {{", count)
        self.blocks(scope, depth, lambda seen: f"scf.yield {typed(self.pick(seen, count))}", 4)
        self.say("}")
        return results

    def label(self, name, arguments):
        self.say(f"{name}({', '.join(f'{each}: i32' for each in arguments)}):")

    def blocks(self, scope, depth, leave, most):
        """Any block may branch to any later one, and to an earlier one while there is fuel."""
        size = self.random.randint(1, most)
        arguments = [self.names(self.random.randrange(4) if n else 0) for n in range(size)]
        scope, reached = list(scope), {0}
        for here in filter(reached.__contains__, range(size)):  # MLIR lowers no other block
            if here:
                self.label(f"^b{here}", arguments[here])
            seen = scope + arguments[here] if here else scope  # the entry dominates the rest
            if self.random.random() < 0.6:
                self.ops(seen, depth)
            last = here == size - 1
            self.say(leave(seen) if last else self.branch(seen, here, arguments, reached))

    def branch(self, scope, here, arguments, reached):
        def edge(back=False):
            ahead = range(here + 1, self.random.choice((here + 2, len(arguments))))
            target = self.random.choice(
                sorted(n for n in reached if 0 < n <= here) if back else ahead
            )
            reached.add(target)
            passed = self.pick(scope, len(arguments[target]))
            return f"^b{target}({typed(passed)})" if passed else f"^b{target}"

        kind = self.random.randrange(6 if here else 4)
        if kind == 0:
            return f"cf.br {edge()}"
        if kind == 1:
            # Without any case, a switch crashes mlir-runner.
            numbers = self.random.sample(NUMBERS, self.random.randint(1, 3))
            flag = self.random.choice(["%a", "%a", "%k2", *self.pick(scope)])
            cases = "".join(f", {number}: {edge()}" for number in numbers)
            return f"cf.switch {flag} : i32, [default: {edge()}{cases}]"
        if kind < 4:
            return f"cf.cond_br {self.condition(scope)}, {edge()}, {edge()}"
        return f"cf.cond_br {self.has_fuel()}, {edge(back=True)}, {edge()}"

    def leave(self, scope):
        self.ops(scope, 3)
        return f"return {self.mix(self.load(scope, 0) + self.pick(scope, 4))[0]} : i32"


def function(seed):
    writer = Writer(seed)
    writer.blocks(["%k0", "%k1", "%a", "%b"], 2, writer.leave, 8)
    header = f"func.func @f{seed}(%a: i32, %b: i32) -> i32 {{"
    return "\n".join([header, *PROLOGUE, *writer.lines, "}\n"])


def main(seeds):
    """A function that mixes what these seeds' functions give for all the `INPUTS`."""
    writer = Writer(0)
    inputs = [[writer.define(f"arith.constant {n} : i32")[0] for n in pair] for pair in INPUTS]
    writer.say("%k3 = arith.constant 31 : i32")
    calls = [f"func.call @f{s}({a}, {b}) : (i32, i32) -> i32" for s in seeds for a, b in inputs]
    (total,) = writer.mix([writer.define(call)[0] for call in calls])
    return "\n".join(["func.func @main() -> i32 {", *writer.lines, f"return {total} : i32", "}"])

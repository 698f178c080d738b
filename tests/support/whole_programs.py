"""Seeded whole programs, as text, that have no undefined behaviour and return a hash of their work.

They mix integers of several widths, floats, memrefs, calls, branches and all kinds of loop.
"""

import itertools
import random

INTEGERS = {"i1": 1, "i5": 5, "i8": 8, "i16": 16, "i32": 32, "i64": 64, "index": 64}
FLOATS = {"f32": (32, 23), "f64": (64, 52)}
TOTAL = [
    "addi",
    "subi",
    "muli",
    "andi",
    "ori",
    "xori",
    "minsi",
    "maxsi",
    "minui",
    "maxui",
    "addi",
    "subi",
]
DIVISIONS = ["divui", "remui", "ceildivui", "divsi", "remsi", "ceildivsi", "floordivsi"]
ON_FLOATS = ["addf", "subf", "mulf", "divf", "maximumf", "minimumf"]
CMPI = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
CMPF = [
    "oeq",
    "ogt",
    "oge",
    "olt",
    "ole",
    "one",
    "ord",
    "ueq",
    "ugt",
    "uge",
    "ult",
    "ule",
    "une",
    "uno",
]
BUFFER = "memref<4xi32>"


def program(seed, size=30):
    """Functions whose names start with `p<seed>`. The one of just that name takes nothing."""
    return _Writer(seed).module(f"p{seed}", size)


class _Writer:
    def __init__(self, seed):
        self.dice, self.numbers = random.Random(seed), itertools.count()
        self.lines, self.scope, self.functions, self.depth = [], [], [], 0
        self.favourites = ["i1", "i32", *self.dice.sample([*INTEGERS, *FLOATS], 3)]

    def name(self):
        return f"%v{next(self.numbers)}"

    def say(self, line):
        self.lines.append(line)

    def let(self, text, type_):
        self.say(f"{(name := self.name())} = {text}")
        self.scope.append((name, type_))
        return name

    def op(self, name, type_, *operands):
        return self.let(f"arith.{name} {', '.join(operands)} : {type_}", type_)

    def cast(self, name, x, source, target):
        return self.let(f"arith.{name} {x} : {source} to {target}", target)

    def compare(self, predicate, type_, x, y):
        kind = "cmpf" if type_ in FLOATS else "cmpi"
        return self.let(f"arith.{kind} {predicate}, {x}, {y} : {type_}", "i1")

    def number(self, n, type_):
        half = 1 << INTEGERS[type_] - 1
        return self.op("constant", type_, str((n + half) % (2 * half) - half))

    def constant(self, type_):
        dice = self.dice
        if type_ in FLOATS:
            width, fraction = FLOATS[type_]
            infinity = (1 << width - 1) - (1 << fraction)
            bits = dice.choice([1, infinity, infinity - 1, infinity | 1 << fraction - 1 | 5])
            plain = dice.choice(["0.0", "-0.0", "1.0", "-1.0", "0.1", "2.5", "16777217.0"])
            return self.op("constant", type_, dice.choice([hex(bits), plain, plain]))
        half = 1 << INTEGERS[type_] - 1
        edges = [0, 1, -1, 2, 3, half, half - 1, dice.randrange(2 * half)]
        return self.number(dice.choice(edges), type_)

    def value(self, type_):
        found = [name for name, each in self.scope if each == type_]
        if not found or (type_ != BUFFER and self.dice.random() < 0.2):
            return self.constant(type_)
        return self.dice.choice(found[-3:] if self.dice.random() < 0.6 else found)

    def values(self, types):
        return [self.value(each) for each in types]

    def types(self):
        return self.dice.choices(self.dice.sample(self.favourites, 2), k=self.dice.randrange(1, 4))

    def resize(self, x, source, target):
        if source == target:
            return x
        if "index" in (source, target):
            return self.cast(self.dice.choice(["index_cast", "index_castui"]), x, source, target)
        widens = INTEGERS[source] < INTEGERS[target]
        name = self.dice.choice(["extsi", "extui"]) if widens else "trunci"
        return self.cast(name, x, source, target)

    def bits(self, x, type_):
        """As an i32. Which NaN arithmetic makes is up to the target, so all count as zero."""
        if type_ in FLOATS:
            is_nan, zero = self.compare("uno", type_, x, x), self.op("constant", type_, "0.0")
            x, bits = self.op("select", type_, is_nan, zero, x), f"i{FLOATS[type_][0]}"
            x, type_ = self.cast("bitcast", x, type_, bits), bits
        if INTEGERS[type_] == 64:
            x = self.op("xori", type_, x, self.op("shrui", type_, x, self.number(32, type_)))
        return self.resize(x, type_, "i32")

    def masked(self, type_, mask):
        return self.op("andi", type_, self.value(type_), self.number(mask, type_))

    def integer(self, t):
        dice, (x, y) = self.dice, self.values([t, t])
        match dice.randrange(10):
            case 0:
                amount = self.op("remui", t, y, self.number(INTEGERS[t], t))
                self.op(dice.choice(["shli", "shrui", "shrsi"]), t, x, amount)
            case 1 if t != "i1":
                safe = self.compare("sgt", t, y, self.number(0, t))
                self.say(f"{(name := self.name())} = scf.if {safe} -> {t} {{")
                self.say(f"{name}_q = arith.{dice.choice(DIVISIONS)} {x}, {y} : {t}")
                self.say(f"scf.yield {name}_q : {t}\n}} else {{\nscf.yield {x} : {t}\n}}")
                self.scope.append((name, t))
            case 2 | 3:
                middle = dice.choice(list(INTEGERS))
                target = dice.choice([each for each in self.favourites if each in INTEGERS])
                self.resize(self.resize(x, t, middle), middle, target)
            case 4:
                self.op("select", t, self.compare(dice.choice(CMPI), t, x, y), *self.values([t, t]))
            case 5 if t != "index":
                name, made = self.results([t, t])
                self.say(f"{name} = arith.mul{dice.choice('su')}i_extended {x}, {y} : {t}")
                self.scope += made
            case _:
                self.op(dice.choice(TOTAL), t, x, y)

    def real(self, t):
        dice, (x, y) = self.dice, self.values([t, t])
        match dice.randrange(7):
            case 0:
                self.op("negf", t, x)
            case 1:
                self.compare(dice.choice(CMPF), t, x, y)
            case 2:
                source = dice.choice(["i1", "i8", "i32", "i64"])
                self.cast(dice.choice(["sitofp", "uitofp"]), self.value(source), source, t)
            case 3 if t == "f32":
                self.cast("truncf", self.cast("extf", x, t, "f64"), "f64", t)
            case 3:
                self.cast("extf", self.cast("truncf", x, t, "f32"), "f32", t)
            case _:
                self.op(dice.choice(ON_FLOATS), t, x, y)

    def scalar(self):
        type_ = self.dice.choice(self.favourites)
        (self.real if type_ in FLOATS else self.integer)(type_)

    def access(self):
        place = f"{self.value(BUFFER)}[{self.masked('index', self.dice.choice([0, 1, 3]))}]"
        if self.dice.random() < 0.5:
            self.let(f"memref.load {place} : {BUFFER}", "i32")
        else:
            self.say(f"memref.store {self.value('i32')}, {place} : {BUFFER}")

    def observe(self):
        """Mix a recent value into the hash, so that the order of events counts as well."""
        x, type_ = self.dice.choice([each for each in self.scope if each[1] != BUFFER][-6:])
        size = len(self.scope)
        self.mix(self.bits(x, type_))
        del self.scope[size:]

    def mix(self, x):
        old = self.let("memref.load %hash[] : memref<i32>", "i32")
        new = self.op("addi", "i32", self.op("muli", "i32", old, self.number(31, "i32")), x)
        self.say(f"memref.store {new}, %hash[] : memref<i32>")

    def results(self, types):
        made = self.arguments(types)
        return ", ".join(name for name, _ in made), made

    def arguments(self, types):
        return [(self.name(), each) for each in types]

    def block(self, arguments, end, size=None):
        outside, self.scope = self.scope, self.scope + arguments
        self.depth += 1
        self.statements(self.dice.randrange(5) if size is None else size)
        end()
        self.depth -= 1
        self.scope = outside

    def leave(self, types, how="scf.yield", first=()):
        return lambda: self.say(f"{how} {_typed([*first, *zip(self.values(types), types)])}")

    def call(self):
        if self.functions and self.depth < 3:
            callee, inputs, outputs = self.dice.choice(self.functions)
            passed, (name, made) = ", ".join(self.values(inputs)), self.results(outputs)
            signature = f"(memref<i32>, {', '.join(inputs)}) -> ({', '.join(outputs)})"
            self.say(f"{name} = func.call @{callee}(%hash, {passed}) : {signature}")
            self.scope += made

    def branch(self):
        name, made = self.results(types := self.types())
        self.say(f"{name} = scf.if {self.value('i1')} -> ({', '.join(types)}) {{")
        self.block([], self.leave(types))
        self.say("} else {")
        self.block([], self.leave(types))
        self.say("}")
        self.scope += made

    def guard(self):
        for _ in range(self.dice.randrange(1, 3)):
            self.say(f"scf.if {self.value('i1')} {{")
            self.block([], lambda: self.say("}"))

    def counted(self):
        """The counter may come close to either end of its type, but does not overflow."""
        dice, t = self.dice, self.dice.choice(["index", "index", "i8", "i5", "i32"])
        unsigned, half = dice.random() < 0.25, 1 << INTEGERS[t] - 1
        least, step = 0 if unsigned else -half, dice.randrange(1, 4)
        base = dice.choice([0, least, least + 2 * half - 7 - step, half - 4 if unsigned else -3])
        lower, upper = (
            self.op("addi", t, self.masked(t, mask), self.number(base, t))
            if dice.random() < 0.5
            else self.number(base + dice.randrange(mask + 1), t)
            for mask in (3, 7)
        )
        stride = self.number(step, t)
        if dice.random() < 0.3:
            stride = self.op("maxui", t, self.masked(t, step), self.number(1, t))
        if dice.random() < 0.2:  # a span that does not fit the signed type
            lower, stride = self.number(least, t), self.number(half // 4, t)
            upper = self.number(least + half // 4 * dice.randrange(5, 8) - dice.randrange(2), t)
        name, made = self.results(types := self.types())
        counter, carried = self.name(), self.arguments(types)
        self.say(
            f"{name} = scf.for {'unsigned ' * unsigned}{counter} = {lower} to {upper} step {stride}"
            f" iter_args({_bound(carried, self.values(types))}) -> ({', '.join(types)}) : {t} {{"
        )
        self.block([(counter, t), *carried], self.leave(types))
        self.say("}")
        self.scope += made

    def repeated(self):
        inputs, outputs = self.types(), self.types()
        before, after = self.arguments(["i8", *inputs]), self.arguments(["i8", *outputs])
        name, made = self.results(["i8", *outputs])
        inits = _bound(before, [self.masked("i8", 3), *self.values(inputs)])
        signature = f"(i8, {', '.join(inputs)}) -> (i8, {', '.join(outputs)})"
        self.say(f"{name} = scf.while ({inits}) : {signature} {{")

        def test():
            more = self.compare("sgt", "i8", before[0][0], self.number(0, "i8"))
            self.leave(outputs, f"scf.condition({more})", before[:1])()

        def again():
            left = self.op("subi", "i8", after[0][0], self.number(1, "i8"))
            self.leave(inputs, first=[(left, "i8")])()

        self.block(before, test)
        self.say(f"}} do {{\n^body({_declared(after)}):")
        self.block(after, again)
        self.say("}")
        self.scope += made

    def graph(self, outputs, how):
        """Blocks that jump anywhere. An edge back uses up fuel, and is not taken without any."""
        dice, blocks = self.dice, [self.types() for _ in range(self.dice.randrange(2, 5))]

        def edge(to, fuel):
            passed = [(fuel, "i8"), *zip(self.values(blocks[to]), blocks[to])]
            return f"^b{to}({_typed(passed)})"

        def jump(at, fuel):
            if at == len(blocks) - 1:
                return self.leave(outputs, how)()
            on, other = edge(at + 1, fuel), dice.randrange(len(blocks))
            if other <= at:
                more = self.compare("sgt", "i8", fuel, self.number(0, "i8"))
                back = edge(other, self.op("subi", "i8", fuel, self.number(1, "i8")))
                return self.say(f"cf.cond_br {more}, {back}, {on}")
            other, flag = edge(other, fuel), self.masked("i32", 3)
            cases = f"default: {on}, 1: {other}, 2: {edge(at + 1, fuel)}"
            ways = [f"br {on}", f"cond_br {self.value('i1')}, {on}, {other}"]
            return self.say("cf." + dice.choice([*ways, f"switch {flag} : i32, [{cases}]"]))

        jump(-1, self.masked("i8", 3))
        for at, types in enumerate(blocks):
            arguments = self.arguments(["i8", *types])
            self.say(f"^b{at}({_declared(arguments)}):")
            self.block(arguments, lambda at=at, fuel=arguments[0][0]: jump(at, fuel))

    def region(self):
        name, made = self.results(types := self.types())
        self.say(f"{name} = scf.execute_region -> ({', '.join(types)}) {{")
        self.block([], lambda: self.graph(types, "scf.yield"), 0)
        self.say("}")
        self.scope += made

    def statements(self, count):
        kinds = [self.scalar] * 8 + [self.access, self.access, self.call] + [self.observe] * 3
        if self.depth < 4:
            kinds += self.branch, self.guard, self.counted, self.counted, self.repeated, self.region
        for kind in self.dice.choices(kinds, k=count):
            kind()
            if self.dice.random() < 0.25:
                self.observe()

    def module(self, name, size):
        for callee in f"{name}_a", f"{name}_b":
            inputs, outputs = [BUFFER, BUFFER, *self.favourites], self.types()
            arguments = self.arguments(inputs)
            signature = f"(%hash: memref<i32>, {_declared(arguments)}) -> ({', '.join(outputs)})"
            self.say(f"func.func private @{callee}{signature} {{")
            ends = [self.leave(outputs, "return"), lambda out=outputs: self.graph(out, "return")]
            self.block(arguments, self.dice.choice(ends), size // 4)
            self.say("}")
            self.functions.append((callee, inputs, outputs))
        self.say(f"func.func @{name}() -> i32 {{\n%hash = memref.alloca() : memref<i32>")
        self.say(f"memref.store {self.number(1, 'i32')}, %hash[] : memref<i32>")
        buffers = [self.let(f"memref.alloca() : {BUFFER}", BUFFER) for _ in range(2)]
        cells = [f"{each}[{self.number(n, 'index')}]" for each in buffers for n in range(4)]
        for cell in cells:
            self.say(f"memref.store {self.constant('i32')}, {cell} : {BUFFER}")
        for _ in range(3):
            self.call()
            self.statements(size // 6)
        for cell in cells:
            self.mix(self.let(f"memref.load {cell} : {BUFFER}", "i32"))
        self.say(f"return {self.let('memref.load %hash[] : memref<i32>', 'i32')} : i32\n}}\n")
        return "\n".join(self.lines)


def _typed(pairs):
    return " : ".join(", ".join(column) for column in zip(*pairs))


def _declared(pairs):
    return ", ".join(f"{name}: {type_}" for name, type_ in pairs)


def _bound(pairs, values):
    return ", ".join(f"{name} = {value}" for (name, _), value in zip(pairs, values))

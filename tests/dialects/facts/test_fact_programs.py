"""Random programs: `facts` keeps their meaning, and no edit leaves a fact stale."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from random import Random

import pytest
from stratagem.backends import AssertionFailed, compile_module
from stratagem.dialects import arith, cf
from stratagem.dialects.facts import facts, facts_at
from stratagem.drivers import canonicalize, greedy
from stratagem.ir import IRError, VerifyError, parse, verify
from stratagem.listeners import Trace
from stratagem.strategies import apply_once, choice, normalize, progress, repeat, rule, topdown

PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
BINARY = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxui"]


class Writer:
    def __init__(self, seed):
        self.random, self.lines, self.ids = Random(seed), [], count()

    def let(self, text):
        self.lines.append(f"{(name := f'%v{next(self.ids)}')} = {text}")
        return name

    def number(self, ints):
        if self.random.random() < 0.3:
            return self.let(f"arith.constant {self.random.randint(-3, 5)} : i4")
        return self.random.choice(ints)

    def condition(self, ints, bools):
        r = self.random
        if bools and r.random() < 0.25:
            return r.choice(bools)
        if bools and r.random() < 0.4:
            name = r.choice(["andi", "ori", "ori", "xori", "cmpi eq,", "cmpi ne,", "cmpi slt,"])
            other = self.condition(ints, bools) if r.random() < 0.7 else "%true"
            bools.append(self.let(f"arith.{name} {r.choice(bools)}, {other} : i1"))
        else:
            a, b = r.choice(ints), self.number(ints)
            bools.append(self.let(f"arith.cmpi {r.choice(PREDICATES)}, {a}, {b} : i4"))
        return bools[-1]

    def body(self, ints, bools, depth):
        """Write some ops, and give a value that depends on them all."""
        r, say, total = self.random, self.lines.append, self.random.choice(ints)
        for _ in range(r.randint(1, 3)):
            kind, a, b = r.randrange(7 if depth else 3), r.choice(ints), self.number(ints)
            c, n = self.condition(ints, bools), next(self.ids)
            if kind == 0:
                say(f'cf.assert {c}, "check {n}"')
                continue
            if kind == 1:
                new = self.let(f"arith.{r.choice(BINARY)} {a}, {b} : i4")
            elif kind == 2:
                new = self.let(f"arith.select {c}, {a}, {b} : i4")
            elif kind < 5:
                new = self.let(f"scf.if {c} -> i4 {{")
                for end in "} else {", "}":
                    say(f"scf.yield {self.body([*ints], [*bools], depth - 1)} : i4 {end}")
            elif kind == 5:
                head = f"{r.choice(['', 'unsigned'])} %i{n} = {b} to {a} step %one"
                new = self.let(f"scf.for {head} iter_args(%s{n} = {a}) -> i4 : i4 {{")
                inner = self.body([*ints, f"%i{n}", f"%i{n}", f"%s{n}"], [*bools], depth - 1)
                say(f"scf.yield {inner} : i4 }}")
            else:
                new = self.let(f"scf.while (%w{n} = {b}) : (i4) -> i4 {{")
                more = self.let(f"arith.cmpi {r.choice(['slt', 'ult', 'ne'])}, %w{n}, {a} : i4")
                say(f"scf.condition({more}) %w{n} : i4 }} do {{ ^bb0(%u{n}: i4):")
                self.body([*ints, f"%u{n}", f"%u{n}"], [*bools], depth - 1)
                say(f"scf.yield {self.let(f'arith.addi %u{n}, %one : i4')} : i4 }}")
            ints.append(new)
            total = self.let(f"arith.addi {total}, {new} : i4")
        return total

    def function(self):
        r, say, ints, bools = self.random, self.lines.append, ["%x", "%y"], []
        say("func.func @f(%x: i4, %y: i4) -> i4 {")
        say("%one = arith.constant 1 : i4\n%true = arith.constant true")
        for block in range(last := r.randint(0, 4)):
            seen = (ints, bools) if block == 0 else ([*ints, f"%p{block}"], [*bools])
            total = self.body(*seen, 1)
            a, b, c = (f"^b{r.randint(block + 1, last)}({total} : i4)" for _ in range(3))
            if r.random() < 0.3:
                say(f"cf.switch {r.choice(ints)} : i4, [default: {a}, 0: {b}, -2: {c}]")
            else:
                say(f"cf.cond_br {self.condition(*seen)}, {a}, {b}")
            say(f"^b{block + 1}(%p{block + 1}: i4):")
        say(f"return {self.body(ints + [f'%p{last}'] * bool(last), bools, 2)} : i4 }}")
        return parse("\n".join(self.lines))


def outcomes(module):
    f = compile_module(module).f
    for x in range(-8, 8):
        for y in range(-8 + x % 2, 8, 2):
            try:
                yield f(x, y)
            except AssertionFailed as error:
                yield error.message


def test_results_and_failed_assertions_are_the_same():
    dropped = 0
    for seed in range(30):
        before = Writer(seed).function()
        after = greedy(facts)(before).unwrap()
        assert list(outcomes(after)) == list(outcomes(before)), seed
        dropped += str(before).count("cf.assert") - str(after).count("cf.assert")
    assert dropped > 5


@rule("arith.cmpi")
def note_ranges(op):
    """It applies again whenever the facts at a comparison change."""
    ranges = str([facts_at(op).range(value) for value in op.operands])
    noted = op.attributes.get("ranges")
    return None if noted and noted.value == ranges else op.set_attributes(ranges=ranges)


@rule("func.return")
def drop_first_assertion(op):
    """It edits far above the ops that have been tried."""
    check = next((each for each in op.root.walk() if each.name == "cf.assert"), None)
    return check and check.erase()


@pytest.mark.parametrize("seed", range(8))
def test_normalize_repeats_every_query_whose_answer_changes(seed):
    def history(strategy):
        strategy(Writer(seed).function(), listeners=[trace := Trace()])
        return [str(event) for event in trace.events]

    rules = choice(note_ranges, drop_first_assertion, *(facts if seed % 2 else ()))
    assert history(normalize(rules)) == history(repeat(topdown(progress(rules))))


def answers(ops):
    return [[facts_at(op).range(value) for value in op.operands] for op in ops]


def fresh_answers(module):
    return answers(parse(str(module)).walk())


def edited(module, r):
    ops = list(module.walk())[2:]
    op, other = r.choice(ops), r.choice(ops)
    value = r.choice(op.operands or other.operands or ops[0].results)
    number = arith.constant(r.randint(0, 1), value.type)
    check = r.choice([each for each in ops if each.name == "cf.assert"] or ops)
    branch = r.choice([each for each in ops if each.successors] or ops)
    edits = [
        check.erase,
        lambda: check.move(before=op),
        lambda: op.move(before=other),
        lambda: op.insert(cf.assert_(value, "new")),
        lambda: op.set_operands([number if each == value else each for each in op.operands]),
        lambda: op.set_operands(op.operands[::-1]),
        lambda: op.replace(number),
        lambda: op.set_properties(other.properties),
        lambda: branch.set_successors(*branch.successors[::-1]),
        lambda: apply_once(facts)(module) or module,
        lambda: (canonicalize(op) or module) if op.regions else module,
    ]
    with suppress(IRError, VerifyError):
        verify(result := r.choice(edits)().root)
        return result
    return module


@pytest.mark.parametrize("seed", range(5))
def test_no_fact_is_stale_in_a_later_an_earlier_or_a_sibling_version(seed):
    r, versions = Random(seed), [Writer(seed).function()]
    for _ in range(14):
        versions.append(module := edited(r.choice(versions[-3:]), r))
        assert answers(module.walk()) == fresh_answers(module)
        ops = list(r.choice(versions).walk())
        facts_at(r.choice(ops))


def test_threads_may_ask_of_different_versions_at_once():
    r, versions = Random(0), [Writer(3).function()]
    versions += [edited(versions[0], r) for _ in range(8)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda module: answers(module.walk()), versions))
    assert found == [fresh_answers(module) for module in versions]

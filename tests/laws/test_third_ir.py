"""The checks on an IR that is neither trees nor MLIR: a list of steps that act on a number."""

from itertools import count

import pytest
from hypothesis import strategies as st
from stratagem.ir import Handle
from stratagem.laws import (
    Counterexample,
    check_confluent,
    check_ends,
    check_equation,
    check_idempotent,
    check_laws,
    check_meaning,
    check_valid,
)
from stratagem.strategies import one, rule, topdown, try_

IDS = count()


class Tape:
    """It has no `==` and no readable `repr`, and each new step gets a new identifier."""

    def __init__(self, steps, ids=None):
        self.steps = tuple(steps)
        self.ids = ids or tuple(next(IDS) for _ in self.steps)


class At(Handle):
    def __init__(self, tape, index=None, version=None):
        super().__init__(version)
        self.tape, self.index = tape, index

    @property
    def root(self):
        return self.tape

    @property
    def parent(self):
        return None if self.index is None else At(self.tape, None, self.ir_version)

    def children(self):
        indices = range(len(self.tape.steps) if self.index is None else 0)
        return (At(self.tape, index, self.ir_version) for index in indices)

    @property
    def ir_position(self):
        return None if self.index is None else self.tape.ids[self.index]

    @property
    def ir_subject(self):
        return self.tape if self.index is None else self.tape.steps[self.index]

    def ir_replace(self, new):
        steps, ids = list(self.tape.steps), list(self.tape.ids)
        steps[self.index], ids[self.index] = new, next(IDS)
        return self.ir_record(At(Tape(steps, tuple(ids)), self.index))

    def ir_revisit(self, later):
        return At(later.tape, self.index, later.ir_version)

    def ir_describe(self):
        return "the tape" if self.index is None else f"step {self.index}"

    def ir_equivalent(self, other):
        if self.index is None:
            return self.tape.steps == other.tape.steps
        return self.ir_subject == other.ir_subject

    def ir_text(self):
        return "; ".join(self.tape.steps)


def run(tape, env):
    x = env["x"]
    for step in tape.steps:
        x = {"+0": x, "*1": x, "nop": x, "*2": 2 * x, "<<1": x << 1, "+2": x + 2}[step]
    return x


def becomes(old, new):
    return rule(str, name=f"'{old}' to '{new}'")(lambda step: new if step == old else None)


RIGHT = [becomes("+0", "nop"), becomes("*1", "+0"), becomes("*2", "<<1")]
WRONG = becomes("*2", "+2")
TAPES = [At(Tape(text.split())) for text in ("*2 +0", "*1 +2 *2", "+0 *1", "")]


def test_right_rules_pass_every_check():
    assert len(check_laws(RIGHT, TAPES, cases=8)) > 50
    reports = [
        check_meaning(RIGHT, TAPES, run, cases=20),
        check_valid(RIGHT, TAPES, lambda tape: all(tape.steps), cases=20),
        check_idempotent(RIGHT, TAPES, cases=20),
        check_ends(RIGHT, TAPES, cases=20),
        check_confluent(RIGHT, TAPES, cases=20),
    ]
    assert all(min(report.fired.values()) > 0 for report in reports)


@pytest.mark.parametrize(
    "check, shown",
    [
        (lambda: check_meaning(WRONG, TAPES, run), "output: +2; +0"),
        (lambda: check_valid(WRONG, TAPES, lambda tape: tape.steps[0] != "+2"), "output: +2; +0"),
        (lambda: check_idempotent(one(RIGHT[0] | WRONG), TAPES), "twice: +2; nop"),
        (lambda: check_confluent([RIGHT[2], WRONG], TAPES), "normal form: <<1; +0"),
        (
            lambda: check_equation(lambda: (topdown(WRONG), try_(WRONG)), WRONG, TAPES),
            "left: +2; +0",
        ),
    ],
)
def test_a_counterexample_is_printed_by_the_ir(check, shown):
    with pytest.raises(Counterexample) as caught:
        check()
    assert "input: *2; +0\n" in str(caught.value) and shown in str(caught.value)


def test_the_shortest_sample_is_the_counterexample():
    tapes = st.lists(st.sampled_from(["*2", "+0"]), max_size=3).map(Tape).map(At)
    with pytest.raises(Counterexample, match=r"input: \*2\n"):
        check_meaning(WRONG, tapes, run)

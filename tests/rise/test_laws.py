"""Every rule keeps a program's type and meaning, also where a side condition is broken."""

from functools import cache

import pytest
from stratagem import rise as r
from stratagem.ir import Cursor
from stratagem.laws import Counterexample, Undefined, check_meaning
from stratagem.rise import App, Function, Lambda, Primitive, rules
from stratagem.rise.lowering import copy_accumulator, name_parameters
from stratagem.rise.normal_forms import expose_data_flow
from stratagem.rise.rules import matching, reductions
from stratagem.strategies import Strategy, matches

from rise_programs import near_misses, random_programs, sample

SIZED = {"add_split", "block_reduce", "split_join", "vectorize"}
EXPORTED = {
    name: getattr(rules, name)(2) if name in SIZED else getattr(rules, name)
    for name in rules.__all__
}
INNER = {
    "copy_accumulator": copy_accumulator,
    "expose_data_flow": expose_data_flow,
    "name_parameters": name_parameters,
    "store": r.store(r.applied("transpose", 1)),
}
# These fire at almost every node, so a few programs are plenty.
EVERYWHERE = {"add_id", "add_split", "eta_abstraction", "name_parameters"}


@cache
def programs():
    return [*near_misses(), *random_programs(50)]


@cache
def checked(primitive):
    return r.infer(Primitive(primitive.name, primitive.sizes), primitive.type)


def rebuilt(term, leaf=checked):
    """The term with its types worked out anew from its leaves, in case a rule misstated one."""
    match term:
        case App(function, argument):
            made = App(rebuilt(function, leaf), rebuilt(argument, leaf))
        case Lambda(parameter, body):
            made = Lambda(parameter, rebuilt(body, leaf))
        case _:
            made = leaf(term) if isinstance(term, Primitive) else term
    assert made.type is not None
    assert made.type == term.type
    return made


def plain(value):
    """Without the sign of zero, which regrouping a sum may change."""
    return [plain(part) for part in value] if isinstance(value, list | tuple) else value + 0


def meaning(program):
    arguments, type_ = [], program.type
    while isinstance(type_, Function):
        arguments.append(sample(type_.parameter, len(arguments)))
        type_ = type_.result
    return str(program.type), plain(r.evaluate(rebuilt(program), *arguments))


def meaning_in_any_order(program):
    """The evaluator folds `reduce` from the left, but a program may not count on that."""

    def flipped(primitive):
        if primitive.name != "reduce":
            return primitive
        op = r.Var("op")
        return r.infer(Lambda(op, r.reduce_seq(lambda a, x: op(x, a))), primitive.type)

    if (value := meaning(program)) != meaning(rebuilt(program, flipped)):
        raise Undefined
    return value


def check(name, judge=meaning):
    """Count the programs that the rule fires on. Each is checked singly: a list is only sampled."""
    rule, fired = (EXPORTED | INNER)[name], 0
    for program in programs()[::-8] if name in EVERYWHERE else programs():
        if any(matches(rule, Cursor(program))) and has_meaning(program, judge):
            fired += check_meaning(rule, [program], judge, cases=1).fired[str(rule)]
    return fired


def has_meaning(program, judge):
    try:
        judge(program)
    except Undefined:
        return False
    return True


@pytest.mark.parametrize("name", [*EXPORTED, *INNER])
def test_a_rule_keeps_meaning(name):
    assert check(name) > 0


@pytest.mark.parametrize("name", ["fuse_reduce_map", "fission_reduce"])
def test_a_rule_makes_no_reduce_whose_order_matters(name):
    assert check(name, meaning_in_any_order) > 0


def test_every_exported_rule_is_covered():
    predicates = {"is_scalar_map"}
    homes = {name: getattr(getattr(r, name), "__module__", "") for name in r.__all__}
    assert {name for name, home in homes.items() if ".rules" in home} - predicates <= set(EXPORTED)
    assert all(isinstance(rule, Strategy) for rule in EXPORTED.values())


@pytest.mark.parametrize(
    ("name", "condition", "answer", "judge"),
    [
        ("block_reduce", "is_neutral", True, meaning),
        ("fission_reduce", "is_associative", True, meaning_in_any_order),
        ("fission_reduce", "is_variable", True, meaning),
        ("lift_reduce", "is_neutral", True, meaning),
        ("lift_reduce", "_accumulates_with", True, meaning),
        ("lift_reduce", "uses", False, meaning),
    ],
)
def test_the_programs_expose_a_dropped_side_condition(monkeypatch, name, condition, answer, judge):
    monkeypatch.setattr(reductions, condition, lambda *_: answer)
    with pytest.raises(Counterexample):
        check(name, judge)


def test_the_programs_expose_an_operator_that_is_not_associative(monkeypatch):
    monkeypatch.setitem(matching._NEUTRAL, "sub", 0)
    for name in "block_reduce", "lift_reduce":
        with pytest.raises(Counterexample):
            check(name)

"""Matching with sequence variables, commutativity and associativity finds what brute force does."""

from itertools import permutations, product
from random import Random

import pytest
from attrs import frozen
from stratagem.strategies import equation, innermost, normalize
from stratagem.strategies.equations import operations

from languages import Add, Neg, Num, Var, X, Y
from work import calls_made


@frozen
class Sum:
    terms: tuple


def cuts(items, count):
    """Every way to cut a tuple into so many runs."""
    if count == 0:
        return [] if items else [()]
    stops = range(len(items) + 1)
    return [(items[:at], *rest) for at in stops for rest in cuts(items[at:], count - 1)]


def flat(term):
    parts = (term.lhs, term.rhs) if type(term) is Add else getattr(term, "terms", None)
    return (term,) if parts is None else tuple(leaf for part in parts for leaf in flat(part))


def brute_force(words, terms, is_commutative, is_associative):
    """A word is "x", "*r", "-x" for `Neg(x)`, or "0". A variable's value is a tuple of terms."""
    tidy = (lambda run: tuple(sorted(run, key=repr))) if is_commutative else tuple
    found = set()
    for order in set(permutations(terms)) if is_commutative else [terms]:
        for runs in cuts(order, len(words)):
            bound = set()
            for word, run in zip(words, runs):
                if word == "0" and run == (Num(0),):
                    continue
                if word[0] == "-" and len(run) == 1 and type(run[0]) is Neg:
                    bound.add((word[1], (run[0].operand,)))
                elif word[0] == "*" or (word.isalpha() and run and (is_associative or not run[1:])):
                    bound.add((word[-1], tidy(run)))
                else:
                    break
            else:
                if len(dict(bound)) == len(bound):
                    found.add(frozenset(bound))
    return found, tidy


def bracketed(rng, parts, cls):
    if len(parts) == 1:
        return parts[0]
    at = rng.randrange(1, len(parts))
    a, b = bracketed(rng, parts[:at], cls), bracketed(rng, parts[at:], cls)
    return Add(a, b) if cls is Add else Sum((a, b))


@pytest.mark.parametrize("cls, commutes, associates", list(product([Sum, Add], [0, 1], [0, 1])))
def test_matching_agrees_with_brute_force(cls, commutes, associates):
    matched = 0
    for seed in range(150):
        rng, is_pair = Random(seed), cls is Add and not associates
        vocabulary = ["x", "x", "y", "-x", "-y", "0"] + ["*r", "*r", "*s"] * (cls is Sum)
        words = rng.choices(vocabulary, k=2 if is_pair else rng.randint(2, 4))
        leaves = [X, X, Y, Neg(X), Neg(Y), Num(0)]
        terms = tuple(rng.choices(leaves, k=2 if is_pair else rng.randint(2, 5)))
        names = sorted({word[-1] for word in words} - {"0"})

        def sides(*variables, words=words, names=names, rng=rng):
            parts, named = [], dict(zip(names, variables))
            for word in words:
                value = named.get(word[-1], Num(0))
                parts += [*value] if word[0] == "*" else [Neg(value) if word[0] == "-" else value]
            return Sum(tuple(parts)) if cls is Sum else bracketed(rng, parts, Add), Num(1)

        function = eval(f"lambda {', '.join(names)}: f({', '.join(names)})", {"f": sides})
        rule = equation(function, commutative=[cls] * commutes, associative=[cls] * associates)
        subject = bracketed(rng, terms, cls) if associates or cls is Add else Sum(terms)
        expected, tidy = brute_force(words, terms, commutes, associates)
        found = {
            frozenset((name, tidy(v if type(v) is tuple else flat(v))) for name, v in bound.items())
            for bound in rule.matches(subject)
        }
        assert found == expected, (words, subject)
        assert bool(rule(subject)) == bool(expected)
        matched += bool(expected)
    assert matched > 10


def variables(count):
    return [Var(f"v{at}") for at in range(count)]


def chain(terms):
    tree, *others = terms
    for term in others:
        tree = Add(tree, term)
    return tree


cancel = equation(lambda x, r: (Sum((x, Neg(x), *r)), Sum((*r,))), commutative=[Sum])
AC = {"commutative": [Add, Sum], "associative": [Add]}


def test_cancel_keeps_the_order_of_the_other_terms():
    terms = [*variables(100), *map(Neg, variables(100)[5:]), X]
    Random(0).shuffle(terms)
    kept = tuple(term for term in terms if term in [*variables(5), X])
    assert normalize(cancel)(Sum(tuple(terms))).root == Sum(kept)


@pytest.mark.parametrize(
    "function, whole",
    [
        (lambda x, r: (Sum((x, Neg(x), *r)), X), Sum),
        (lambda x, r: (Sum((x, x, *r)), X), Sum),
        (lambda x, y, z, r: (Sum((Var(x), Var(y), Var(z), Num(0), *r)), X), Sum),
        (lambda x, r: (Add(Add(x, Neg(x)), r), X), chain),
        (lambda x, r: (Add(Add(x, x), r), X), chain),
    ],
)
def test_failing_takes_linear_work(function, whole):
    def work(size):
        tree = whole([*variables(size), *(Neg(Num(n)) for n in range(size))])
        return calls_made(lambda: list(rule.matches(tree)) and pytest.fail("it matched"))

    rule = equation(function, **AC)
    assert work(200) < 2.1 * work(100)


def test_more_patterns_than_items_that_fit_them_is_no_search():
    rule = equation(lambda r: (Sum((*[Num(0)] * 12, *r)), X), commutative=[Sum])
    assert not rule(Sum((*[Num(0)] * 11, X, Y)))


def test_what_a_variable_takes_keeps_its_brackets_and_its_identity():
    rule, kept = equation(lambda x, r: (Add(Add(x, Neg(x)), r), r), **AC), chain(variables(3000))
    result = rule(Add(Add(Add(Y, kept), Add(X, Num(1))), Neg(Add(X, Y)))).root
    assert result.lhs is kept and result.rhs == Num(1)
    terms = [*variables(20), X, *map(Neg, variables(20))]
    assert innermost(rule)(chain(terms)).root == X


def test_a_guard_is_tried_with_each_match():
    rule = equation(lambda x, y: (Add(x, y), x), when=lambda x: x == Y, commutative=[Add])
    assert rule(Add(X, Y)).root == rule(Add(Y, X)).root == Y


def test_too_many_groupings_are_an_error(monkeypatch):
    monkeypatch.setattr(operations, "_MOST_WORK", 20_000)
    with pytest.raises(ValueError, match="too many ways to group"):
        equation(lambda x, y: (Add(x, y), x), when=lambda: False, **AC)(chain(variables(50)))

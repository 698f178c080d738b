"""Each optimised combinator, by its one-line definition, and random expressions over them."""

from functools import reduce

from hypothesis import strategies as st
from stratagem import strategies as library
from stratagem.strategies import (
    all_,
    fail,
    fix,
    identity,
    if_then_else,
    one,
    progress,
    stay,
    strategy,
)


def choice(*options):
    return reduce(lambda rest, s: if_then_else(s, identity, rest), options[::-1], fail)


def seq(*steps):
    return reduce(lambda rest, s: if_then_else(s, rest, fail), steps[::-1], identity)


def try_(s):
    return choice(s, identity)


def not_(s):
    return if_then_else(s, fail, identity)


def where(s):
    return not_(not_(s))


def repeat(s):
    return fix(lambda x: try_(seq(progress(s), x)))


def repeat1(s):
    return seq(s, repeat(s))


def apply_until(s, done):
    return fix(lambda x: choice(where(done), seq(progress(s), x)))


def some(s):
    return seq(where(one(s)), all_(try_(s)))


def topdown(s):
    return fix(lambda x: choice(stay(s), one(x)))


def bottomup(s):
    return fix(lambda x: choice(one(x), stay(s)))


def apply_once(s):
    return strategy(lambda here: next(filter(None, map(s, here.walk())), None))


def normalize(s):
    return repeat(topdown(progress(s)))


def innermost(s):
    return repeat(bottomup(progress(s)))


def try_all(s):
    return fix(lambda x: seq(all_(x), stay(try_(s))))


UNARY = [try_, not_, where, repeat, repeat1, some, topdown, bottomup, apply_once, try_all]
UNARY += [normalize, innermost, one, all_, stay, progress]
BINARY = [choice, seq, apply_until]


def expressions(leaves):
    """A leaf, or a tuple of a definition and its arguments."""
    leaf = st.sampled_from(leaves)
    rules = st.lists(leaf, min_size=2, max_size=4).map(lambda some: (choice, *some))
    return st.recursive(
        leaf | rules,
        lambda part: (
            st.tuples(st.sampled_from(UNARY), part) | st.tuples(st.sampled_from(BINARY), part, part)
        ),
        max_leaves=4,
    )


def by_definition(expression):
    if not isinstance(expression, tuple):
        return expression
    return expression[0](*map(by_definition, expression[1:]))


def optimised(expression):
    if not isinstance(expression, tuple):
        return expression
    return getattr(library, expression[0].__name__)(*map(optimised, expression[1:]))

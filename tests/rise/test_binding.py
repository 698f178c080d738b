"""Free variables, substitution and comparison up to renaming."""

import random

import pytest
from stratagem.ir import Cursor, equivalent
from stratagem.rise import (
    App,
    Array,
    Lambda,
    Literal,
    RiseTypeError,
    Var,
    alpha_equal,
    evaluate,
    f32,
    free_variables,
    fresh,
    infer,
    map_,
    program,
    substitute,
)

x, y, z, y1 = map(Var, ["x", "y", "z", "y1"])


def test_only_a_binder_that_would_capture_is_renamed():
    untouched = Lambda(y, y)
    result = substitute(Lambda(z, Lambda(y, x(y, z, untouched))), "x", y)
    assert str(result) == "λz. λy1. y y1 z (λy. y)"
    assert result.body.body.argument is untouched


def test_a_new_name_captures_nothing_either():
    assert str(substitute(Lambda(y, x(y, y1)), "x", y)) == "λy2. y y2 y1"
    assert str(substitute(Lambda(y, Lambda(y1, x(y, y1))), "x", y)) == "λy1. λy2. y y1 y2"


def test_a_bound_name_is_not_replaced():
    term = Lambda(x, x)
    assert substitute(term, "x", y) is term


def test_a_value_of_another_type_is_noticed():
    body = program(lambda x: x + 1, f32).body
    assert substitute(body, "x", Var("y", f32)).type == f32
    with pytest.raises(RiseTypeError):
        infer(substitute(body, "x", Var("y", Array(2, f32))))


def test_the_caller_chooses_between_exact_and_up_to_renaming():
    a, b = program(lambda x, y: x - y, f32, f32), program(lambda y, x: y - x, f32, f32)
    assert alpha_equal(a, b)
    assert a != b
    assert not equivalent(a, b)
    assert (str(a), str(b)) == ("λx. λy. x - y", "λy. λx. y - x")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (Lambda(x, Lambda(y, x)), Lambda(x, Lambda(x, x))),
        (Lambda(x, y), Lambda(y, y)),
        (x, y),
        (Lambda(Var("x", f32), y), Lambda(Var("x", Array(2, f32)), y)),
        (Literal(0.0, f32), Literal(-0.0, f32)),
    ],
)
def test_renaming_does_not_hide_a_difference(a, b):
    assert not alpha_equal(a, b)
    assert not alpha_equal(b, a)


def test_python_parameters_of_one_name_stay_apart_and_no_placeholder_leaks():
    def shifted(by, xs):
        return map_(lambda x: x - by, xs)

    term = program(lambda xs: map_(lambda x: shifted(x, xs), xs), Array(2, f32))
    assert str(term) == "λxs. map (λx. map (λx1. x1 - x) xs) xs"
    assert evaluate(term, [1, 5]) == [[0, 4], [-4, 0]]
    nodes = [place.node for place in Cursor(term).walk()]
    names = [getattr(n, "parameter", n).name for n in nodes if isinstance(n, Var | Lambda)]
    assert {type(name) for name in names} == {str}
    assert str(shifted(x, y)) == "map (λx1. x1 - x) y"


def test_fresh_names_depend_on_their_arguments_alone():
    assert [fresh("y", x), fresh("y", y), fresh("y", y), fresh("y1", y, "y1", {"y2"})] == [
        *("y", "y1", "y1", "y3")
    ]


def test_free_variables_follow_an_edit():
    term = Lambda(x, App(x, y))
    assert free_variables(term) == {"y"}
    place = next(place for place in Cursor(term).walk() if place.node is y)
    assert free_variables(place.replace(z).root) == {"z"}


def nameless(term, bound=(), free=None):
    """De Bruijn's form, in which nothing can be captured. `free` replaces free names."""
    match term:
        case Var(name):
            return bound.index(name) if name in bound else (free or {}).get(name, name)
        case Lambda(Var(name), body):
            return "λ", nameless(body, (name, *bound), free)
    return nameless(term.function, bound, free), nameless(term.argument, bound, free)


def test_binding_agrees_with_nameless_terms():
    choice = random.Random(0).choice

    def term(depth):
        form, name = choice([Var, App, Lambda, Lambda]) if depth else Var, choice([x, y, y1])
        if form is Var:
            return name
        return form(name if form is Lambda else term(depth - 1), term(depth - 1))

    for _ in range(2000):
        body, value, other = term(5), term(2), term(2)
        expected = nameless(body, free={"x": nameless(value)})
        assert nameless(substitute(body, "x", value)) == expected
        assert alpha_equal(value, other) == (nameless(value) == nameless(other))

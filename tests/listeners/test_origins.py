"""Where a place came from."""

import ast
import random

import pytest
from stratagem.dialects import arith, scf
from stratagem.drivers import canonicalize, greedy, one_shot
from stratagem.ir import Cursor, parse, register_tree
from stratagem.listeners import Trace
from stratagem.strategies import innermost, normalize, observe, rule

from languages import Add, Mul, Neg, Num, Var, X, add_numbers, add_zero, named, neg_neg


def traced(strategy, program):
    trace = Trace()
    return trace, strategy(program, listeners=[trace]).unwrap()


def story(origin):
    return [(link.step, link.how, link.rule) for link in origin]


@rule(Mul)
def distribute(e):
    match e:
        case Mul(a, Add(b, c)):
            return Add(Mul(a, b), Mul(a, c))


def test_a_node_that_was_made_and_one_that_was_only_moved():
    tree = Neg(Neg(Mul(X, Add(Add(Num(1), Num(2)), Num(4)))))
    trace, result = traced(innermost(add_numbers | neg_neg), tree)
    assert str(trace.origin(result.root.lhs)).endswith("input: root.operand.operand.lhs (Var('x'))")
    assert story(trace.origin(result.root.lhs)) == []
    seven = trace.origin(result.root.rhs)
    assert story(seven) == [(2, "made", "add_numbers"), (1, "changed", "add_numbers")]
    assert seven.is_complete and seven.source.node is tree.operand.operand.rhs


def grow(draw, depth):
    if not depth:
        return draw.choice([Var("v"), Num(draw.randrange(2))])
    kind = draw.choice([Add, Add, Mul, Neg])
    return kind(*(grow(draw, draw.randrange(depth)) for _ in range(1 if kind is Neg else 2)))


@pytest.mark.parametrize("driver", [normalize, innermost, greedy])
def test_a_node_of_the_input_is_traced_to_itself_and_a_new_leaf_to_its_rule(driver):
    draw, looked = random.Random(1), 0
    for _ in range(60):
        tree = grow(draw, 6)
        old = {id(place.node) for place in Cursor(tree).walk()}
        trace, result = traced(driver(add_zero | add_numbers | neg_neg | distribute), tree)
        for place in result.walk() if trace.rewrites else ():
            origin, looked = trace.origin(place), looked + 1
            assert origin.is_complete
            if id(place.node) in old:
                assert (origin.links, id(origin.source.node)) == ((), id(place.node))
            elif isinstance(place.node, Num):
                assert story(origin)[0][1:] == ("made", "add_numbers")
    assert looked > 100


def test_children_in_lists():
    @rule(ast.Constant)
    def name_it(node):
        return ast.Name("one") if node.value == 1 else None

    trace, result = traced(one_shot(name_it), ast.parse("f(0, 1)"))
    call = result.root.body[0].value
    assert story(trace.origin(call)) == [(1, "changed", "name_it")]
    assert trace.origin(call.args[1]).source.path == ".body[0].value.args[1]"


def test_a_rebuild_that_reorders_children():
    class Bag:
        def __init__(self, *items):
            self.items = sorted(items, key=lambda item: item.value)

    register_tree(Bag, lambda bag: bag.items, lambda _, items: Bag(*items))

    @rule(Num)
    def grow_one(e):
        return Num(9) if e.value == 1 else None

    trace, result = traced(normalize(grow_one), Bag(Num(1), Num(2)))
    two, nine = map(trace.origin, result.children())
    assert (story(two), two.source.node) == ([], Num(2))
    assert (story(nine), nine.source.node) == ([(1, "made", "grow_one")], Num(1))


def test_places_that_have_no_one_origin():
    trace, _ = traced(normalize(distribute), Mul(X, Add(Num(1), Num(2))))
    with pytest.raises(ValueError, match=r"is at root\.lhs\.lhs and at root\.rhs\.lhs"):
        trace.origin(X)
    with pytest.raises(ValueError, match="is not in the tree"):
        trace.origin(Num(3))
    with pytest.raises(ValueError, match="not in a version that this trace kept"):
        trace.origin(Cursor(X))


def test_a_gap_ends_the_chain():
    trace, tree = Trace(), Neg(Neg(Add(Num(1), Num(2))))
    heard = observe(neg_neg | add_numbers, trace)
    origin = trace.origin((heard >> neg_neg >> heard)(Neg(Neg(tree))))
    assert not origin.is_complete
    assert "earlier steps were not kept" in str(origin)


MODULE = parse(
    """func.func @f(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %four = arith.addi %two, %two : i32
  %y = arith.muli %x, %four : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %i = %c0 to %c9 step %c1 iter_args(%acc = %y) -> i32 {
    %next = arith.xori %acc, %x : i32
    scf.yield %next : i32
  }
  return %r : i32
}""",
    "f.mlir",
)


@rule("arith.muli")
def shift(op):
    x, y = op.operands
    if arith.constant_value(y) == 4:
        return op.replace(arith.shli(x, arith.constant(2, x.type)))


def test_ops_and_values():
    trace, result = traced(canonicalize >> one_shot(shift), MODULE)
    [op], [product] = named(result, "arith.shli"), named(MODULE, "arith.muli")
    origin = trace.origin(op)
    assert [link.how for link in origin] == ["made", "changed"]
    assert (origin.links[0].rule, origin.source, origin.is_complete) == ("shift", product, True)
    assert story(trace.origin(op.result)) == story(origin)
    argument, amount = map(trace.origin, op.operands)
    assert (argument.links, argument.source) == ((), product.operands[0])
    assert amount.source == product
    assert str(origin).endswith("in the input: %y = 'arith.muli' at f.mlir:4:8")


def test_a_copy_comes_from_its_original():
    trace, result = traced(one_shot(scf.unroll(2)), MODULE)
    copies = named(result, "arith.xori")
    assert len(copies) == 3
    assert {trace.origin(op).source for op in copies} == set(named(MODULE, "arith.xori"))
    for op in result.walk():
        for place in op, *op.operands:
            assert trace.origin(place).is_complete

"""Questions about ops, values, blocks and regions."""

import pickle

import pytest
from stratagem.dialects import arith
from stratagem.ir import IRError, equivalent, parse, to_text

from ssa_programs import DIAMOND, FUNCTION, GRAPH, Named, names


def test_an_op_knows_what_and_where_it_is():
    n = Named()
    assert (n.a.name, str(n.a.type), n.a.location.line) == ("arith.muli", "i32", 4)
    assert n.a.operands == (n.x, n.two.result)
    assert (n.a.previous, n.a.next, n.a.parent, n.a.root) == (n.two, n.b, n.function, n.module)
    assert n.two.properties["value"].value == 2 and n.p.attributes["tag"].value == 1
    assert n.module.parent is n.module.block is n.module.next is n.two.previous is None
    assert [op.name for op in n.r.children()] == ["arith.subi", "scf.yield", "scf.yield"]
    assert n.r.encloses(n.t) and n.r.encloses(n.r) and not n.t.encloses(n.r)
    assert n.two.is_before(n.p) and not n.p.is_before(n.two) and not n.p.is_before(n.p)
    with pytest.raises(IRError, match="different blocks"):
        n.a.is_before(n.t)
    with pytest.raises(IRError, match="2 results, not one"):
        _ = n.p.result


def test_a_value_knows_its_definition_and_its_uses():
    n = Named()
    assert (n.x.op, n.x.block, n.x.index, n.x.name) == (None, n.body, 0, "x")
    assert n.a.result.users == (n.b,) and n.a.result.uses == ((n.b, 0), (n.b, 1))
    assert n.two.result.has_one_use and not n.a.result.has_one_use
    second = n.p.results[1]
    assert (second.op, second.index, str(second.type), second.is_used) == (n.p, 1, "f32", False)


def test_blocks_know_their_branches():
    region = Named(DIAMOND).body.region
    entry, left, right, join, dead = region.blocks
    assert (region.entry, entry.successors) == (entry, (left, right))
    assert join.predecessors == (left, right, dead)
    assert names(left) == ["left", "test.br"] and left.terminator == left.first.next


def test_dominance_follows_branches():
    n = Named(DIAMOND)
    blocks = n.body.region.blocks
    table = ["".join("x" if a.dominates(b) else "." for b in blocks) for a in blocks]
    assert table == ["xxxxx", ".x..x", "..x.x", "...xx", "....x"]
    assert n.entry.dominates(n.join) and n.x.dominates(n.join)
    assert not n.left.dominates(n.join) and not n.late.result.dominates(n.join)


def test_dominance_follows_order_and_nesting():
    n = Named()
    assert n.b.dominates(n.t) and n.x.dominates(n.t)
    assert not any(a.dominates(b) for a, b in [(n.b, n.a), (n.b, n.b), (n.t, n.p), (n.r, n.t)])


def test_order_does_not_matter_in_a_graph_region():
    n = Named(GRAPH)
    assert n.second.dominates(n.first) and n.first.dominates(n.first)
    assert n.g.erase().next.name == "func.return"


def test_values_are_equal_across_versions_and_ops_are_not():
    n = Named()
    later = Named(n.p.set_attributes(tag=2))
    assert later.a != n.a and later.a.result == n.a.result and later.body == n.body
    assert Named().a.result != n.a.result


@pytest.mark.parametrize(
    "old, new, same",
    [
        ("%two", "%deux", True),
        ("func.func", "\n\nfunc.func", True),
        ("constant 2", "constant 3", False),
        ("%b, %x", "%x, %b", False),
        ("tag = 1", "tag = 2", False),
        ("i32, f32", "i32, f64", False),
        ("  return", '  "test.op"() : () -> ()\n  return', False),
    ],
)
def test_equivalence_is_up_to_names_and_locations(old, new, same):
    assert equivalent(parse(FUNCTION), parse(FUNCTION.replace(old, new))) is same


def test_equivalence_sees_branches_cycles_and_values_from_outside():
    assert equivalent(parse(GRAPH), parse(GRAPH))
    assert not equivalent(parse(DIAMOND), parse(DIAMOND.replace("^left, ^right", "^right, ^left")))
    n = Named()
    assert equivalent(n.r, n.r.insert(n.r.clone())) and not equivalent(n.r, Named().r)


def test_a_pickled_op_keeps_its_program_and_place_and_can_be_edited():
    n = Named()
    vacant = n.a.replace(n.x)
    copy = pickle.loads(pickle.dumps(vacant))
    assert copy.is_vacant and to_text(copy.root) == to_text(vacant.root)
    assert names(copy.previous.erase().block)[0] == "b"
    with pytest.raises(IRError, match="unrelated"):
        copy.next.replace(n.x)


def test_patterns_match_ops_and_the_values_they_define():
    n = Named()
    match n.b:
        case arith.addi(arith.muli(x, arith.constant(2.0 | 3)), _):
            pytest.fail("that is not the constant")
        case arith.addi(arith.muli(arith.constant(), _), _):
            pytest.fail("an argument is no constant")
        case arith.addi(arith.muli(x, arith.constant(2)), y):
            assert (x, y) == (n.x, n.a.result)
        case _:
            pytest.fail("no match")


def test_commutations_give_each_order_of_the_ops_that_are_read():
    n = Named()
    top = n.b.set_operand(1, n.x)
    seen = [
        [[inner.name for inner in v.op.operands] if v.op else v.name for v in view.operands]
        for view in top.commutations()
    ]
    product, swapped = ["x", "two"], ["two", "x"]
    assert seen == [[product, "x"], [swapped, "x"], ["x", product], ["x", swapped]]
    assert len(list(top.commutations())) == 2 and len(list(n.t.commutations())) == 1


def test_an_edit_through_a_commutation_swaps_nothing():
    n = Named()
    _, swapped = n.a.commutations()
    assert swapped.set_attributes(seen=1).operands == n.a.operands

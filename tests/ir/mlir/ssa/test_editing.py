"""Where edits leave their handles, what drafts become, and what tracking and listeners see."""

import pytest
from stratagem.dialects import arith
from stratagem.ir import Argument, BlockDraft, Draft, IRError, build, equivalent
from stratagem.listeners import Trace
from stratagem.strategies import rule

from ssa_programs import DIAMOND, Named, marker, names


def test_a_replacement_takes_the_name_location_and_users():
    n = Named()
    new = n.a.replace(arith.shli(n.x, arith.constant(1, "i32")), before=[marker("m")])
    assert names(new.block)[:5] == ["two", "m", None, "a", "b"]
    assert (new.name, new.location, new.users) == ("arith.shli", n.a.location, (new.next,))


def test_an_edit_that_changes_nothing_makes_no_version():
    n = Named()
    assert n.a.set_operands(n.x, n.two) == n.a.move(before=n.b) == n.a.insert() == n.a
    assert n.p.set_attributes(tag=1, other=None) == n.p.set_properties() == n.p
    assert n.module.set_operands() == n.module


def test_a_vacant_handle_keeps_its_position():
    n = Named()
    vacant = n.a.replace(n.x)
    assert vacant and vacant.is_vacant and list(vacant.children()) == []
    later = Named(vacant)
    assert (vacant.previous, vacant.next, vacant.parent) == (later.two, later.b, later.function)
    assert names(vacant.insert(marker("m")).block)[:3] == ["two", "m", "b"]
    spare = later.p.insert(marker("spare"))
    assert names(spare.move(before=vacant).block)[:3] == ["two", "spare", "b"]
    for ask in (lambda: vacant.name, vacant.erase, lambda: n.x.dominates(vacant)):
        with pytest.raises(IRError, match=r"vacant.*arith\.muli"):
            ask()


def test_the_root_can_be_replaced_again_and_again():
    n = Named()
    root = n.module
    for _ in range(3):
        root = root.replace(root.clone())
    assert n.a.track(root).root == n.module.track(root) == root
    assert equivalent(root, n.module)


def test_inlining_moves_the_ops_own_block_and_copies_any_other():
    n = Named()
    then = n.r.regions[0].entry
    moved = n.r.inline(then)
    assert moved.is_vacant and n.t.track(moved) == n.r.track(moved) == moved.previous
    copied = n.r.replace(n.x).insert(marker("m")).inline(then)
    assert copied.name == "arith.subi" and not n.t.track(copied)


def test_inlining_keeps_the_effects_of_an_unused_argument():
    n = Named()
    body = BlockDraft([Draft("test.yield", [n.x])], [Argument("i32")])
    holder = n.a.insert(Draft("test.holder", types=["i32"], regions=[body]))
    for op in (holder, holder.next):
        assert "effect" in names(op.inline(holder.regions[0].entry, [marker("effect")]).block)


def test_a_draft_may_wrap_the_value_whose_uses_it_takes():
    n = Named()
    later = Named(n.a.result.replace_uses(marker("m", n.a)))
    assert later.a.users == (later.m,) and later.b.operands == (later.m.result,) * 2


def test_a_shared_draft_is_placed_once():
    n = Named()
    shared = marker("shared")
    new = n.two.insert(marker("a", shared, shared), marker("b", shared))
    assert names(new.block)[:4] == ["shared", "a", "b", "two"]


def test_each_block_that_lists_a_terminator_gets_one():
    end = Draft("test.end")
    root = build(Draft("test.op", regions=[[BlockDraft([end]), BlockDraft([end])]]))
    assert [names(block) for block in root.regions[0].blocks] == [["test.end"]] * 2


@pytest.mark.parametrize("use", [lambda d: marker("after", d), lambda d: d], ids=["used", "listed"])
def test_only_a_pure_draft_is_made_again_outside_a_region(use):
    def place(draft):
        holder = Draft("test.holder", regions=[BlockDraft([marker("inside", draft)])])
        return Named().two.insert(holder, use(draft))

    made = [op for op in place(arith.constant(7, "i32")).root.walk() if op.name == "arith.constant"]
    assert [arith.constant_value(op.result) for op in made] == [7, 7, 2]
    with pytest.raises(IRError, match="list it before the region"):
        place(marker("effect"))


def test_a_long_chain_of_drafts():
    n = Named()
    chain = n.x
    for _ in range(10_000):
        chain = Draft("test.op", [chain, chain], ["i32"])
    assert len(n.a.replace(chain).block.ops) == len(n.body.ops) + 9_999


def test_deeply_nested_drafts_are_built_copied_compared_and_erased():
    draft = Draft("test.op")
    for _ in range(3_000):
        draft = Draft("test.op", regions=[BlockDraft([draft])])
    first = next(build(draft).children())
    second = first.insert(first.clone())
    assert equivalent(first, second) and len(list(second.erase().root.walk())) == 3_001


def test_edits_leave_dominance_across_blocks_alone():
    n = Named(DIAMOND)
    user = n.join.set_operands(n.left)
    assert not user.operands[0].dominates(user)


def test_tracking_follows_replacements_and_says_where_it_ends():
    n = Named()
    first = n.a.replace(arith.addi(n.x, n.x))
    assert n.a.track(first) == first and n.a.result.track(first) == first.result
    second = first.replace(n.two)
    assert n.a.track(second) == n.two.track(second) and n.body.track(second) == second.block
    assert n.a.result.track(first.replace(n.x)) == n.x
    assert "no single op" in n.a.track(first.replace(n.x)).reason
    assert "erased" in n.t.track(n.r.replace(n.x)).reason
    assert "does not descend" in first.track(n.a).reason
    assert "does not descend" in first.result.track(n.a.replace(arith.addi(n.x, n.x))).reason


def test_labels_are_tracked_places():
    n = Named()
    labelled = n.a.with_label("here").with_label("inner", n.t)
    new = labelled.replace(arith.addi(n.x, n.x))
    assert new.root.labelled("here") == new and not n.a.labelled("here")
    assert "'inner' is gone" in n.r.track(new).replace(n.x).labelled("inner").reason


@pytest.mark.parametrize(
    "edit, expected",
    [
        (
            lambda n: n.a.replace(marker("m")),
            ["insert test.op", "modify arith.addi", "replace arith.muli", "erase arith.muli"],
        ),
        (
            lambda n: n.r.replace(n.x),
            ["modify test.pair", "replace scf.if"]
            + [f"erase {name}" for name in ("scf.yield", "scf.yield", "arith.subi", "scf.if")],
        ),
        (lambda n: n.t.move(before=n.r), ["modify arith.subi"]),
        (lambda n: n.body.add_argument("i32"), ["modify func.func"]),
    ],
)
def test_events(edit, expected):
    @rule()
    def change(module):
        return edit(Named(module))

    module, trace = Named().module, Trace()
    result = change(module, listeners=[trace])
    ops = [event.after if event.kind == "insert" else event.before for event in trace.events]
    assert [f"{event.kind} {op.name}" for event, op in zip(trace.events, ops)] == expected
    assert {(e.rule, e.before.root, e.after.root) for e in trace.events} == {
        ("change", module, result.root)
    }

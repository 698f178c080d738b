"""An edit costs what it changes. Work is counted in lines run and in bytes allocated."""

from itertools import pairwise

import pytest
from stratagem.ir import BlockDraft, Draft, build

from ssa_programs import Named, marker
from work import bytes_allocated, lines_run


def program(users):
    """A function in which `%shared` has this many users."""
    return Named(f"""
    func.func @f(%x: i32) {{
      %top = "test.op"() : () -> i32
      %shared = "test.op"() : () -> i32
      %a = "test.op"(%shared) : (i32) -> i32
      %b = "test.op"(%a, %shared) : (i32, i32) -> i32
      %holder = "test.op"() ({{
        %inner = "test.op"(%shared) : (i32) -> i32
        "test.yield"(%inner) : (i32) -> ()
      }}) : () -> i32
      {'"test.use"(%shared) : (i32) -> () ' * (users - 3)}
    }}
    %other = "test.op"() : () -> i32
    """)


@pytest.fixture(scope="module")
def programs():
    return program(100), program(100_000)


EDITS = {
    "replace by a value": lambda n: n.a.replace(n.shared),
    "replace by a draft": lambda n: n.a.replace(marker("m", n.shared)),
    "replace uses": lambda n: n.a.result.replace_uses(n.shared),
    "erase": lambda n: n.b.erase(),
    "insert": lambda n: n.b.insert(marker("m", n.shared)),
    "insert at the end": lambda n: n.body.insert(marker("m", n.shared), at_end=True),
    "move down": lambda n: n.b.move(before=n.body.terminator),
    "move a much used op up": lambda n: n.shared.move(before=n.top),
    "move a large function": lambda n: n.function.move(after=n.other),
    "rebuild a large function": lambda n: n.function.replace(n.function.clone()),
    "set operands": lambda n: n.b.set_operands(n.x),
    "set attributes": lambda n: n.shared.set_attributes(tag=1),
    "clone": lambda n: n.holder.insert(n.holder.clone()),
    "inline": lambda n: n.holder.inline(n.inner.block),
    "add an argument": lambda n: n.body.add_argument("i32"),
    "ask": lambda n: (n.shared.result.has_one_use, n.top.is_before(n.body.terminator)),
}


@pytest.mark.parametrize("name", EDITS)
def test_cost_does_not_grow_with_the_program_or_a_values_users(programs, name):
    small, large = [lambda n=n: EDITS[name](n) for n in programs]
    small(), large()
    assert lines_run(large) <= 1.3 * lines_run(small)
    assert bytes_allocated(large) <= bytes_allocated(small) + 16_000


@pytest.mark.parametrize("spot", ["before one op", "after one op", "before the last", "in between"])
def test_inserting_at_one_spot_stays_cheap_and_in_order(spot):
    def insert(times):
        n = Named()
        last = n.b
        for turn in range(times):
            anchor = n.b.track(last) if spot.endswith("one op") else last
            after = spot == "after one op" or (spot == "in between" and turn % 2 == 1)
            last = anchor.insert(Draft("test.op"), after=after)
        blocks.append(last.block)

    blocks = []
    assert lines_run(lambda: insert(2_000)) / 2_000 < 1.5 * lines_run(lambda: insert(200)) / 200
    assert all(a.is_before(b) for a, b in pairwise(blocks[0].ops))


def test_building_a_region_is_linear_in_its_blocks():
    def work(count):
        blocks = [BlockDraft([Draft("test.br", successors=[i])]) for i in range(1, count)]
        return lines_run(lambda: build(Draft("test.op", regions=[[*blocks, BlockDraft()]])))

    assert work(500) < 11 * work(50)

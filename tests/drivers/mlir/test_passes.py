"""What each pass does and leaves alone, by example."""

import re

import pytest
from stratagem.dialects import arith, func
from stratagem.drivers import canonicalize, cse, dce, greedy, loop_invariant_code_motion
from stratagem.ir import Cursor, parse, to_text, verify
from stratagem.ir.mlir.attributes import FusedLocation
from stratagem.listeners import Listener, Trace
from stratagem.strategies import rule

from languages import X, find, function, names
from oracle import mlir_opt

PASSES = [canonicalize, cse, dce, loop_invariant_code_motion, func.inline]
WITH_MEMORY = "%a: i32, %b: i32, %c: i1, %m: memref<i32>"


def after(s, module):
    """The result, which must be valid, the same whoever listens, and a fixed point."""
    result, trace = s(module).unwrap(), Trace()
    verify(result.root)
    assert to_text(s(module, listeners=[trace]), locations=True) == to_text(result, locations=True)
    kinds = [event.kind for event in trace.events]
    grown = len(list(result.walk())) - len(list(module.walk()))
    assert kinds.count("insert") - kinds.count("erase") == grown
    assert s(result) is result
    return result


def survivors(s, body):
    """The names of the values left, when all that are called %k... are used at the end."""
    kept = re.findall(r"^\s*(%k\w*) =", body, re.M)
    use = f'"x.use"({", ".join(kept)}) : ({", ".join(["i32"] * len(kept))}) -> ()'
    result = after(s, function(f"{body}\n{use}\nreturn %a : i32", WITH_MEMORY))
    return " ".join(value.name for op in result.walk() for value in op.results)


@pytest.mark.parametrize("s", PASSES, ids=str)
def test_a_pass_leaves_a_tree_alone(s):
    start = Cursor(X)
    assert s(start) is start


def branch(name, first, second="%a"):
    return f"""%{name} = scf.if %c -> i32 {{
      %{name}x = {first}
      scf.yield %{name}x : i32 }} else {{ scf.yield {second} : i32 }}"""


LOAD, SUM = "memref.load %m[] : memref<i32>", "arith.addi %a, %b : i32"


@pytest.mark.parametrize(
    "body, left",
    [
        (f"%k1 = {SUM}\n%k2 = arith.addi %b, %a : i32", "k1"),
        ("%k1 = arith.subi %a, %b : i32\n%k2 = arith.subi %b, %a : i32", "k1 k2"),
        (f"%k1 = {SUM}\n%k2 = arith.addi %a, %b overflow<nsw> : i32", "k1 k2"),
        (f"%k1 = {SUM}\n%k2 = arith.addi %a, %b {{mine}} : i32", "k1 k2"),
        ("%k1 = arith.divsi %a, %b : i32\n%k2 = arith.divsi %a, %b : i32", "k1"),
        (f"%k1 = {LOAD}\n%k = {SUM}\n%k2 = {LOAD}", "k1 k"),
        (f"%k1 = {LOAD}\nmemref.store %a, %m[] : memref<i32>\n%k2 = {LOAD}", "k1 k2"),
        (f'%k1 = {LOAD}\nscf.if %c {{ "x.op"() : () -> () }}\n%k2 = {LOAD}', "k1 k2"),
        ('%k1 = "x.op"() : () -> i32\n%k2 = "x.op"() : () -> i32', "k1 k2"),
        (
            f"{branch('k1', SUM)}\n{branch('k2', SUM)}".replace("%k1x", "%x").replace("%k2x", "%y"),
            "k1 x",
        ),
        (
            f"{branch('k1', SUM)}\n{branch('k2', SUM, '%b')}".replace("%k1x", "%x").replace(
                "%k2x", "%y"
            ),
            "k1 x k2 y",
        ),
        (f"%k = {SUM}\n{branch('k1', SUM)}".replace("%k1x", "%x"), "k k1"),
        (f"{branch('k1', SUM)}\n%k = {SUM}".replace("%k1x", "%x"), "k1 x k"),
    ],
)
def test_cse(body, left):
    assert survivors(cse, body) == left


def test_cse_follows_dominance_not_the_order_of_blocks():
    module = function(
        f"""cf.br ^top
        ^join:
          %late = {SUM}
          %own = arith.muli %a, %late : i32
          return %own : i32
        ^left:
          %side = arith.muli %a, %first : i32
          "x.use"(%side) : (i32) -> ()
          cf.br ^join
        ^top:
          %first = {SUM}
          cf.cond_br %c, ^left, ^join""",
        WITH_MEMORY,
    )
    result = after(cse, module)
    assert find(module, "late").track(result) == find(result, "first")
    assert names(result).count("arith.muli") == 2


def test_cse_keeps_a_load_that_a_back_edge_may_change():
    body = f"""%k = {LOAD}
    scf.for %i = %a to %b step %a : i32 {{
      %again = {LOAD}
      %more = arith.addi %again, %i : i32
      memref.store %more, %m[] : memref<i32>
    }}"""
    assert survivors(cse, body) == "k again more"


def test_cse_goes_on_in_a_graph_region():
    module = parse(
        """"x.use"(%p, %q) : (i32, i32) -> ()
        %p = arith.muli %x, %x : i32
        %q = arith.muli %y, %y : i32
        %x = arith.constant 3 : i32
        %y = arith.constant 3 : i32"""
    )
    assert len(list(after(cse, module).children())) == 3


@pytest.mark.parametrize("s", [dce, greedy([]), canonicalize], ids=str)
def test_a_producer_goes_with_a_user_that_uses_it_twice(s):
    body = f"%x = {SUM}\n%y = arith.muli %x, %x : i32\n%z = {LOAD}\n%k = arith.subi %a, %b : i32"
    assert survivors(s, body) == "k"


def test_no_rule_is_offered_an_op_that_was_erased_while_it_waited():
    offered = []

    @rule(arith.addi, arith.muli)
    def erase_users(op):
        offered.append(op.name)
        return op.users[0].erase() if op.users else None

    module = function(f"%x = {SUM}\n%y = arith.muli %x, %x : i32\nreturn %a : i32")
    greedy(erase_users, dce=False)(module)
    assert set(offered) == {"arith.addi"}


def test_a_stranded_loop_is_dropped_before_an_op_in_it_can_use_itself():
    module = function(
        """%no = arith.constant false
        %one = arith.constant 1 : i32
        cf.cond_br %no, ^loop(%a : i32), ^out(%b : i32)
        ^loop(%i: i32):
          %next = arith.addi %i, %one : i32
          %more = arith.addi %next, %one : i32
          cf.br ^test
        ^test:
          cf.cond_br %c, ^loop(%next : i32), ^out(%more : i32)
        ^out(%r: i32):
          return %r : i32""",
        WITH_MEMORY,
    )
    assert "return %b" in to_text(result := after(canonicalize, module))
    assert names(result) == ["func.return"]


def test_canonicalize_merges_only_what_lets_it_go_further():
    twins = f"%k1 = {SUM}\n%k2 = {SUM}"
    assert survivors(canonicalize, twins) == "k1 k2"
    result = after(
        canonicalize, function(f"{twins}\n%d = arith.xori %k1, %k2 : i32\nreturn %d : i32")
    )
    assert names(result) == ["arith.constant", "func.return"]


CONSTANTS = """
"x.op"() : () -> ()
%p = arith.constant 7 : i32 loc("p")
scf.if %c {
  %q = arith.constant 9 : i32 loc("q")
  %p2 = arith.constant 7 : i32 loc(fused["p", "p2"])
  "x.use"(%q, %p2) : (i32, i32) -> ()
}
"x.region"() ({
  %p3 = arith.constant 7 : i32
  "x.use"(%p3) : (i32) -> ()
}) : () -> ()
%p4 = arith.constant 7 : i32 loc("p4")
"x.use"(%p4) : (i32) -> ()
return %p : i32
"""


def test_constants_rise_in_order_with_their_locations_but_not_out_of_an_unknown_op():
    result = after(canonicalize, function(CONSTANTS, WITH_MEMORY))
    p, q, *_ = find(result, "func.func").children()
    assert isinstance(p.location, FusedLocation)
    assert (str(p.location), str(q.location)) == ('loc(fused["p", "p2", "p4"])', 'loc("q")')
    assert find(result, "p3").parent.name == "x.region"


def test_constants_do_not_leave_the_op_where_the_pass_starts():
    result = canonicalize(find(function(CONSTANTS, WITH_MEMORY), "scf.if"))
    assert [op.name for op in result.children()].count("arith.constant") == 2


def test_a_constant_moved_to_another_function_is_not_merged_across():
    module = parse(
        """func.func @f() -> i32 { %a = arith.constant 1 : i32  %moved = arith.constant 1 : i32
             return %a : i32 }
           func.func @g() -> i32 { %b = arith.constant 1 : i32  return %b : i32 }"""
    )
    moved = find(module, "moved").move(before=find(module, "b")).root
    for s in canonicalize, cse, greedy([], dce=False, merge_constants=True):
        mlir_opt(to_text(result := after(s, moved)))
        assert names(result).count("arith.constant") == 2


def test_greedy_folds_only_on_request():
    module = function("%x = arith.constant 2 : i32\n%y = arith.muli %x, %x : i32\nreturn %y : i32")
    assert greedy([])(module) is module
    assert "arith.constant 4" in to_text(greedy([], fold=True)(module))


def test_what_is_hoisted():
    module = function(
        f"""scf.for %i = %a to %b step %a : i32 {{
          scf.for %j = %a to %b step %a : i32 {{
            %two = arith.constant 2 : i32
            %top = {SUM}
            %half = arith.divsi %top, %two : i32
            %middle = arith.muli %half, %i : i32
            %varies = arith.muli %middle, %j : i32
            %traps = arith.divsi %a, %b : i32
            %reads = {LOAD}
            {branch("whole", "arith.muli %top, %top : i32")}
            {branch("captures", "arith.muli %top, %j : i32")}
          }}
        }}
        return %a : i32""",
        WITH_MEMORY,
    )
    result = after(loop_invariant_code_motion, module)

    def loops_around(name):
        op = find(result, name)
        return sum(loop.encloses(op) for loop in result.walk() if loop.name == "scf.for")

    expected = {"top": 0, "half": 0, "whole": 0, "middle": 1}
    expected |= dict.fromkeys(["varies", "traps", "reads", "captures"], 2)
    assert {name: loops_around(name) for name in expected} == expected


CALLS = """
func.func private @twice(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32 loc("sum")
  return %y : i32
}
func.func private @either(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^yes, ^no
^yes:
  %y = call @twice(%x) : (i32) -> i32
  return %y : i32
^no:
  return %x : i32
}
func.func private @forever() { call @again() : () -> ()  return }
func.func private @again() { call @forever() : () -> ()  return }
func.func private @outside()
func.func private @shy() attributes {no_inline} { return }
func.func private @stack() { %m = memref.alloca() : memref<i32>  return }
func.func private @"named only"() { return }
func.func @main(%c: i1, %a: i32) -> i32 attributes {x.mention = #x.attr<@"named only">} {
  %b = call @twice(%a) : (i32) -> i32 loc("site")
  %r = scf.for %i = %a to %b step %a iter_args(%s = %b) -> i32 : i32 {
    %t = func.call @either(%c, %s) : (i1, i32) -> i32
    func.call @stack() : () -> ()
    scf.yield %t : i32
  }
  call @forever() : () -> ()
  call @outside() : () -> ()
  call @shy() : () -> ()
  return %r : i32
}
"""


def test_inlining():
    module = parse(CALLS)
    result = after(func.inline, module)
    mlir_opt(to_text(result))
    *others, main = result.children()
    assert [op.sym_name for op in others] == [
        "forever",
        "again",
        "outside",
        "shy",
        "stack",
        "named only",
    ]
    outcomes = [func.inline_call(op) for op in main.walk() if op.name == "func.call"]
    assert [outcome.reason for outcome in outcomes] == [
        "@stack allocates on the stack, which only a return frees",
        "@forever is recursive",
        "@outside has no body here",
        "@shy is marked no_inline",
    ]
    assert str(find(module, "b").track(result).location) == 'loc(callsite("sum" at "site"))'


@pytest.mark.parametrize("s", [canonicalize, cse], ids=str)
def test_events_arrive_while_a_pass_runs(s):
    class Stop(Listener):
        def on_erase(self, event):
            raise StopAsyncIteration(len(names(event.after)))

    dead = "\n".join(f"%x{n} = {SUM}" for n in range(5))
    with pytest.raises(StopAsyncIteration, match="5"):
        s(function(f"{dead}\nreturn %a : i32"), listeners=[Stop()])


@pytest.mark.parametrize(
    ("source", "rises"),
    [
        ("arith.addi %x, %x : i8", True),
        ("arith.addi %x, %x overflow<nsw> : i8", False),
        ("arith.shli %x, %x : i8", False),
        ("func.call @f(%x) : (i8) -> i8", False),
    ],
)
def test_a_branch_leaves_a_loop_unless_it_may_be_on_poison(source, rises):
    module = parse(f"""
      func.func @f(%x: i8) -> i8 {{
        %y = {source}
        %c = arith.cmpi slt, %x, %y : i8
        %one = arith.constant 1 : i8
        %r = scf.for %i = %one to %x step %one iter_args(%a = %x) -> i8 : i8 {{
          %v = scf.if %c -> i8 {{ scf.yield %x : i8 }} else {{ scf.yield %one : i8 }}
          scf.yield %v : i8
        }}
        return %r : i8
      }}""")
    (branch,) = (op for op in loop_invariant_code_motion(module).walk() if op.name == "scf.if")
    assert (branch.parent.name == "func.func") == rises

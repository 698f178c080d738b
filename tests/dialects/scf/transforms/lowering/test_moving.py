"""What `to_cf` keeps, what it refuses, and what it costs."""

import pytest
from stratagem.dialects.scf import to_cf
from stratagem.dialects.scf.transforms import lowering
from stratagem.ir import parse, to_text, verify
from stratagem.ir.mlir.store.editor import Editor
from stratagem.listeners import Trace

import oracle
from work import calls_made

ALL = """
func.func @f(%n: index, %c: i1, %x: i32, %buffer: memref<4xi32>) -> i32 {
  %one = arith.constant 1 : index
  %sum = scf.for %i = %one to %n step %one iter_args(%acc = %x) -> i32 {
    %picked, %where = scf.if %c -> (i32, memref<4xi32>) {
      %fresh = memref.alloc() : memref<4xi32>
      scf.yield %acc, %fresh : i32, memref<4xi32>
    } else {
      scf.yield %x, %buffer : i32, memref<4xi32>
    }
    %read = memref.load %where[%i] : memref<4xi32>
    scf.yield %read : i32
  }
  %left = scf.while (%before = %sum) : (i32) -> i32 {
    %go = arith.cmpi slt, %before, %x : i32
    scf.condition(%go) %before : i32
  } do {
  ^bb0(%after: i32):
    %once = scf.execute_region -> i32 { scf.yield %after : i32 }
    scf.yield %once : i32
  }
  %total = scf.parallel (%p, %q) = (%one, %one) to (%n, %n) step (%one, %one) init (%left) -> i32 {
    %chosen = scf.index_switch %q -> i32
    case 2 { scf.yield %x : i32 }
    default { scf.yield %sum : i32 }
    scf.reduce(%chosen : i32) {
    ^bb0(%0: i32, %1: i32):
      %both = arith.addi %0, %1 : i32
      scf.reduce.return %both : i32
    }
  }
  scf.forall (%t) in (4) { memref.store %total, %buffer[%t] : memref<4xi32> }
  return %total : i32
}"""


def values(module):
    for op in module.walk():
        yield from op.results
        yield from (a for region in op.regions for block in region.blocks for a in block.arguments)


def test_every_value_is_tracked_with_its_type_name_and_location():
    module = parse(ALL, "all.mlir")
    verify(result := to_cf(module).unwrap())
    for value in values(module):
        now = value.track(result)
        assert now and now.type is value.type, value
        if value.name and not value.name.isdigit():
            assert (now.name, now.location) == (value.name, value.location)
            assert f"%{value.name}" in to_text(result)
    assert all("all.mlir" in str(op.location) for op in next(result.children()).walk())


def test_inner_ops_are_moved_and_their_labels_stay():
    module = parse(ALL)
    inner = [op for op in module.walk() if not op.name.startswith("scf.")]
    loop = next(op for op in module.walk() if op.name == "scf.for")
    labelled = module.with_label("read", loop.body.entry.ops[1]).with_label("loop", loop)
    result = to_cf(labelled.with_label("counter", loop.body.entry.arguments[0])).unwrap()
    assert [op.track(result).head for op in inner] == [op.head for op in inner]
    assert result.labelled("read").operands[1] == result.labelled_value("counter")
    assert "lower_for" in str(result.labelled("loop"))


def test_each_rule_makes_only_what_it_says():
    for rule in lowering.RULES:
        op = next(op for op in parse(ALL).walk() if op.name in rule.heads)
        while op.parent.name != "func.func":
            outer = op.parent
            while outer.parent.name != "func.func":
                outer = outer.parent
            op = op.track(next(filter(None, (each(outer) for each in lowering.RULES))))
        verify(rule(op, listeners=[trace := Trace()]).root)
        made = {event.after.name for event in trace.events if event.kind == "insert"}
        assert {name.partition(".")[0] for name in made} == rule.produces, rule


IF = "%c = arith.constant true\nscf.if %c { }"
REFUSED = {
    "'builtin.module' allows only one": IF,
    "unknown op 'my.op'": f'"my.op"() ({{ {IF}\n"my.end"() : () -> () }}) : () -> ()',
    "'memref.alloca_scope' allows only one": (
        f"func.func @f() {{ memref.alloca_scope {{ {IF} }}\nreturn }}"
    ),
    "bufferized": """func.func @f(%t: tensor<4xf32>) {
      %r = scf.forall (%i) in (4) shared_outs(%s = %t) -> tensor<4xf32> {
        scf.forall.in_parallel { }
      }
      return }""",
}


@pytest.mark.parametrize("reason", REFUSED)
def test_an_op_that_cannot_be_lowered_says_why(reason):
    result = to_cf(parse(REFUSED[reason]))
    assert not result and reason in str(result)


def test_llvms_hints_move_to_the_back_edge():
    module = parse("""func.func @f(%n: index) {
      scf.for %i = %n to %n step %n { } {hint = #llvm.loop_annotation<mustProgress = true>, mine}
      return }""")
    result = to_cf(module).unwrap()
    (marked,) = (op for op in result.walk() if op.attributes)
    assert list(marked.attributes) == ["hint"] and marked.name == "cf.br"
    assert marked.operands[0].op.name == "arith.select"
    oracle.mlir_opt(to_text(result))


LOOP = "scf.for %i{} = %n to %n step %n {{\n".format
SHAPES = {
    "row": lambda size: "".join(LOOP(n) + "}\n" for n in range(size)),
    "nest": lambda size: "".join(map(LOOP, range(size))) + "}\n" * size,
    "cases": lambda size: (
        "scf.index_switch %n\n"
        + "".join(f"case {n} {{ {LOOP(n)} }} {LOOP(n)} }} scf.yield }}\n" for n in range(size))
        + "default { }"
    ),
}


def shaped(shape, size):
    return parse(f"func.func @f(%n: index) {{ {SHAPES[shape](size)}\nreturn }}")


def work(module):
    return calls_made(lambda: to_cf(module).unwrap())


@pytest.mark.parametrize("shape", SHAPES)
def test_the_work_is_linear(shape):
    to_cf(shaped(shape, 2)).unwrap()
    small, large = (work(shaped(shape, n)) for n in (25, 150))
    assert large < 6.6 * small


def test_a_row_is_also_lowered_from_its_end_in_linear_work(monkeypatch):
    moves, move = [], Editor.move
    monkeypatch.setattr(Editor, "move", lambda *given: (moves.append(1), move(*given)))
    here = module = shaped("row", 100)
    for loop in reversed([op for op in module.walk() if op.name == "scf.for"]):
        here = lowering.lower_for(loop.track(here)).unwrap()
    verify(here.root)
    assert 0 < len(moves) <= 200


def test_a_deep_nest_needs_no_recursion():
    result = to_cf(shaped("nest", 900)).unwrap()
    assert len(next(result.children()).body.blocks) == 3 * 900 + 1

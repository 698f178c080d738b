"""`verify`, as a library's user calls it."""

from pathlib import Path
from random import Random

import pytest
from stratagem.cli import main
from stratagem.dialects import builtin, func
from stratagem.ir import IRError, VerifyError, build, parse, to_text, verify
from stratagem.ir.kit import Mismatch, OpDef, Traits, region
from stratagem.ir.mlir.store.dominance import block_dominates
from stratagem.ir.mlir.store.version import Program
from stratagem.ir.mlir.verification.dominators import Dominators

from oracle import run_mlir_opt

INVALID = Path(__file__).parent / "inputs" / "invalid.txt"
FLAGS = "--split-input-file", "--verify-diagnostics"


class box(OpDef, name="checked.box", traits=Traits(no_terminator=True)):
    body = region(single_block=True)

    @classmethod
    def verify(cls, op):
        for inner in op.children():
            if "banned" in inner.attributes:
                raise Mismatch("is banned", op=inner, notes=[(op.location, "by this")])


class item(OpDef, name="checked.item", parents=["checked.box", "checked.bag"]):
    pass


def fault(text):
    with pytest.raises(VerifyError) as caught:
        verify(parse(text, "in.mlir"))
    return caught.value


def test_messages_and_their_places_are_mlirs(capfd):
    assert (main(["opt", str(INVALID), *FLAGS]), capfd.readouterr().err) == (0, "")
    assert run_mlir_opt(INVALID.read_text(), *FLAGS).stderr.decode() == ""


def test_the_error_holds_a_diagnostic_for_each_function():
    error = fault("func.func @f() -> i1 {\n  return\n}\nfunc.func @g()")
    assert isinstance(error, IRError)
    assert [each.op.name for each in error.diagnostics] == ["func.return", "func.func"]
    assert (error.op.name, error.location.line) == ("func.return", 2)
    assert str(error).splitlines()[:3] == [
        f"in.mlir:2:3: error: {error.message}",
        "  return",
        "  ^",
    ]


def test_a_users_ops():
    text = '"checked.box"() ({\n"checked.item"() {} : () -> ()\n}) : () -> ()'
    assert verify(parse(text)) is None
    banned = str(fault(text.replace("{}", "{banned}")))
    assert banned.startswith("in.mlir:2:1: error: 'checked.item' op is banned")
    assert "in.mlir:1:1: note: by this" in banned
    assert "one of 'checked.box, checked.bag'" in fault(text.replace("checked.box", "a.b")).message


def test_a_part_of_a_program_may_use_what_is_around_it():
    module = parse("""func.func @f(%a: i32) {
      "demo.region"() ({ "demo.use"(%a) : (i32) -> () }) : () -> ()
      "demo.region"() ({ "demo.use"(%b) : (i32) -> () }) : () -> ()
      %b = "demo.make"() : () -> i32
      return
    }""")
    good, bad = (op for op in module.walk() if op.name == "demo.region")
    assert verify(good) is None
    with pytest.raises(VerifyError, match="does not dominate"):
        verify(bad)


def test_a_call_is_resolved_through_an_unknown_op_and_only_in_a_table():
    text = """func.func @f() {
      "other.loop"() ({ func.call @f() : () -> () }) : () -> ()
      return
    }"""
    assert verify(parse(text)) is None
    assert "valid function" in fault(text.replace("call @f", "call @g")).message
    caller = func.func("f", body=lambda: func.call("g", [], ["i1"]))
    assert verify(build(caller)) is None
    with pytest.raises(VerifyError, match=r"^error: 'func\.call' op 'g' does not reference"):
        verify(build(builtin.module([caller])))


def test_a_call_to_a_malformed_function_blames_the_function():
    text = """func.func @f() { call @g() : () -> () return }
    "func.func"() <{sym_name = "g"}> ({}) : () -> ()"""
    assert [each.location.line for each in fault(text).diagnostics] == [2]


def test_a_terminator_in_the_middle_reads_back():
    text = '"func.return"() : () -> ()\n%x = "demo.make"() : () -> i1\n'
    module = parse(f"func.func @e() {{ return }} func.func @f() {{ {text} return }}")
    assert to_text(parse(to_text(module)), generic=True) == to_text(module, generic=True)


def branching(targets):
    blocks = (
        f'^b{n}: "demo.use"(%x) : (i1) -> () "demo.br"(){listed} : () -> ()'
        for n, each in enumerate(targets)
        for listed in [f"[{', '.join(f'^b{t}' for t in each)}]" if each else ""]
    )
    entry = '%x = "demo.br"()[^b0] : () -> i1'
    return parse(f"func.func @f() {{ {entry} {' '.join(blocks)} }}")


def test_the_dominator_tree_is_what_paths_say():
    random = Random(0)
    for _ in range(150):
        size = random.randint(1, 14)
        module = branching(
            [random.choices(range(size), k=random.randint(0, 3)) for _ in range(size)]
        )
        body, get = next(module.children()).body, module.ir_version.node
        tree, slots = Dominators(get, body.ir_slot), [block.ir_slot for block in body.blocks]
        pairs = [(above, below) for above in slots for below in slots]
        assert [tree.dominates(*p) for p in pairs] == [block_dominates(get, *p) for p in pairs]


def ladder(size):
    return branching([[(n + 1) % size, n // 2] for n in range(size)])


def nest(size):
    level = '"demo.region"(%x) ({'
    return parse(f"func.func @f(%x: i1) {{ {level * size} {'}) : (i1) -> ()' * size} return }}")


def calls(size):
    callers = (
        f"func.func @f{n}() {{ call @f{size - 1}() : () -> () return }}" for n in range(size)
    )
    return parse("\n".join(callers))


@pytest.mark.parametrize("shape", [ladder, nest, calls])
def test_work_is_linear(shape, monkeypatch):
    programs, read, counts = [shape(300), shape(900)], Program.node, []

    def counted(version, slot):
        counts[-1] += 1
        return read(version, slot)

    for name in "node", "links", "content":
        monkeypatch.setattr(Program, name, counted)
    for program in programs:
        counts.append(0)
        verify(program)
    assert counts[1] < 3.2 * counts[0]


@pytest.mark.parametrize(
    "wrong",
    [
        '"arith.constant"() <{value = 2 : i8}> : () -> i32',
        '"arith.constant"() <{value = 2 : si8}> : () -> si8',
        '"arith.constant"(%0) <{value = 2 : i32}> : (i32) -> i32',
        '"arith.constant"() <{value = 2 : i32}> ({}) : () -> i32',
        '"index.constant"() <{value = 2 : i32}> : () -> i32',
    ],
)
def test_a_constant_is_judged_alike_after_others_of_its_kind(wrong):
    texts = wrong, wrong.replace("= 2", "= 3")
    functions = [
        f"func.func @f{n}() {{ %0 = arith.constant 1 : i32 %1 = {text} return }}"
        for n, text in enumerate(texts)
    ]
    alone = [fault(each).message for each in functions]
    assert [each.message for each in fault("\n".join(functions)).diagnostics] == alone

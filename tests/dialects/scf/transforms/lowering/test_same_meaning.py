"""`to_cf` keeps what a program computes, by the judgement of mlir-runner and of the backend."""

import random
import re
from itertools import product

import pytest
from stratagem.backends import compile_module
from stratagem.dialects.scf import to_cf
from stratagem.drivers import canonicalize, cse
from stratagem.ir import parse, to_text, verify

import oracle
import random_control
from loop_ranges import digest, function, limits, signed
from random_loops import outcomes, random_program

SCHEDULES = pytest.mark.parametrize(
    "schedule", [to_cf, to_cf >> canonicalize >> cse], ids=["alone", "cleaned"]
)


def lowered(module, schedule=to_cf):
    """It goes through text, where names that were in different regions now meet."""
    verify(result := schedule(module).unwrap().root)
    assert not [op for op in result.walk() if op.name.startswith("scf.")]
    return parse(to_text(result))


def inside(module):
    return "\n".join(map(to_text, module.children())) + "\n"


def first_wrong(functions, calls, type_):
    """The number of the first call that does not give its value natively, or -1."""
    lines = [f"%bad{len(calls)} = arith.constant -1 : i32"]
    for n, (call, value) in reversed(list(enumerate(calls))):
        lines.append(f"""
          %r{n} = call {call} : () -> {type_}
          %e{n} = arith.constant {value} : {type_}
          %n{n} = arith.constant {n} : i32
          %ok{n} = arith.cmpi eq, %r{n}, %e{n} : {type_}
          %bad{n} = arith.select %ok{n}, %bad{n + 1}, %n{n} : i32""")
    main = f"func.func @main() -> i32 {{ {''.join(lines)} \n return %bad0 : i32 }}"
    return int(oracle.run_natively(functions + main))


@SCHEDULES
def test_each_case_keeps_its_result(schedule):
    functions, calls = "", []
    for n, case in enumerate(oracle.CASES):
        result = lowered(parse(case.read_text("utf-8")), schedule)
        assert compile_module(result)["main"]() == oracle.expected(case), case.name
        functions += re.sub(r"@(\w+)", rf"@\1_{n}", inside(result))
        calls.append((f"@main_{n}()", oracle.expected(case)))
    wrong = first_wrong(functions, calls, "i32")
    assert calls and wrong == -1, oracle.CASES[wrong].name


@SCHEDULES
def test_random_control_flow(schedule, seeds=range(14)):
    before, main = "".join(map(random_control.function, seeds)), random_control.main(seeds)
    after = inside(lowered(parse(before), schedule))
    expected = int(oracle.run_natively(before + main))
    assert int(oracle.run_natively(after + main)) == expected
    assert compile_module(parse(after + main))["main"]() == expected


def test_random_loops_over_arrays():
    chance = random.Random(0)
    for n in range(10):
        before = random_program(chance, fusing=n % 2)
        assert outcomes(lowered(before)) == outcomes(before), to_text(before)


@pytest.mark.parametrize(("width", "unsigned"), [(1, True), (3, True), (3, False)])
def test_every_range_of_a_narrow_counter(width, unsigned):
    """Those too whose counter would wrap after the last turn, whichever bounds are constants."""
    least, most = limits(width, unsigned)
    ranges = list(product(range(least, most + 1), range(least, most + 1), range(1, most + 1)))
    masks = list(product([False, True], repeat=3))
    chance, names, calls = random.Random(0), {}, []
    for bounds in ranges:
        for mask in [masks[0], masks[1], chance.choice(masks)][: 2 + (bounds[0] < bounds[1])]:
            known = tuple(bound if is_known else None for bound, is_known in zip(bounds, mask))
            calls.append((names.setdefault(known, f"f{len(names)}"), bounds))
    text = "".join(function(name, f"i{width}", unsigned, known) for known, name in names.items())
    code = compile_module(to_cf(parse(text)).unwrap(), fuel=1000)
    for name, bounds in calls:
        assert code[name](*(signed(b, width) for b in bounds)) == digest(*bounds, width), bounds


def test_counters_stop_at_the_limit_natively():
    functions, calls = "", []
    for type_, width, unsigned in ("index", 64, False), ("i64", 64, True), ("i8", 8, False):
        least, most = limits(width, unsigned)
        for bounds in (most - 5, most, 3), (least, most, most), (1, most, most // 2 + 1):
            name = f"f{len(calls)}"
            text = function(name, type_, unsigned, bounds)
            functions += re.sub(rf"@{name}\(.*?\)", f"@{name}()", text)
            calls.append((f"@{name}()", digest(*bounds, width)))
    assert first_wrong(inside(lowered(parse(functions))), calls, "i64") == -1


GRIDS = """
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %far = arith.constant 4294967297 : index
  %k = arith.constant 3 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %k, %cell[] : memref<i32>
  scf.forall (%i, %j) = (1, %c2) to (%c6, 7) step (2, %c2) {
    %r:3 = scf.parallel (%a, %b) = (%c1, %i) to (%j, %c6) step (%c1, %c2)
        init (%k, %c1, %k) -> (i32, index, i32) {
      %x = arith.index_cast %a : index to i32
      scf.reduce(%x, %b, %k : i32, index, i32) {
      ^bb0(%l: i32, %r: i32):
        %m = arith.muli %l, %k : i32
        %s = arith.subi %m, %r : i32
        scf.reduce.return %s : i32
      }, {
      ^bb0(%l: index, %r: index):
        scf.reduce.return %r : index
      }, {
      ^bb0(%l: i32, %r: i32):
        %s = scf.index_switch %far -> i32
        case 1 { scf.yield %r : i32 }
        case 4294967297 { %t = arith.addi %l, %r : i32  scf.yield %t : i32 }
        default { scf.yield %l : i32 }
        scf.reduce.return %s : i32
      }
    }
    scf.forall () in () {
      %0 = memref.load %cell[] : memref<i32>
      %1 = arith.index_cast %r#1 : index to i32
      %2 = arith.muli %0, %r#2 : i32
      %3 = arith.addi %2, %r#0 : i32
      %4 = arith.xori %3, %1 : i32
      memref.store %4, %cell[] : memref<i32>
    }
  }
  %total = memref.load %cell[] : memref<i32>
  return %total : i32
}"""


def test_grids_turn_in_the_backends_order_and_a_switch_reads_all_its_bits():
    expected = compile_module(parse(GRIDS))["main"]()
    assert int(oracle.run_natively(to_text(lowered(parse(GRIDS))))) == expected


def test_real_programs_stay_valid():
    texts = []
    for path in oracle.corpus("custom"):
        text = oracle.corpus_file(*path.values).read_text("utf-8")
        if "scf." not in text:
            continue
        if result := to_cf(parse(text)):
            assert not any(op.name.startswith("scf.") for op in result.walk()), path.id
            texts.append(to_text(result))
        else:
            assert re.search("needs several blocks|shared tensors", str(result)), path.id
    assert len(texts) > 10
    oracle.mlir_opt("\n// -----\n".join(texts), "--split-input-file")

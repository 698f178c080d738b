"""Work grows in proportion to the width of an op, the depth of a nest, and the length of a run."""

import io
from functools import partial

import pytest
from stratagem.dialects import scf
from stratagem.dialects.facts import facts
from stratagem.drivers import canonicalize, cse, greedy
from stratagem.drivers.mlir import worklist
from stratagem.ir import parse, to_text, verify
from stratagem.ir.mlir.store import operands
from stratagem.listeners import Report, Trace
from stratagem.listeners.diff import op_text, ssa
from stratagem.strategies import normalize

import facts as fact_shapes
from languages import Add, Num, X, add_zero
from work import lines_run

SMALL, LARGE = 40, 160
VECTOR = "tensor<4xi32>"
USE = '"demo.use"() : () -> ()'


def lines(n, template, between="\n"):
    """Copies of a template, with their number for `#` and the next number for `$`."""
    copies = (template.replace("#", str(i)).replace("$", str(i + 1)) for i in range(n))
    return between.join(copies)


commas = partial(lines, between=", ")


def function(*body):
    return "\n".join([
        f"func.func @f(%x: i32, %c: i1, %n: index, %m: memref<8xi32>, %t: {VECTOR}) {{",
        "%lb = arith.constant 0 : index  %step = arith.constant 1 : index",
        "%zero = arith.constant 0 : i32  %true = arith.constant true",
        *body,
        "return }",
    ])  # fmt: skip


def defined(n, type="i32"):
    return lines(n, f'%d# = "demo.def"() : () -> {type}')


def used(n, value, type="i32"):
    return f'"demo.use"({commas(n, value)}) : ({commas(n, type)}) -> ()'


def plus_zero(n, result, operand):
    return lines(n, f"{result} = arith.addi {operand}, %zero : i32")


def loop(n, body):
    return (
        f"{commas(n, '%r#')} = scf.for %i = %lb to %n step %step "
        f"iter_args({commas(n, '%a# = %d#')}) -> ({commas(n, 'i32')}) {{\n"
        f"{body}\nscf.yield {commas(n, '%v#')} : {commas(n, 'i32')} }}"
    )


def products(n):
    return lines(n, "%v# = arith.muli %a#, %x : i32")


def switch(n, edge, case):
    return function(
        f"cf.switch %x : i32, [default: ^end, {commas(n, edge)}]", lines(n, case), "^end:"
    )


def stablehlo_while(n):
    return function(
        defined(n, VECTOR),
        f"%zeros = stablehlo.constant dense<0> : {VECTOR}",
        f"{commas(n, '%r#')} = stablehlo.while({commas(n, '%a# = %d#')}) : {commas(n, VECTOR)}",
        'cond { %p = "demo.def"() : () -> tensor<i1>  stablehlo.return %p : tensor<i1> } do {',
        lines(n, f"%w# = stablehlo.multiply %a#, %t : {VECTOR}"),
        lines(n, f"%v# = stablehlo.add %w#, %zeros : {VECTOR}"),
        f"stablehlo.return {commas(n, '%v#')} : {commas(n, VECTOR)} }}",
        used(n, "%r#", VECTOR),
    )


SHAPES = {
    "operands": lambda n: function(defined(n), plus_zero(n, "%v#", "%d#"), used(n, "%v#")),
    "equal operands": lambda n: function(lines(n, "%v# = arith.muli %x, %x : i32"), used(n, "%v#")),
    "elements": lambda n: function(
        defined(n),
        f"%all = tensor.from_elements {commas(n, '%d#')} : tensor<{n}xi32>",
        lines(
            n, f"%i# = arith.constant # : index %v# = tensor.extract %all[%i#] : tensor<{n}xi32>"
        ),
        used(n, "%v#"),
    ),
    "results of a loop": lambda n: function(
        defined(n), loop(n, products(n)), plus_zero(n, "%s#", "%r#"), used(n, "%s#")
    ),
    "invariant carried values": lambda n: function(
        defined(n), loop(n, plus_zero(n, "%v#", "%a#")), used(n, "%r#")
    ),
    "dead carried values": lambda n: function(defined(n), loop(n, products(n)), used(1, "%r#")),
    "dead block arguments": lambda n: function(
        defined(n),
        f"cf.br ^head({commas(n, '%d#')} : {commas(n, 'i32')})\n^head({commas(n, '%a#: i32')}):",
        products(n),
        used(1, "%a#"),
        f"cf.cond_br %c, ^head({commas(n, '%v#')} : {commas(n, 'i32')}), ^end\n^end:",
    ),
    "stablehlo.while": stablehlo_while,
    "cases with arguments": lambda n: switch(
        n, "#: ^b#(%x : i32)", '^b#(%a#: i32): "demo.use"(%a#) : (i32) -> () cf.br ^end'
    ),
    "cases that stop joining": lambda n: switch(
        n, "#: ^b#", f"^b#: {USE} cf.cond_br %true, ^c#, ^end\n^c#: {USE} return"
    ),
    "true ifs": lambda n: function(lines(n, f"scf.if %true {{ {USE}"), "}" * n),
    "ifs on one condition": lambda n: function(lines(n, f"scf.if %c {{ {USE}"), "}" * n),
    "empty ifs on one condition": lambda n: function("scf.if %c {" * n, USE, "}" * n),
    "empty ifs": lambda n: function(defined(n, "i1"), lines(n, "scf.if %d# {"), USE, "}" * n),
}


def growth(strategy, shape, small=SMALL, large=LARGE):
    """The lines run for each item of the large input, as a multiple of those for the small."""
    strategy(parse(shape(small)))  # which imports modules and fills caches
    few, many = (lines_run(partial(strategy, parse(shape(n)))) / n for n in (small, large))
    return many / few


@pytest.mark.parametrize("shape", SHAPES)
def test_canonicalize_is_linear(shape):
    assert growth(canonicalize, SHAPES[shape]) < 1.15


@pytest.mark.parametrize("shape", ["equal operands", "empty ifs"])
def test_cse_is_linear(shape):
    assert growth(cse, SHAPES[shape]) < 1.15


@pytest.mark.parametrize("shape", SHAPES)
def test_the_result_is_that_of_plain_tuples_and_the_plain_order(shape, monkeypatch):
    module = parse(SHAPES[shape](SMALL))
    verify(result := canonicalize(module))
    monkeypatch.setattr(operands, "WIDE", 10**6)
    monkeypatch.setattr(worklist, "WIDE", 10**6)
    monkeypatch.setattr(worklist, "_DEEP", 10**6)
    assert to_text(result) == to_text(canonicalize(module))


TRACED = {
    "operands": SHAPES["operands"],
    "results of a loop": SHAPES["results of a loop"],
    "stablehlo.while": stablehlo_while,
    "empty ifs on one condition": SHAPES["empty ifs on one condition"],
    "the start of a loop's body": lambda n: function(
        defined(n),
        loop(n, plus_zero(n, "%w#", "%a#") + lines(n, " %v# = arith.muli %w#, %x : i32")),
        used(n, "%r#"),
    ),
    "yielded values": lambda n: function(
        defined(n),
        loop(n, lines(n, "%w# = arith.muli %a#, %x : i32 ") + plus_zero(n, "%v#", "%w#")),
        used(n, "%r#"),
    ),
    "arguments of a block": lambda n: function(
        f'"demo.loop"() ({{ ^body({commas(n, "%a#: i32")}):',
        plus_zero(n, "%v#", "%a#"),
        used(n, "%v#"),
        "}) : () -> ()",
    ),
    "arguments of a function": lambda n: (
        f"func.func @f({commas(n, '%a#: i32')}) -> ({commas(n, 'i32')}) {{ "
        f"%zero = arith.constant 0 : i32 {plus_zero(n, '%v#', '%a#')} "
        f"return {commas(n, '%v#')} : {commas(n, 'i32')} }}"
    ),
}


def traced(module):
    canonicalize(module, listeners=[Trace(io.StringIO(), keep=False)])


@pytest.mark.parametrize("shape", TRACED)
def test_a_trace_is_linear(shape):
    assert growth(traced, TRACED[shape]) < 1.1


@pytest.mark.parametrize("shape", TRACED)
def test_a_trace_has_the_diffs_of_printing_each_version_afresh(shape, monkeypatch):
    canonicalize(parse(TRACED[shape](SMALL)), listeners=[trace := Trace()])
    entries = list(trace.entries())
    monkeypatch.setattr(ssa, "diff_in_place", lambda *_: None)
    monkeypatch.setattr(ssa, "_moves_blocks", lambda *_: True)
    monkeypatch.setattr(op_text, "WIDE", 10**6)
    assert list(trace.entries()) == entries


def test_a_trace_of_inlining_a_nest_is_linear_in_the_lines_that_move():
    def cost(n):
        module, trace = parse(SHAPES["true ifs"](n)), Trace()
        canonicalize(module, listeners=[trace])
        moved = sum(len(entry.diff) for entry in trace.entries())
        return lines_run(partial(traced, module)) / moved

    assert cost(48) < cost(16)


def test_a_report_on_a_long_tuple_is_linear():
    def cost(n):
        tree = Add(X, tuple(Add(Num(i), Num(0)) for i in range(n)))
        return lines_run(lambda: greedy(add_zero)(tree, listeners=[Report()])) / n

    cost(64)
    assert cost(256) < 1.1 * cost(64)


def loops(n, body):
    buffers = lines(n + 1, "%b# = memref.alloc() : memref<8xi32>")
    return function(buffers, lines(n, f"scf.for %i = %lb to %n step %step {{ {body} }}"))


ONE_BUFFER = "memref.store %x, %m[%i] : memref<8xi32>"
PIPELINE = "%v = memref.load %b#[%i] : memref<8xi32> memref.store %v, %b$[%i] : memref<8xi32>"


@pytest.mark.parametrize("body", [ONE_BUFFER, PIPELINE], ids=["one buffer", "pipeline"])
def test_fusing_a_run_of_loops_is_linear(body):
    assert growth(greedy(scf.fuse), partial(loops, body=body), 10, 40) < 1.15


@pytest.mark.parametrize(
    "memref, is_fused",
    [("%b1", False), ("%either", False), ("%m", True), ("%b0", True)],
)
def test_a_loop_is_checked_against_all_that_were_fused_before_it(memref, is_fused):
    last = f"""
        %either = arith.select %c, %b1, %m : memref<8xi32>
        scf.for %i = %lb to %n step %step {{
          %next = arith.addi %i, %step : index
          %v = memref.load {memref}[%next] : memref<8xi32>
          memref.store %v, %b5[%i] : memref<8xi32>
        }}
        return"""
    result = greedy(scf.fuse)(parse(loops(5, PIPELINE).replace("return", last)))
    assert to_text(result).count("scf.for") == (1 if is_fused else 2)


@pytest.mark.parametrize("shape", fact_shapes.SHAPES)
def test_normalizing_with_facts_is_linear(shape):
    assert growth(normalize(facts), shape, 70, 280) < 1.15

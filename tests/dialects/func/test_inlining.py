"""The locations, the size and the symbols of an inlined program."""

import re

import pytest
from stratagem.dialects import func
from stratagem.dialects.func.transforms import inlining
from stratagem.ir import parse, to_text, verify

from oracle import mlir_opt

NESTED = """
func.func private @leaf(%x: index, %c: i1) -> index {
  cf.br ^loop(%x : index)
^loop(%carried: index loc("carried")):
  %sum = scf.for %i = %x to %x step %x iter_args(%s = %carried) -> index {
    %next = arith.addi %s, %i : index loc(callsite("helper" at "add"))
    scf.yield %next : index
  } loc("for")
  cf.cond_br %c, ^loop(%sum : index), ^done
^done:
  return %sum : index
}
func.func private @middle(%x: index, %c: i1) -> index {
  %r = call @leaf(%x, %c) : (index, i1) -> index loc(callsite("macro" at "middle"))
  return %r : index
}
func.func @top(%x: index, %c: i1) -> index {
  %r = call @middle(%x, %c) : (index, i1) -> index loc(SITE)
  return %r : index
}"""


@pytest.mark.parametrize("site", ['"top"', "unknown"])
def test_locations_are_those_that_mlir_makes(site):
    def stacks(text, *flags):
        shown = mlir_opt(text, "--mlir-print-debuginfo", "--mlir-print-local-scope", *flags)
        return set(re.findall(r'loc\((?:callsite\()+"(?:carried|helper|for)"[^:\n]*\)', shown))

    text = NESTED.replace("SITE", site)
    ours = stacks(to_text(func.inline(parse(text)), locations=True))
    assert len(ours) == 3
    assert ours == stacks(text, "--inline=default-pipeline=")


def chain(count, calls=1, visibility="private"):
    text = "func.func private @g0(%v0: i32) -> i32 { return %v0 : i32 }"
    numbers = range(calls)
    for n in range(1, count + 1):
        body = "".join(f"%v{k + 2} = call @g{n - 1}(%v{k + 1}) : (i32) -> i32\n" for k in numbers)
        text += f"""\nfunc.func {visibility * (n < count)} @g{n}(%v0: i32) -> i32 {{
          %v1 = arith.muli %v0, %v0 : i32\n{body} return %v{calls + 1} : i32 }}"""
    return parse(text)


def count(module, name):
    return sum(op.name == name for op in module.walk())


def test_a_long_chain_becomes_one_function_whose_locations_can_be_read_back():
    result = func.inline(chain(1100))
    assert (count(result, "func.func"), count(result, "arith.muli")) == (1, 1100)
    deepest = [op for op in result.walk() if op.name == "arith.muli"][-1].location
    assert str(deepest).count(" at ") + 1 == inlining.MAX_CALL_STACK
    assert deepest.place.line == 3  # still that of the op itself
    assert str(parse(f'"my.op"() : () -> () {deepest}').body.entry.first.location) == str(deepest)


@pytest.mark.parametrize(("calls", "visibility"), [(2, "private"), (5, "private"), (1, "public")])
def test_growth_is_limited(monkeypatch, calls, visibility):
    monkeypatch.setattr(inlining, "MAX_GROWTH", 100)
    module = chain(60, calls, visibility)
    result = func.inline(module)
    verify(result)
    assert count(result, "func.call")
    assert len(list(result.walk())) < 20 * len(list(module.walk()))


def test_calls_are_inlined_in_the_private_functions_that_stay():
    result = func.inline(
        parse("""
    func.func private @leaf() { return }
    func.func private @a() { call @leaf() : () -> () call @b() : () -> () return }
    func.func private @b() { call @leaf() : () -> () call @c() : () -> () return }
    func.func private @c() { call @a() : () -> () return }
    func.func private @enter() { call @c() : () -> () return }
    func.func private @self() { call @self() : () -> () call @leaf() : () -> () return }
    func.call @enter() : () -> ()
    func.call @self() : () -> ()""")
    )
    verify(result)
    kept = [op.sym_name for op in result.children() if op.name == "func.func"]
    assert kept == ["a", "b", "c", "self"]


@pytest.mark.parametrize(
    ("aliases", "name", "use"),
    [
        ("#a = #my.hook<@f> #b = #my.list<#a>", "@f", '"my.op"() {x = #my.all<[#b]>} : () -> ()'),
        ("#a = @f", "@f", '"my.op"() {x = #my.all<#a>} : () -> ()'),
        ("!t = !my.closure<@f>", "@f", '"my.op"() : () -> !my.box<!t>'),
        ("", "@f", '"my.op"() ({ ^b(%x: !my.closure<@f>): }) : () -> ()'),
        ("", "@f", "func.func private @g(tensor<2xi1, #my.by<@f>>)"),
        ("", "@f", '"my.op"() {x = #my.hook<@"f">} : () -> ()'),
        ("", "@f", '"my.op"() {a = "me@", b = @f, c = "you"} : () -> ()'),
        ("", '@"größe"', '"my.op"() {x = #my.hook<@"größe">} : () -> ()'),
        ("", '@"größe"', r'"my.op"() {x = #my.hook<@"gr\c3\b6\C3\9Fe">} : () -> ()'),
    ],
)
def test_a_function_stays_however_it_is_named(aliases, name, use):
    text = f"{aliases}\nfunc.func private {name}() {{ return }}\n"
    mlir_opt(text + use)
    assert "return" in to_text(func.inline(parse(text + use)))
    assert "return" not in to_text(func.inline(parse(text)))

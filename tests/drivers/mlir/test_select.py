"""Selecting ops by name and attribute."""

import pickle

import pytest
from stratagem.cli.expressions import parse_strategy
from stratagem.cli.names import Names
from stratagem.dialects import arith, scf
from stratagem.drivers import select
from stratagem.ir import parse
from stratagem.ir.attributes import IntegerAttr, f32
from stratagem.strategies import apply_once, count, matches, normalize, try_all

MODULE = parse("""func.func @f(%n: index, %x: i32) {
  %one = arith.constant 1 : index
  scf.for %i = %one to %n step %one { "my.work"() : () -> () } {id = "a", tag = "cold"}
  scf.for %j = %one to %n step %one { "my.work"() : () -> () } {id = "b", tag = "hot", my.flag}
  %less = arith.cmpi slt, %x, %x {id = "c", my.flag = false} : i32
  "my.op"() <{n = 255 : i8, to = @f}> {id = "d", x = 0.1 : f32, t = f32, my.flag = true,
    sizes = array<i64: 1, 2>, list = [1 : i32, "s"], kind = #my.kind<big>} : () -> ()
  return
}""")


@pytest.mark.parametrize(
    ("s", "ids"),
    [
        (select("scf.for"), "ab"),
        (select(scf.for_, arith.cmpi), "abc"),
        (select("my", "arith.cmpi", id=...), "cd"),
        (select("scf.for", tag="hot"), "b"),
        (select("arith", tag="hot"), ""),
        (select(tag=None, id=...), "cd"),
        (select({"my.flag": ...}), "bcd"),
        (select({"my.flag": True}), "bd"),
        (select({"my.flag": False}, id=...), "ac"),
        (select(predicate="slt"), "c"),
        (select(predicate="sgt"), ""),
        (select(n=255, to="f", x=0.1, t=f32, sizes=[1, 2], list=[1, "s"]), "d"),
        (select(n=-1, to="@f", t="f32", kind="#my.kind<big>"), "d"),
        (select(n=IntegerAttr(-1, "i8")), "d"),
        (select(n=IntegerAttr(-1)) | select(n=True) | select(x=0.2) | select(list=[1]), ""),
    ],
    ids=str,
)
def test_what_it_selects(s, ids):
    assert "".join(op.attributes["id"].value for op in matches(s, MODULE)) == ids
    assert pickle.loads(pickle.dumps(s)) == s != select("my.other")


def test_it_composes():
    hot = select("scf.for", tag="hot") >> scf.tile(32)
    assert hot.heads == {"scf.for"} and select("scf").heads is None
    assert apply_once(hot)(MODULE).labelled("inner").body.entry.arguments[0].name == "j"
    assert count(select("scf.for"), try_all(hot)(MODULE)) == 3
    assert normalize(select(tag=...))(MODULE) == MODULE


def test_it_says_why_it_failed():
    why = apply_once(select("scf.for", tag="warm") >> scf.tile(32))(MODULE).explain()
    assert """its 'tag' is "cold\"""" in why
    assert "it has no 'size'" in apply_once(select("scf.for", size=4))(MODULE).explain()
    assert select("scf.for")(MODULE).reason == "it is for 'scf.for'"
    assert select(tag=1)((1, 2)).reason == "it is for ops"


def test_it_is_written_as_it_prints():
    text = "try_all(select('scf.for', {'my.flag': True}, tag=...) >> identity)"
    assert repr(parse_strategy(text, Names())) == text


def test_bad_arguments():
    with pytest.raises(ValueError, match=r"scf\.for"):
        select("scf.fro")
    for arguments in (), (int,), (3,), ({"x": object()},), ({1: 2},):
        with pytest.raises(TypeError):
            select(*arguments)

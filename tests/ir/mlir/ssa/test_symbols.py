"""Symbols, their users, and the values that regions capture."""

import pytest
from stratagem.ir import IRError, captured_values, lookup_symbol, parse, symbol_users
from stratagem.ir.attributes import SymbolRefAttr

TABLES = parse("""
#hook = #my.hook<@m::@f>
func.func private @f()
module @m {
  func.func nested @f()
  func.func @g() { call @f() {id = "inner call"} : () -> () return }
}
func.func @main() {
  "my.region"() ({ func.call @f() {id = "outer call"} : () -> () }) : () -> ()
  "my.op"() {id = "array", x = [{y = @m::@f}, @m::@f]} : () -> ()
  "my.op"() {id = "alias", x = #my.all<#hook>} : () -> ()
  "my.op"() {id = "type"} : () -> tensor<1xf32, @f>
  "my.op"() {id = "string", x = "@f"} : () -> ()
  return
}""")
OUTER, MODULE, MAIN = TABLES.children()
INNER, G = MODULE.children()


@pytest.mark.parametrize(
    ("start", "name", "found"),
    [
        (TABLES, "f", OUTER),
        (TABLES, "@f", OUTER),
        (MAIN.body.entry.first, "@m::@f", INNER),
        (OUTER, SymbolRefAttr("m", ["g"]), G),
        (MODULE, "f", INNER),
        (G.body.entry.first, "f", INNER),
        (G, "main", None),
        (TABLES, "@m::@main", None),
        (TABLES, "@none::@f", None),
    ],
)
def test_lookup(start, name, found):
    assert lookup_symbol(start, name) == found


def test_users():
    def users(symbol):
        return [op.attributes["id"].value for op in symbol_users(symbol)]

    assert users(OUTER) == ["outer call", "type"]
    assert users(INNER) == ["inner call", "array", "alias"]
    assert users(MODULE) == ["array", "alias"]
    assert users(MAIN) == []


def test_wrong_arguments():
    with pytest.raises(IRError, match="defines no symbol"):
        symbol_users(TABLES)
    with pytest.raises(TypeError, match="the op that defines a symbol"):
        symbol_users(lookup_symbol(TABLES, "none"))
    with pytest.raises(TypeError, match="an op and a symbol"):
        lookup_symbol("f", TABLES)
    with pytest.raises(TypeError, match="an op or a region"):
        captured_values(MAIN.body.entry)


def test_captured_values():
    module = parse("""func.func @f(%a: i32, %b: i32, %c: i32, %unused: i32) {
      %r = "my.op"(%unused) ({
      ^entry(%own: i32):
        "my.jump"(%c, %own)[^next] : (i32, i32) -> ()
      ^next:
        %x = "my.inner"(%own) ({
          ^b(%y: i32): "my.use"(%y, %own, %a, %c) : (i32, i32, i32, i32) -> () })
          : (i32) -> i32
        "my.yield"(%x) : (i32) -> ()
      }, { "my.yield"(%b, %a) : (i32, i32) -> () }, {}) : (i32) -> i32
      return
    }""")
    _, function, op, _, inner, *_ = module.walk()
    scopes = function, op, *op.regions, inner
    found = [" ".join(value.name for value in captured_values(each)) for each in scopes]
    assert found == ["", "c a b", "c a", "b a", "", "own a c"]

"""Other people's trees, with no registration, against each library's own way to rewrite them."""

import ast
import dataclasses
import pickle
import sys
import warnings
from collections import Counter, OrderedDict, defaultdict

import attrs
import libcst as cst
import pydantic
import pyrsistent
import pytest
import sqlglot
from sqlglot import exp
from stratagem.drivers import greedy
from stratagem.ir import Cursor, Failure, Splice, equivalent
from stratagem.listeners import Report, Trace
from stratagem.strategies import all_, binders, fail, identity, innermost, normalize, rule, try_all
from stratagem.strategies.tree import sharing

from codemods import CstCodemod, cst_rules, erase
from languages import Add, Neg, Num, Var, X, Y, rename

SOURCE = "import a  # gone\nif b:\n    import c\nelse:\n    import d; e\ndef f():\n    return 1\n"
heard_or_not = pytest.mark.parametrize("heard", [0, 1])


@heard_or_not
@pytest.mark.parametrize("traversal", [try_all, innermost, normalize, lambda r: all_(greedy(r))])
def test_libcst_drops_a_line_with_its_last_statement(traversal, heard):
    tree, listeners = cst.parse_module(SOURCE), [Trace()] * heard
    expected = "if b:\n    pass\nelse:\n    e\ndef f():\n    return 1\n"
    assert traversal(erase)(tree, listeners=listeners).root.code == expected
    assert try_all(cst_rules)(tree, listeners=listeners).root.code == tree.visit(CstCodemod()).code


def test_libcst_removes_optional_parts_and_keeps_its_checks():
    remove = try_all(rule(cst.Else)(lambda e: cst.RemoveFromParent()))
    assert remove(cst.parse_module("if a: b\nelse: c\n")).root.code == "if a: b\n"
    with pytest.raises(cst.CSTValidationError):
        try_all(rule(cst.List)(lambda e: cst.Name("y")))(cst.parse_module("not[1]"))


def test_a_rule_finds_libcst_metadata_after_edits_below_and_beside():
    wrapper = cst.MetadataWrapper(cst.parse_module(SOURCE))
    positions, lines = wrapper.resolve(cst.metadata.PositionProvider), []

    @rule(cst.FunctionDef, place=True)
    def note(place):
        lines.append(positions[place.original].start.line)

    (try_all(cst_rules | note) >> try_all(note))(wrapper.module)
    assert lines == [6, 6]


@heard_or_not
def test_sqlglot_links_are_whole_in_the_input_and_the_result(heard):
    query = sqlglot.parse_one("select a, b from t where c = 1")
    swap = rule(exp.EQ)(lambda e: exp.EQ(this=e.right, expression=e.left))
    drop = rule(exp.Column)(lambda e: Splice() if e.name == "a" else None)
    result = try_all(swap | drop)(query, listeners=[Trace()] * heard).root
    assert result == sqlglot.parse_one("select b from t where 1 = c")
    assert equivalent(query, sqlglot.parse_one("select a, b from t where c = 1"))
    for tree in query, result:
        assert all(node.root() is tree for node in tree.walk())


@pytest.mark.parametrize("change", [lambda e: e.replace(exp.true()), lambda e: e.set("this", None)])
def test_a_sqlglot_rule_that_works_in_place_gives_a_warning(change):
    query = sqlglot.parse_one("select a where b = 1")
    with pytest.warns(UserWarning, match="a rule changed a node in place"):
        (try_all(rule(exp.EQ)(change)) >> fail | identity)(query)
    assert query.sql() == "SELECT a WHERE b = 1"


def test_a_class_that_is_named_without_those_above_it_gives_a_warning():
    queries, upper = [sqlglot.parse_one("select a")], rule(exp.Column)(lambda e: exp.column("A"))
    with pytest.warns(UserWarning, match=r"nodes=\[Expr(ession)?\]"):
        try_all(upper)(Cursor(queries, nodes=exp.Column))
    assert try_all(upper)(Cursor(queries, nodes=exp.Expression)).root[0].sql() == "SELECT A"
    with warnings.catch_warnings(action="error"):
        assert try_all(upper)(Cursor([X, 1], nodes=exp.Column)).root == [X, 1]


def test_a_rule_for_the_data_that_the_rule_before_it_makes_gives_no_warning():
    steps = rule(Num)(lambda e: e.value) >> rule(int)(lambda n: n + 1)
    with warnings.catch_warnings(action="error"):
        assert try_all(steps)(Neg(Num(1))).root == Neg(2)


@heard_or_not
def test_all_new_ast_nodes_get_a_position(heard):
    @rule(ast.Pass)
    def from_template(e):
        [statement] = ast.parse("return abs()").body
        statement.value.args = [ast.Name("x", ast.Load())]
        return statement

    take_x = rule(ast.arguments)(
        lambda e: ast.arguments([], [ast.arg("x")], None, [], [], None, [])
    )
    tree = try_all(from_template | take_x)(ast.parse("def f(): pass"), listeners=[Trace()] * heard)
    exec(compile(tree.root, "<test>", "exec"), scope := {})
    assert scope["f"](-2) == 2


@pytest.mark.parametrize("item", [Failure("no"), Cursor(ast.Pass()), (n for n in ())])
def test_a_returned_list_holds_only_nodes(item):
    with pytest.raises(TypeError, match=f"not a {type(item).__name__}"):
        try_all(rule(ast.Pass)(lambda e: [item, e]))(ast.parse("pass"))


def test_a_rule_may_take_its_place_after_its_node():
    def tag(e, place, mark):
        return Var(e.name + place.path + mark)

    def tag_by_keyword(e, mark, *, place):
        return tag(e, place, mark)

    def tag_in_scope(e, env, place, mark):
        return tag(e, place, mark + env["more"])

    scopes = binders(initial={"more": ""})(lambda e, env: None)
    families = [rule(Var, place=True)(each) for each in (tag, tag_by_keyword)]
    for family in *families, scopes.rule(Var, place=True)(tag_in_scope):
        for member in family("!"), family(mark="!"):
            assert try_all(member)(Neg(X)).root == Neg(Var("x.operand!"))
    plain = rule(Var, place=True)(lambda e, place: tag(e, place, ""))
    assert try_all(plain)(Neg(X)).root == Neg(Var("x.operand"))


class Item(pydantic.BaseModel, extra="allow"):
    price: int


def test_a_library_inside_another_tree_is_data_unless_it_is_named():
    double = try_all(rule(Item)(lambda e: e.model_copy(update={"price": 2 * e.price})))
    item, doubled = Item(price=1, gift=[Item(price=2)]), Item(price=2, gift=[Item(price=4)])
    assert double(item).root == double(Cursor(Neg(item), nodes=Item)).root.operand == doubled
    with pytest.warns(UserWarning, match="never offered any Item: it is data unless the root"):
        assert double(Neg(item)).root.operand is item


def test_json_is_a_tree_for_one_run():
    drop = try_all(rule(dict)(lambda e: Splice() if e.get("old") else None))
    document = {"rows": [{"old": True}, {"rows": [{"old": 1}]}]}
    start = pickle.loads(pickle.dumps(Cursor(document, nodes=(dict, list))))
    assert drop(start).root == {"rows": [{"rows": []}]}
    with pytest.warns(UserWarning, match="never offered any dict below the root"):
        assert drop(document).root is document


def test_an_ast_operator_is_not_a_place():
    with pytest.warns(UserWarning, match="'minus' is never offered any Add: it is data"):
        greedy(rule(ast.Add, name="minus")(lambda e: ast.Sub()))(ast.parse("a + b"))


def refuse(*arguments):
    raise RuntimeError("read-only")


@pytest.mark.parametrize("is_read_only", [False, True])
@pytest.mark.parametrize("base", [list, tuple, dict, OrderedDict, defaultdict, Counter])
def test_a_subclass_of_a_container_keeps_its_class_and_attributes(base, is_read_only):
    cls = type("Mine", (base,), {})
    old = (
        cls(None, {"k": X})
        if base is defaultdict
        else cls({"k": X} if issubclass(base, dict) else [X])
    )
    old.note = 7
    if is_read_only:
        cls.__setitem__ = cls.append = refuse
    new, key = innermost(rename("x", "y"))(Neg(old)).root.operand, "k" if "k" in old else 0
    assert (type(new), new.note, new[key], old[key]) == (cls, 7, Y, X)


@pytest.mark.parametrize("value", ["text", 3, 1.5, [1], {"a": 1}, {2}, frozenset([2]), (1,)])
def test_a_record_that_is_also_a_builtin_keeps_its_value(value):
    cls = dataclasses.make_dataclass("Mine", ["child"], bases=(type(value),), init=False, eq=False)
    (old := cls(value)).child = X
    new = innermost(rename("x", "y"))(old).root
    assert (type(new), new, new.child, old.child) == (cls, value, Y, X)


def test_a_checked_vector_stays_checked():
    class Vars(pyrsistent.CheckedPVector):
        __type__ = Var

    assert type(try_all(rename("x", "y"))(Neg(Vars([X]))).root.operand) is Vars
    with pytest.raises(TypeError):
        try_all(rule(Var)(lambda e: Num(1)))(Neg(Vars([X])))


def test_equivalent_sees_what_makes_nodes_differ():
    cls = dataclasses.make_dataclass("Mine", ["second"], bases=(attrs.make_class("B", ["first"]),))
    assert not equivalent(cls(X), cls(Y))
    assert not equivalent(OrderedDict(a=X, b=Y), OrderedDict(b=Y, a=X))
    assert not equivalent(Item(price=1, more=1), Item(price=1, more=True))


def test_a_count_in_a_field_that_equality_ignores_is_not_a_loop():
    cls = dataclasses.make_dataclass("Left", [("n", int, dataclasses.field(compare=False))])
    assert innermost(rule(cls)(lambda e: cls(e.n - 1) if e.n else None))(cls(1000)).root.n == 0


@pytest.mark.parametrize("traversal", [innermost, normalize, greedy, try_all])
def test_a_shared_node_is_rewritten_once_and_stays_shared(traversal):
    fired = []

    @rule(Add)
    def fold(e):
        if isinstance(e.lhs, Num) and isinstance(e.rhs, Num):
            fired.append(e.lhs.value)
            return Num(e.lhs.value + e.rhs.value)

    numbers, names, lists = Num(1), X, X
    for _ in range(60):
        numbers, names, lists = Add(numbers, numbers), Add(names, names), Neg([lists, lists])
    assert traversal(fold)(numbers).root == Num(2**60) and len(fired) == 60
    root = traversal(fold | rename("x", "y"))(names).root
    for _ in range(60):
        is_shared, root = root.lhs is root.rhs, root.lhs
        assert is_shared
    assert root == Y
    prune = rule(Var, Neg)(lambda e: Splice() if e is X or not e.operand else None)
    assert traversal(prune)(Add([lists], Num(0))).root.lhs == []


@pytest.mark.parametrize("listener", [Trace, Report])
def test_one_pass_with_listeners_enters_an_unchanged_shared_node_once(listener):
    shared = X
    for _ in range(60):
        shared = Add(shared, shared)
    unwrap = try_all(rule(Neg)(lambda e: e.operand))
    root = unwrap(Add(Neg(shared), Neg(shared)), listeners=[listener()]).root
    is_shared = root.lhs is root.rhs is shared
    assert is_shared


@heard_or_not
def test_normalize_shows_a_rule_above_each_state_of_a_shared_node(heard):
    count_down = rule(Num)(lambda e: Num(e.value - 1) if e.value else None)
    notice = rule(Add)(lambda e: X if e == Add(Neg(Num(0)), Neg(Num(10))) else None)
    shared = Neg(Num(100))
    assert (
        normalize(notice | count_down)(Add(shared, shared), listeners=[Trace()] * heard).root == X
    )


def test_sharing_is_seen_alike_after_an_import_under_a_debugger():
    def tracer(frame, event, argument):
        return frame.f_locals is not None and tracer

    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        traced = sharing._unshared()
    finally:
        sys.settrace(before)
    assert traced <= sharing.UNSHARED


def test_free_and_fresh_names():
    let = attrs.make_class("Let", ["name", "value", "body"])
    scopes = binders(let, references={Var: "name"})(lambda e, env: {"body": env.set(e.name, 0)})
    tree = let("x", Y, let("x1", Var("x1"), Add(X, Var("x2"))))
    _, body = Cursor(tree).children()
    assert (scopes.free(tree), scopes.free(body)) == ({"y", "x1", "x2"}, {"x", "x1", "x2"})
    assert (scopes.fresh(body), scopes.fresh(body, "y")) == ("x3", "y")

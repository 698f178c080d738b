"""Each op's custom and generic text agree with mlir-opt, in both directions."""

import re
from pathlib import Path

import pytest
from stratagem.dialects import arith, builtin, func, scf
from stratagem.ir.kit import OpDef
from stratagem.ir.mlir.text import ParseError, parse, to_text

import oracle
from exports import exported

INPUTS = sorted(Path(__file__).with_name("inputs").glob("*.mlir"))
each_input = pytest.mark.parametrize("path", INPUTS, ids=lambda path: path.stem)
GENERIC_OP = re.compile(r'"(?:arith|builtin|func|scf)\.\w+"\(')


@each_input
@pytest.mark.parametrize("generic", [False, True])
def test_custom_text_is_read_as_mlir_reads_it(path, generic):
    text = path.read_text()
    assert oracle.judged(to_text(parse(text), generic=generic)) == oracle.judged(text)


@each_input
def test_generic_text_is_printed_as_mlir_prints_it(path):
    generic = oracle.judged(path.read_text())
    printed = to_text(parse(generic), generic=False)
    assert not GENERIC_OP.search(printed)
    assert without_names(printed) == without_names(oracle.mlir_opt(generic))


def without_names(text):
    text = re.sub(r"^ *%.*? = |  //.*| +$", "", text, flags=re.MULTILINE)
    text = re.sub(r"(?<=\S)  ", " ", text)  # MLIR leaves two spaces where a list is empty
    text = re.sub(r"(?m)^#map.*\n", "", text)  # and drops an alias that only generic text uses
    return re.sub(r"%[\w.$#-]+", "%", text).strip()


@each_input
def test_both_forms_give_the_same_heads(path):
    text = path.read_text()
    ours, theirs = ([op.head for op in parse(each).walk()] for each in (text, oracle.judged(text)))
    assert ours == theirs


@each_input
def test_locations_survive_custom_text(path):
    located = oracle.judged(path.read_text(), locations=True)
    printed = to_text(parse(located), generic=False, locations=True)
    assert oracle.judged(printed, locations=True) == located


def test_the_inputs_use_every_op():
    used = {op.name for path in INPUTS for op in parse(path.read_text()).walk()}
    members = [each for dialect in (arith, builtin, func, scf) for each in exported(dialect)]
    defined = {m.op_name for m in members if isinstance(m, type) and issubclass(m, OpDef)}
    assert used >= defined - {""}
    assert len([name for name in defined if name.startswith("arith.")]) == 51


def in_function(op):
    return f"func.func @f(%i: i32, %j: i64, %c: i1, %n: index, %x: f32) {{\n{op}\nreturn\n}}"


YIELD = '"scf.yield"() : () -> ()'
MALFORMED = [
    '%0 = "arith.addi"(%i) : (i32) -> i32',
    '%0 = "arith.addi"(%i, %j) : (i32, i64) -> i32',
    '"arith.addi"(%i, %i) : (i32, i32) -> ()',
    '%0 = "arith.addi"(%i, %i) ({}) : (i32, i32) -> i32',
    '%0 = "arith.addi"(%i, %i) <{overflowFlags = 3}> : (i32, i32) -> i32',
    '%0 = "arith.addi"(%i, %i) <{other}> : (i32, i32) -> i32',
    '%0 = "arith.addi"(%i, %i) <[1]> : (i32, i32) -> i32',
    '%0 = "arith.cmpi"(%i, %i) <{predicate = 10}> : (i32, i32) -> i1',
    '%0 = "arith.cmpi"(%i, %i) : (i32, i32) -> i1',
    '%0 = "arith.cmpi"(%i, %i) <{predicate = 1}> : (i32, i32) -> i32',
    '%0 = "arith.constant"() <{value = 1 : i32}> : () -> i64',
    '%0 = "arith.constant"() <{value = [1]}> : () -> i64',
    '%0 = "arith.select"(%c, %i, %j) : (i1, i32, i64) -> i32',
    '"builtin.unrealized_conversion_cast"(%i) : (i32) -> ()',
    '"builtin.module"() ({}) : () -> ()',
    '"func.call"() <{callee = @a::@b}> : () -> ()',
    '"func.call_indirect"(%i) : (i32) -> ()',
    '"func.func"() <{sym_name = "g", function_type = (i32) -> ()}> ({^a(%y: i64):}) : () -> ()',
    '"func.func"() <{sym_name = "g", function_type = () -> (), arg_attrs = [{}]}> ({}) : () -> ()',
    '"func.func"() <{sym_name="g", function_type=() -> (), sym_visibility="x"}> ({}) : () -> ()',
    '"func.func"() <{sym_name = "g", function_type = () -> ()}> ({^a:}) : () -> ()',
    '"scf.for"(%n, %n, %n) ({}) : (index, index, index) -> ()',
    '"scf.for"(%n, %n, %n) ({^a(%k: index):}) : (index, index, index) -> ()',
    f'"scf.for"(%n, %n, %n) ({{^a(%k: i32): {YIELD}}}) : (index, index, index) -> ()',
    f'"scf.for"(%n, %n, %n, %x) ({{^a(%k: index): {YIELD}}}) : (index, index, index, f32) -> ()',
    f'"scf.if"(%i) ({{{YIELD}}}, {{}}) : (i32) -> ()',
    f'"scf.if"(%c) ({{{YIELD}}}) : (i1) -> ()',
    '"scf.if"(%c) ({"other.op"() : () -> ()}, {}) : (i1) -> ()',
    '"scf.if"(%c) ({}, {}) : (i1) -> ()',
]  # fmt: skip


@pytest.mark.parametrize("op", MALFORMED)
def test_a_malformed_op_is_printed_generic_and_unchanged(op):
    module = parse(in_function(op))
    printed = to_text(module, generic=False)
    assert GENERIC_OP.search(op)[0] in printed
    assert to_text(parse(printed), generic=True) == to_text(module, generic=True)


@pytest.mark.parametrize(
    ("op", "message"),
    [
        ("%0 = arith.addi %i : i32", "expected ','"),
        ("%0 = arith.addi %i, %i overflow<wrap> : i32", "expected one of nsw, nuw, none"),
        ("%0 = arith.cmpi less, %i, %i : i32", "expected one of eq, ne"),
        ("%0 = arith.constant [1]", "must be an attribute that has a type"),
        ("call @f(%i) : () -> ()", "requires 1 types here, but has 0"),
        ("call @f() : i32", "requires a function type"),
        ("call_indirect %i() : i32", "must be a function"),
        ("return %i, %i : i32", "requires 2 types here, but has 1"),
        ("%0 = scf.for %k = %n to %n step %n iter_args(%a = %i) -> (i32, i32) {}", "1 .* but 2"),
        ("func.func @g(%a: i32, i32) {}", "name all of its arguments, or none"),
        ("func.func @g(i32) {}", "needs names for its arguments"),
        ("func.func @g() {}", "body must not be empty"),
    ],
)
def test_bad_custom_text_is_refused_at_its_line(op, message):
    assert oracle.run_mlir_opt(in_function(op)).returncode
    with pytest.raises(ParseError, match=rf":2:\d+: error: .*{message}"):
        parse(in_function(op))


@pytest.mark.parametrize("path", oracle.corpus("custom"))
def test_real_files_in_custom_syntax(path):
    text = oracle.corpus_file(path).read_text()
    try:
        module = parse(text)
    except ParseError as error:
        if "mlir-print-op-generic" not in str(error):
            raise
        pytest.skip("it uses the custom syntax of an op that has no definition")
    found = oracle.judged(to_text(module, generic=False))
    # Custom syntax omits a property that has its default value, in mlir-opt too.
    is_same = oracle.up_to_stablehlo(found) == oracle.up_to_stablehlo(oracle.judged(text))
    assert is_same or found == oracle.judged(oracle.mlir_opt(text))

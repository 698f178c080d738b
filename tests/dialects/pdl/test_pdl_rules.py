"""Patterns as rules: native functions, labels, calls, errors and the command."""
# ruff: noqa: E501  (a case is one line)

import pickle

import pytest
from stratagem.cli import main
from stratagem.dialects import arith, pdl
from stratagem.drivers import greedy
from stratagem.ir import Draft, Failure, VerifyError, parse
from stratagem.strategies import apply_once

from oracle import mlir_opt
from paths import ROOT
from pdl_texts import function, pattern

EXAMPLE = ROOT / "examples/patterns.mlir"
ROOT = '%x = operand; %t = type; %r = operation "x.r"(%x:v) -> (%t:t); '
PROGRAM = function('%0 = "x.r"(%a) : (i32) -> i32; %1 = arith.muli %0, %b : i32; "x.use"(%1) : (i32) -> ()')  # fmt: skip


def names(result):
    return [op.name for op in result.unwrap().root.walk()][2:-3]


def run(text, **natives):
    return apply_once(pdl.load(text, **natives)["p"])(parse(PROGRAM))


def renaming(old, new):
    body = f'rewrite %r {{ %n = operation "{new}"(%x:v); replace %r with %n }}'
    return pattern(ROOT.replace("x.r", old) + body, old[-1])


def test_patterns_are_ordinary_rules():
    group = pdl.load(EXAMPLE)
    assert [(str(each), each.heads, each.benefit, each.produces) for each in group] == [
        ("transpose_twice", {"toy.transpose"}, 2, set()),
        ("double_to_shift", {"arith.addi"}, 1, {"arith"}),
    ]
    copy = pickle.loads(pickle.dumps(group))
    assert copy == group == pdl.load(EXAMPLE.read_text(), name="patterns")
    assert hash(copy) == hash(group)
    assert group != pdl.load(EXAMPLE.read_text().replace("shli", "shrui"), name="patterns")
    module = parse(function('%0 = arith.addi %a, %a : i32; "x.use"(%0) : (i32) -> ()'))
    assert greedy(copy)(module).labelled("shift").name == "arith.shli"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("%0 = arith.addi %a, %b : i32", "%x cannot be both"),
        ('%i = "x.i"() : () -> i8; %0 = arith.addi %i, %i : i8', "%i32 is i8, not i32"),
        ('%0 = "toy.transpose"(%a, %b) : (i32, i32) -> i32', "%outer has 2 operands, not 1"),
        ('%i = "x.i"() : () -> i8; %0 = "toy.transpose"(%i) : (i8) -> i8', "%inner is 'x.i'"),
    ],
)
def test_a_miss_names_the_part(line, reason):
    assert reason in apply_once(pdl.load(EXAMPLE))(parse(function(line))).explain()


@pytest.mark.parametrize("negated", [False, True])
@pytest.mark.parametrize("answer", [True, False, None, Failure("no")])
def test_constraints(answer, negated):
    ask = f'apply_native_constraint "c"(%x:v) {{isNegated = {str(negated).lower()}}}; '
    text = pattern(ROOT + ask + "rewrite %r { replace %r with (%x:v) }", "p")
    assert bool(run(text, constraints={"c": lambda x: answer})) == (bool(answer) != negated)


def test_natives_return_values():
    text = pattern(
        ROOT + '%k = apply_native_constraint "less"(%t:t) : !pdl.attribute; rewrite %r { '
        '%y, %ts = apply_native_rewrite "make"(%k:a) : !pdl.value, !pdl.range<type>; '
        '%n = operation "x.n"(%y:v) -> (%ts:ts); replace %r with %n }',
        "p",
    )
    result = run(
        text,
        constraints={"less": lambda t: t.width - 32},
        rewrites={"make": lambda k: (arith.constant(k.value, "i8"), ["i32"])},
    )
    assert names(result) == ["arith.constant", "x.n"]
    assert arith.constant_value(result.operands[0]) == 0


@pytest.mark.parametrize(
    "native",
    [lambda r, x: Draft("x.n", [x], "i32"), lambda r, x: r.replace(Draft("x.n", [x], "i32"))],
)
def test_a_whole_rewrite_in_python(native):
    text = pattern(ROOT + 'rewrite %r with "f"(%x:v)', "p")
    assert names(run(text, rewrites={"f": native})) == ["x.n"]
    assert not run(text, rewrites={"f": lambda r, x: None})


def calling(how, callee):
    return pattern(
        ROOT + f'rewrite %r {{ %n = operation "x.a"(%x:v); replace %r with %n; %k = attribute = {callee}; '
        f'apply_native_rewrite "stratagem.{how}"(%k:a, %n:o); %l = attribute = "input"; '
        'apply_native_rewrite "stratagem.label"(%l:a, %x:v) }',
        "p",
    )  # fmt: skip


@pytest.mark.parametrize(
    ("how", "callee", "made"),
    [
        ("apply", "@a", "x.b"),
        ("apply", '"steps"', "x.b"),
        ("repeat", '"steps"', "x.c"),
        ("greedy", '"steps"', "x.c"),
        ("try", "@b", "x.a"),
        ("greedy", '"arith"', "x.a"),
        ("apply", "@b", None),
    ],
)
def test_calls(how, callee, made):
    steps = renaming("x.a", "x.b") + renaming("x.b", "x.c")
    result = run(calling(how, callee) + steps, strategies={"steps": pdl.load(steps)})
    assert (result.name if result else None) == made
    if made:
        assert result.labelled_value("input") == result.operands[0]


def test_extensions_are_valid_upstream():
    assert "stratagem.repeat" in mlir_opt(calling("repeat", "@p") + EXAMPLE.read_text())


@pytest.mark.parametrize(
    ("rewrite", "message"),
    [
        ('with "absent"', "no native rewrite called 'absent'"),
        ('with "one"(%x:v)', "cannot take 2 arguments"),
        ('{ %y = apply_native_rewrite "one"(%x:v) : !pdl.value }', "must return a !pdl.value"),
        ("{ erase %r }", "use"),
        ("{ replace %r with (%x:v, %x:v) }", "1 results, and 2 values"),
        ("{ %y = result 3 of %r }", "%r has no result 3"),
        ('{ %y = result 0 of %r; %n = operation "x.n"(%y:v) }', "x.n"),
        ("{ replace %r with (%x:v); erase %r }", "gone"),
        ('{ %k = attribute = @q; apply_native_rewrite "stratagem.apply"(%k:a, %r:o) }', "no pattern or group"),
        ('{ %k = attribute = @p; apply_native_rewrite "stratagem.apply"(%k:a, %r:o) }', "deep"),
    ],
)  # fmt: skip
def test_errors_name_the_pattern_and_its_line(rewrite, message):
    with pytest.raises(pdl.PatternError, match=message) as caught:
        run(pattern(f"{ROOT}rewrite %r {rewrite}", "p"), rewrites={"one": lambda x: 1})
    assert str(caught.value).startswith("<string>:")
    assert "in pattern 'p'" in str(caught.value)


def test_an_invalid_outcome_names_the_pattern():
    body = 'rewrite %r { %u = type : f32; %n = operation "x.n" -> (%u:t); replace %r with %n }'
    with pytest.raises(VerifyError, match="in rule 'p'"):
        pdl.apply(pdl.load(pattern(ROOT + body, "p")))(parse(PROGRAM))


def test_the_command(tmp_path, capfd):
    both, natives = tmp_path / "both.mlir", tmp_path / "natives.py"
    both.write_text(pattern(ROOT + 'rewrite %r with "my.skip"(%x:v)') + PROGRAM)
    natives.write_text("def my_skip(root, x):\n    return x\n")
    for flag in f"--pdl={both}", "--pdl=-", f"--pdl-no-fold={both}":
        assert main(["opt", str(both), flag, f"--load={natives}"]) == 0
        printed = capfd.readouterr().out
        assert "arith.muli %a, %b" in printed
        assert "pdl." not in printed
    assert main(["opt", str(both), f"--pdl={both}"]) == 1
    assert capfd.readouterr().err.startswith(f"{both}:5:1: error: in pattern 'both_1'")

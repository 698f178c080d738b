"""A declaration that contradicts itself is refused by its `class` statement."""

import re

import pytest
from stratagem.dialects import arith
from stratagem.ir.kit import (
    UNIT,
    DeclarationError,
    Integer,
    OpDef,
    operand,
    operands,
    prop,
    regions,
    result,
    same_type,
)
from stratagem.ir.mlir.store import registry

TYPES = "type($x) type($rest) type($y)"


@pytest.mark.parametrize(
    ("syntax", "message"),
    [
        (f"$x $rest {TYPES}", "attr-dict must appear exactly once"),
        ("$x $rest attr-dict type($x) type($rest)", "nothing gives the type of result 'y'"),
        ("$rest attr-dict type($rest) type($x) type($y)", "operand 'x' is missing"),
        ("$x $x", "$x appears twice"),
        ("$z", "$z is not one of its fields (x, rest, flag, count, y)"),
        ("$y", "a result can only appear as type($y)"),
        ("type($count)", "'$count' has no type"),
        ("type($rest) $rest", "must come before its type"),
        ("$x type($x) type($x)", "type($x) appears twice"),
        ("`,,`", "neither a keyword nor one punctuation mark"),
        ("($rest)?", "exactly one field marked with ^"),
        ("(`a` $x^)?", "operand 'x' is required"),
        ("(qualified(type($y)) $rest^)?", "must start with something that shows it is there"),
        ("(`a` $rest^", "ends too early"),
        ("(`a` $rest^ attr-dict)?", "attr-dict must not be optional"),
        ("$flag", "must be in an optional group"),
        ("oilist($rest)", "must start with a literal"),
        ("custom<Missing>($x)", "not among its `directives`"),
        ("typo($x)", "'typo' is unexpected"),
    ],
)
def test_a_bad_format(syntax, message):
    with pytest.raises(DeclarationError, match=f"'bad.op': .*{re.escape(message)}"):

        class op(OpDef, name="bad.op", syntax=syntax):
            x = operand()
            rest = operands()
            flag = prop(UNIT, default=False)
            count = prop(Integer(), default=0)
            y = result()

    assert registry.definition("bad.op") is None


@pytest.mark.parametrize(
    ("base", "members", "options", "message"),
    [
        (OpDef, {"parent": operand()}, {}, "cannot be called 'parent'"),
        (OpDef, {"result": operand()}, {}, "cannot be called 'result'"),
        (OpDef, {"a": regions(), "b": regions()}, {}, "only one region field"),
        (OpDef, {"a": operand()}, {"relations": [same_type("a", "b")]}, "names 'b'"),
        (OpDef, {"parse": classmethod(print)}, {}, "needs both"),
        (OpDef, {}, {"name": "op"}, "starts with its dialect's"),
        (arith.addi, {}, {}, "only a family"),
    ],
)
def test_a_bad_class(base, members, options, message):
    with pytest.raises(DeclarationError, match=message):
        type(base)("op", (base,), members, **{"name": "bad.op", **options})

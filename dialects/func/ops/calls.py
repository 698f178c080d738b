"""Calls, returns and function constants."""

from ....ir import Op
from ....ir.mlir.attributes import ArrayAttr
from ....ir.mlir.kit import (
    CONSTANT,
    SYMBOL_REF,
    TERMINATOR,
    UNIT,
    Many,
    Mismatch,
    OpDef,
    Property,
    Result,
    Results,
    Single,
    derived,
    operand,
    operands,
    prop,
    result,
    results,
)
from ....ir.mlir.kit.constraints import FUNCTION
from ....ir.mlir.kit.kinds import DICTIONARIES
from .signatures import check_call, check_return, first_difference, signature_of


class return_(
    OpDef,
    name="func.return",
    traits=TERMINATOR,
    syntax="attr-dict ($values^ `:` type($values))?",
    parents="func.func",
):
    """Returns these values from the enclosing function."""

    values: Many = operands(default=())

    @classmethod
    def verify(cls, op: Op) -> None:
        if function := op.parent:
            check_return(op, function)


class call(
    OpDef,
    name="func.call",
    syntax="$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)",
):
    """Calls a function by its name: `func.call("f", [x], ["i32"])`."""

    callee: Property[str] = prop(SYMBOL_REF)
    arguments: Many = operands(default=())
    outputs: Results = results(default=())
    arg_attrs: Property[ArrayAttr | None] = prop(DICTIONARIES, default=None)
    res_attrs: Property[ArrayAttr | None] = prop(DICTIONARIES, default=None)
    no_inline: Property[bool] = prop(UNIT, default=False)

    @classmethod
    def verify(cls, op: Op) -> None:
        name = op.callee
        if callee := signature_of(op, name, f"'{name}' does not reference a valid function"):
            check_call(op, callee)


class call_indirect(
    OpDef,
    name="func.call_indirect",
    syntax="$callee `(` $arguments `)` attr-dict `:` type($callee)",
    relations=[
        derived("arguments", lambda f: f.inputs, "callee", summary="it passes the callee's inputs"),
        derived("outputs", lambda f: f.results, "callee", summary="it has the callee's results"),
    ],
):
    """Calls a function value."""

    callee: Single = operand(FUNCTION)
    arguments: Many = operands(default=())
    outputs = results()
    arg_attrs: Property[ArrayAttr | None] = prop(DICTIONARIES, default=None)
    res_attrs: Property[ArrayAttr | None] = prop(DICTIONARIES, default=None)


class constant(
    OpDef, name="func.constant", traits=CONSTANT, syntax="attr-dict $value `:` type($result)"
):
    """A reference to the named function, as a value."""

    value: Property[str] = prop(SYMBOL_REF)
    result: Result = result(FUNCTION)

    @classmethod
    def verify(cls, op: Op) -> None:
        found = signature_of(op, op.value, f"reference to undefined function '{op.value}'")
        if found and first_difference([found], [op.type]) is not None:
            raise Mismatch("reference to function with mismatched type")

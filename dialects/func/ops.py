"""The ops of the func dialect: functions, calls and returns."""

from collections.abc import Iterable, Mapping, Sequence

from ...ir import IRError, Op
from ...ir.mlir.attributes import (
    ArrayAttr,
    FunctionType,
    Type,
    as_type,
)
from ...ir.mlir.kit import (
    CONSTANT,
    STRING,
    SYMBOL_NAME,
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
    Traits,
    derived,
    operand,
    operands,
    prop,
    region,
    result,
    results,
)
from ...ir.mlir.kit.callbacks import BodyLike, build_body, check_yielded_types, yielded_types
from ...ir.mlir.kit.constraints import FUNCTION
from ...ir.mlir.kit.kinds import DICTIONARIES, FUNCTION_TYPE
from ...ir.mlir.ssa.symbols import lookup
from ...ir.mlir.text.opaque import differ_only_in_spacing
from .syntax import VISIBILITIES, FunctionLike


class func(
    FunctionLike,
    name="func.func",
    traits=Traits(isolated=True, symbol=True),
    default_dialect="func",
):
    """A function: `func.func("twice", ["i32"], body=lambda x: arith.addi(x, x))`.

    The `results` default to the types that the body returns. Without a body it is a declaration,
    and private unless `visibility` says otherwise.
    """

    sym_name = prop(SYMBOL_NAME)
    function_type = prop(FUNCTION_TYPE)
    sym_visibility = prop(STRING, default=None)
    arg_attrs = prop(DICTIONARIES, default=None)
    res_attrs = prop(DICTIONARIES, default=None)
    no_inline = prop(UNIT, default=False)
    body = region()

    __match_args__ = ("sym_name", "function_type")

    def __init__(
        self,
        name: str,
        inputs: Iterable[Type | str] = (),
        results: Iterable[Type | str] | None = None,
        body: BodyLike | None = None,
        *,
        visibility: str | None = None,
        arg_attrs: Sequence[Mapping[str, object]] | None = None,
        res_attrs: Sequence[Mapping[str, object]] | None = None,
        no_inline: bool = False,
    ) -> None:
        if visibility not in (None, *VISIBILITIES):
            raise IRError(f"'func.func' op must be public, private or nested, not {visibility!r}")
        taken = _types(inputs)
        blocks = () if body is None else build_body(body, taken, return_)
        given = (yielded_types(blocks, "func.return") or []) if results is None else _types(results)
        check_yielded_types("func.func", blocks, "func.return", given)
        for key, attrs, types in ("arg_attrs", arg_attrs, taken), ("res_attrs", res_attrs, given):
            if attrs is not None and len(attrs) != len(types):
                raise IRError(f"'func.func' op needs {len(types)} '{key}', not {len(attrs)}")
        self.ir_build(
            sym_name=name,
            function_type=FunctionType(taken, given),
            sym_visibility=visibility or ("private" if body is None else None),
            arg_attrs=arg_attrs,
            res_attrs=res_attrs,
            no_inline=no_inline,
            body=blocks,
        )

    @classmethod
    def verify(cls, op: Op) -> None:
        check_function(op)


def _types(given: Iterable[Type | str]) -> list[Type]:
    return [as_type(each) for each in ([given] if isinstance(given, Type | str) else given)]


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


def first_difference(these: Sequence[Type], those: Sequence[Type]) -> int | None:
    """The index of the first mismatch. Spacing is ignored, since opaque types keep their text."""
    for index, (this, that) in enumerate(zip(these, those)):
        if this is not that and not differ_only_in_spacing(this, that):
            return index
    return None


def signature_of(user: Op, name: str, message: str) -> FunctionType | None:
    """The type of the function called `name`, or None if `user` is not in any symbol table."""
    found = lookup(user, name)
    if found is not None and found.name == "func.func":
        signature: FunctionType = found.function_type
        return signature
    around: Op | None = user
    while around is not None and not around.traits.symbol_table:
        around = around.parent
    if around is None:
        return None
    raise Mismatch(message)


def check_function(op: Op) -> None:
    inputs, entry = op.function_type.inputs, op.body.entry
    if entry is None and op.sym_visibility in (None, "public"):
        raise Mismatch("symbol declaration cannot have public visibility")
    _check_attributes("argument", op.arg_attrs, len(inputs))
    _check_attributes("result", op.res_attrs, len(op.function_type.results))
    if entry is None:
        return
    taken = [argument.type for argument in entry.arguments]
    if len(taken) != len(inputs):
        raise Mismatch(f"entry block must have {len(inputs)} arguments to match function signature")
    if (n := first_difference(taken, inputs)) is not None:
        raise Mismatch(
            f"type of entry block argument #{n}('{taken[n]}') must match the type of the "
            f"corresponding argument in function signature('{inputs[n]}')"
        )


def _check_attributes(noun: str, dictionaries: Sequence[Sequence[str]] | None, count: int) -> None:
    if dictionaries is not None and len(dictionaries) != count:
        raise Mismatch(
            f"expects {noun} attribute array to have the same number of elements as the number "
            f"of function {noun}s, got {len(dictionaries)}, but expected {count}"
        )
    if any("." not in key for dictionary in dictionaries or () for key in dictionary):
        raise Mismatch(f"{noun}s may only have dialect attributes")


def check_return(op: Op, function: Op) -> None:
    given, wanted = [value.type for value in op.operands], function.function_type.results
    if len(given) != len(wanted):
        enclosing = f"enclosing function (@{function.sym_name})"
        raise Mismatch(f"has {len(given)} operands, but {enclosing} returns {len(wanted)}")
    if (n := first_difference(given, wanted)) is not None:
        raise Mismatch(
            f"type of return operand {n} ('{given[n]}') doesn't match function result type "
            f"('{wanted[n]}') in function @{function.sym_name}"
        )


def check_call(op: Op, callee: FunctionType) -> None:
    given, taken = [value.type for value in op.operands], op.head.types
    if len(given) != len(callee.inputs):
        raise Mismatch("incorrect number of operands for callee")
    if (n := first_difference(given, callee.inputs)) is not None:
        raise Mismatch(
            f"operand type mismatch: expected operand type '{callee.inputs[n]}', "
            f"but provided '{given[n]}' for operand number {n}"
        )
    if len(taken) != len(callee.results):
        raise Mismatch("incorrect number of results for callee")
    if (n := first_difference(taken, callee.results)) is not None:
        notes = [
            (op.location, f"{whose} result types: " + ", ".join(f"'{each}'" for each in types))
            for whose, types in (("      op", taken), ("function", callee.results))
        ]
        raise Mismatch(f"result type mismatch at index {n}", notes=notes)

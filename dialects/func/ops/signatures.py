"""Verifying bodies, returns and calls against a function's signature."""

from collections.abc import Sequence

from ....ir import Op
from ....ir.mlir.attributes import FunctionType, Type
from ....ir.mlir.kit import Mismatch
from ....ir.mlir.ssa.symbols import lookup


def first_difference(these: Sequence[Type], those: Sequence[Type]) -> int | None:
    """The index of the first mismatch. Spacing is ignored, since opaque types keep their text."""
    for index, (this, that) in enumerate(zip(these, those)):
        if this is not that and "".join(str(this).split()) != "".join(str(that).split()):
            return index
    return None


def signature_of(user: Op, name: str, complaint: str) -> FunctionType | None:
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
    raise Mismatch(complaint)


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

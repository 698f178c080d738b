"""Adding and erasing a function's arguments and results, together with those of its calls.

Each edit returns the function in a new version. It is a `Failure` if anything but a `func.call`
refers to the function, and a `Failure` given to it passes through. Callers outside the program, and
the definition behind a declaration, are the user's to change.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from ....ir import Failure, IRError, Op, Type
from ....ir.mlir.attributes import DictionaryAttr, FunctionType, as_type
from ....ir.mlir.ssa.drafts import Operand
from ....ir.mlir.ssa.references import symbol_users
from ....ir.mlir.ssa.symbols import lookup
from ....ir.mlir.store.editor import Editor
from ..ops import call, first_difference, func, return_

Source: TypeAlias = "Operand | Callable[[Op], Operand] | None"
"""A new operand for some ops: a value or a draft, or a function from each op to one."""
_Attributes: TypeAlias = Mapping[str, object] | None


def add_argument(
    function: Op | Failure,
    type: Type | str,
    value: Source = None,
    *,
    name: str | None = None,
    attributes: _Attributes = None,
) -> Op | Failure:
    """Add a last argument, for which each call passes `value`, or `value(call)`.

    `value` sees the function with its new argument, so a recursive call can pass that on.
    """
    if isinstance(function, Failure):
        return function
    if isinstance(calls := _calls(function), Failure):
        return calls
    type, kept = as_type(type), range(len(function.function_type.inputs))
    function = _with_entries(function, "arg_attrs", kept, [type], attributes)
    if entry := function.body.entry:
        function = entry.add_argument(type, name)
    return _at_each(function, calls, lambda op: _append(op, type, value))


def erase_argument(function: Op | Failure, *indices: int) -> Op | Failure:
    """Erase these arguments. They must be unused, unless a recursive call only passes them on."""
    if isinstance(function, Failure):
        return function
    if isinstance(calls := _calls(function), Failure):
        return calls
    kept = _others(function, "argument", count := len(function.function_type.inputs), indices)
    function = _at_each(function, calls, lambda op: _keep_operands(op, kept)).unwrap()
    for index in reversed(range(count)):
        if index not in kept and (entry := function.body.entry):
            if users := entry.arguments[index].users:
                return Failure(f"argument {index} is used by {users[0].ir_describe()}")
            function = entry.erase_argument(index)
    return _with_entries(function, "arg_attrs", kept)


def add_result(
    function: Op | Failure,
    type: Type | str,
    value: Source = None,
    *,
    attributes: _Attributes = None,
) -> Op | Failure:
    """Add a last result, for which each `return` gives `value`, or `value(return_op)`."""
    type = as_type(type)
    return _edit_results(function, (), lambda op, _: _append(op, type, value), [type], attributes)


def erase_result(function: Op | Failure, *indices: int) -> Op | Failure:
    """Erase these results. No call may use them, unless it is recursive and only returns them."""
    return _edit_results(function, indices, _keep_operands)


def _edit_results(
    function: Op | Failure,
    erased: Sequence[int],
    edit_return: Callable[[Op, Sequence[int]], Op | Failure],
    added: Sequence[Type] = (),
    attributes: _Attributes = None,
) -> Op | Failure:
    if isinstance(function, Failure):
        return function
    if isinstance(calls := _calls(function), Failure):
        return calls
    kept = _others(function, "result", len(function.function_type.results), erased)
    exits = [op for block in function.body.blocks if (op := block.terminator) and not op.successors]
    for op in exits:
        if op.name != return_.op_name:
            return Failure(f"{op.ir_describe()} is an exit that is not a return")
    if not (erased or added):
        return function
    function = _with_entries(function, "res_attrs", kept, added, attributes)
    edited = _at_each(function, exits, lambda op: edit_return(op, kept))
    return edited and _at_each(edited, calls, lambda op: _keep_results(op, kept, added))


def _calls(function: Op) -> list[Op] | Failure:
    if not isinstance(function, Op) or function.name != func.op_name:
        raise TypeError(f"expected a 'func.func' op, not {function!r}")
    users = symbol_users(function)
    for op in users:
        if op.name != call.op_name or lookup(op, op.callee) != function:
            return Failure(f"{op.ir_describe()} refers to @{function.sym_name} without calling it")
    return users


def _others(function: Op, noun: str, count: int, indices: Sequence[int]) -> list[int]:
    for index in indices:
        if not -count <= index < count:
            raise IRError(f"@{function.sym_name} has no {noun} {index}")
    return sorted(set(range(count)) - {range(count)[index] for index in indices})


def _at_each(function: Op, ops: Iterable[Op], edit: Callable[[Op], Op | Failure]) -> Op | Failure:
    for op in ops:
        if not (edited := edit(op.ir_with_version(function.ir_version))):
            return edited
        function = function.ir_with_version(edited.ir_version)
    return function


def _with_entries(
    function: Op, key: str, kept: Sequence[int], added: Sequence[Type] = (), new: _Attributes = None
) -> Op:
    """Keep some of the inputs or results in a function's type, as `key` says, and add others."""
    if any("." not in name for name in new or ()):
        raise IRError(f"the names in '{key}' need a dialect's prefix, unlike in {new}")
    sides = {
        "arg_attrs": function.function_type.inputs,
        "res_attrs": function.function_type.results,
    }
    sides[key] = [*(sides[key][index] for index in kept), *added]
    entries = {key: _dictionaries(function, key, kept, [new or {} for _ in added])}
    return function.set_properties(entries, function_type=FunctionType(*sides.values()))


def _dictionaries(op: Op, key: str, kept: Iterable[int], added: list[Any]) -> list[Any] | None:
    """The new `arg_attrs` or `res_attrs` of a function or a call, or None if all are empty."""
    old = dict(enumerate(getattr(op, key, None) or ()))
    found = [*(old.get(index, {}) for index in kept), *added]
    return found if any(found) else None


def _keep_operands(op: Op, kept: Sequence[int]) -> Op:
    op = op.set_operands(op.operands[index] for index in kept)
    return op.set_properties(arg_attrs=_dictionaries(op, "arg_attrs", kept, []))


def _append(op: Op, type: Type, source: Source) -> Op | Failure:
    if (value := source(op) if callable(source) else source) is None:
        return Failure(f"{op.ir_describe()} needs a value of type {type}")
    if first_difference([value.type], [type]) is not None:
        raise IRError(f"{op.ir_describe()} needs a value of type {type}, not {value.type}")
    op = op.set_properties(arg_attrs=_dictionaries(op, "arg_attrs", range(len(op.operands)), [{}]))
    op = op.set_operands(op.operands, value)
    if not op.operands[-1].dominates(op):
        raise IRError(f"{op.operands[-1].ir_describe()} does not dominate {op.ir_describe()}")
    return op


def _keep_results(op: Op, kept: Sequence[int], added: Sequence[Type]) -> Op | Failure:
    """Replace a call by one with other results."""
    for result in op.results:
        if result.is_used and result.index not in kept:
            return Failure(f"result {result.index} is used by {result.users[0].ir_describe()}")
    old = [op.results[index] for index in kept]
    entries = {
        **op.properties,
        "res_attrs": _dictionaries(op, "res_attrs", kept, [{} for _ in added]),
    }
    properties = DictionaryAttr({key: each for key, each in entries.items() if each is not None})
    head = op.head._replace(types=(*(each.type for each in old), *added), properties=properties)
    editor = Editor(op.ir_version, op.ir_slot)
    new = editor.add_op(head, op.location, [each.name for each in old])
    editor.link(new, op.ir_node.parent, op.ir_node.previous)
    editor.set_operands(new, op.ir_node.operands)
    for slot, result in enumerate(old, new):
        editor.redirect(result.ir_slot, slot)
    editor.erase(op.ir_slot, new)
    return Op(editor.commit(), new)

"""Verifier checks on the structure of a pattern."""

from collections.abc import Iterator

from ....ir import Op
from ....ir.mlir.kit import Mismatch, OpDef
from ....ir.mlir.kit.fields import Arity
from ....ir.mlir.store.registry import definition

_RESULTS = ("pdl.result", "pdl.results")
_INPUTS = ("pdl.operand", "pdl.operands", "pdl.operation")


def is_in(op: Op, name: str) -> bool:
    return op.parent is not None and op.parent.name == name


def check_bound(op: Op) -> None:
    """Require that a matched variable is used. An unused `pdl.result` does not count as a use."""
    if is_in(op, "pdl.pattern") and not any(u.name not in _RESULTS or u.users for u in op.users):
        raise Mismatch(
            "expected a bindable user when defined in the matcher body of a `pdl.pattern`"
        )


def check_connected(pattern: Op) -> None:
    """Require that the matched ops and values that the rewrite uses are all connected."""
    used = [
        op
        for op in pattern.children()
        if op.name in (*_INPUTS, *_RESULTS)
        and any(user.name == "pdl.rewrite" or is_in(user, "pdl.rewrite") for user in op.users)
    ]
    reached, stack = set(), used[:1]
    while stack:
        op = stack.pop()
        if op not in reached and op.parent == pattern and op.name != "pdl.rewrite":
            reached.add(op)
            stack += _neighbours(op)
    for op in used:
        if op not in reached:
            note = op.location, "see a disconnected value / operation here"
            raise Mismatch("the operations must form a connected component", notes=[note])


def _neighbours(op: Op) -> Iterator[Op]:
    yield from op.users
    sources = op.operand_values if op.name == "pdl.operation" else op.operands
    if op.name in ("pdl.operation", *_RESULTS):
        yield from (value.op for value in sources if value.op)


def infers_types(known: type[OpDef]) -> bool:
    """Whether an op's result types can be inferred from its operands and properties."""
    schema = known.ir_schema
    found = {step.target for step in schema.plan(field.name for field in schema.operands)}
    return bool(schema.results.fields) and all(field.name in found for field in schema.results)


def replaced_by(op: Op) -> Op | None:
    """The op that a new op replaces, if any. The new op can take its result types."""
    for user in reversed(op.users):
        old = user.operands[0].op if user.name == "pdl.replace" else None
        if old is not None and old != op and (old.block != op.block or old.is_before(op)):
            return old
    return None


def check_result_types(op: Op) -> None:
    """Require that the result types of an op created by a rewrite can be determined."""
    known = definition(op.made_name)
    if known is None or infers_types(known) or replaced_by(op):
        return
    problem = "must have inferable or constrained result types when nested within `pdl.rewrite`"
    if not op.type_values and any(field.arity is Arity.ONE for field in known.ir_schema.results):
        note = f"the result types of '{op.made_name}' do not follow from its operands"
        raise Mismatch(problem, notes=[(op.location, note)])
    for index, value in enumerate(op.type_values):
        source = value.op
        if source is not None and source.name in ("pdl.type", "pdl.types"):
            is_matched = any(u.block != op.block and u.name in _INPUTS for u in source.users)
            if not source.properties and not is_matched:
                note = f"result type #{index} was not constrained"
                raise Mismatch(problem, notes=[(op.location, note)])

"""The end of a conversion: casts cancel, or become real ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ....ir.core.failure import Failure
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.store.editor import Editor
from ....ir.mlir.store.nodes import OpNode
from ....ir.mlir.store.traverse import owner_of
from ....strategies.core import Steps, Strategy
from ....strategies.expression import Expression, spell
from ....strategies.rules import Rule
from ..batch import Batch, batched
from .converter import Materializer, TypeConverter
from .ops import ops_in
from .search import report, stuck
from .target import CAST, Target


def resolve(start: Op, later: Any, target: Target, types: TypeConverter | None) -> Steps:
    """Settle the casts made since `start`; with `types`, also those that were there before."""
    first_new, version = start.ir_version.size, later.ir_version
    old = [op.ir_slot for op in ops_in(later) if op.ir_key == CAST and op.ir_slot < first_new]
    new = [slot for slot in range(first_new, version.size) if is_cast(version.node(slot))]
    if own := (old + new if types else new):
        later = yield reconciling(own, first_new), later.root
    functions, failures = types._materializers if types else (), []
    materialize = materializing(functions)
    for slot in old + new:
        cast = Op(later.ir_version, slot)
        if cast.is_vacant:
            continue
        result = (yield materialize, cast) if functions else None
        if result:
            later = result
        elif slot < first_new:
            if not target.exempts_within(cast) and target.must_go(verdict := target.verdict(cast)):
                failures.append(stuck(cast, verdict, Failure()))
        elif not (CAST in target.tests and target.verdict(cast)):
            failures.append(unresolved(cast, [] if result is None else [result]))
    return report(failures, "cast") if failures else start.ir_revisit(later)


def is_cast(node: Any) -> bool:
    return type(node) is OpNode and node.head.name == CAST


def reconciling(casts: Sequence[int], first_new: int) -> Strategy:
    """Erase those of these casts that are unused or lead back to the types they began with."""

    def reconcile(batch: Batch, scope: int) -> Iterator[None]:
        pending, own = list(reversed(casts)), set(casts)
        while pending:
            slot = pending.pop()
            is_live = slot in own and is_cast(batch.editor.get(slot))
            if is_live and (nearby := _simplify(batch.editor, slot, first_new)) is not None:
                pending += nearby
                yield

    return batched("reconcile_casts", reconcile)


def _simplify(editor: Editor, cast: int, first_new: int) -> list[int] | None:
    """Edit a cast if there is reason to, and return the ops that deserve another look."""
    get, node = editor.get, editor.get(cast)
    results = range(cast, cast + len(node.head.types))
    producers = [owner_of(get, value) for value in node.operands]
    users = sorted({user for result in results for user in get(result).users})
    if not users:
        editor.erase(cast, max(producers, default=0))  # what tracked to it goes on to its source
        return producers
    chain = _sources(editor, cast)
    for values in chain:
        if tuple(get(value).type for value in values) == node.head.types:
            for result, value in zip(results, values):
                editor.redirect(result, value)
            editor.erase(cast)
            return producers + users
    # A rule may give another type than the converter's, such as a view for a plain buffer. The
    # old type, between the two, is then of no use to anyone.
    if len(chain) > 1 and min(cast, producers[0]) >= first_new and len(chain[1]) == len(results):
        editor.set_operands(cast, chain[1])
        return [cast, *producers]
    return None


def _sources(editor: Editor, cast: int) -> list[tuple[int, ...]]:
    """A cast's operands; if they are just the results of another, those of that; and so on."""
    chain, seen = [], set()
    while cast not in seen:
        seen.add(cast)
        chain.append(values := editor.get(cast).operands)
        node = editor.get(cast := values[0]) if values else None
        if (
            not node
            or not is_cast(node)
            or values != tuple(range(cast, cast + len(node.head.types)))
        ):
            return chain
    return []  # a cycle, as there may be in a graph region


def materializing(functions: Sequence[Materializer]) -> Rule:
    def materialize(cast: Op) -> Op | Failure:
        for function in functions:
            made = function(cast.operands, cast.head.types)
            if not isinstance(made, Failure | None):
                return cast.replace(made)
        return Failure(f"{', '.join(map(spell, functions))} gave nothing")

    return Rule(materialize, frozenset([CAST]), Expression(materialize, "materialize"))


def unresolved(cast: Op, causes: Sequence[Failure]) -> Failure:
    def reason() -> str:
        given = ", ".join(str(value.type) for value in cast.operands)
        wanted = ", ".join(map(str, cast.head.types))
        users = [user.ir_describe() for user in cast.users] or [cast.ir_describe()]
        others = f" (and {len(users) - 1:,} more)" * (len(users) > 1)
        return f"{users[0]}{others} needs ({wanted}), and nothing materializes that from ({given})"

    return Failure(reason, None, cast, causes)

"""The last phase of a conversion: unrealized casts are cancelled or materialized."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ....ir.core.failure import Failure
from ....ir.mlir.ssa.op import Op
from ....ir.mlir.store.editor import Editor
from ....ir.mlir.store.nodes import OpNode
from ....ir.mlir.store.traverse import owner_of
from ....strategies.core import Steps, Strategy
from ....strategies.expression import Expression, as_source
from ....strategies.rules import Rule
from ..batch import Batch, batched
from .converter import Materializer, TypeConverter
from .legalizer import conversion_failure, not_legalized
from .ops import ops_in
from .target import CAST, ConversionTarget


def resolve(start: Op, later: Any, target: ConversionTarget, types: TypeConverter | None) -> Steps:
    """Resolve the casts created since `start`. With `types`, resolve the older casts too."""
    first_new, version = start.ir_version.size, later.ir_version
    old = [op.ir_slot for op in ops_in(later) if op.ir_key == CAST and op.ir_slot < first_new]
    new = [slot for slot in range(first_new, version.size) if is_cast(version.node(slot))]
    if own := (old + new if types else new):
        later = yield reconcile_casts(own, first_new), later.root
    functions, failures = types._materializers if types else (), []
    materialize = materialize_rule(functions)
    for slot in old + new:
        cast = Op(later.ir_version, slot)
        if cast.is_vacant:
            continue
        result = (yield materialize, cast) if functions else None
        if result:
            later = result
        elif slot < first_new:
            legality = target.is_in_legal_region(cast) or target.legality(cast)
            if target.must_convert(legality):
                failures.append(not_legalized(cast, legality, Failure()))
        elif not (CAST in target.predicates and target.legality(cast)):
            failures.append(_unresolved(cast, [] if result is None else [result]))
    return conversion_failure(failures, "cast") if failures else start.ir_revisit(later)


def is_cast(node: Any) -> bool:
    return type(node) is OpNode and node.head.name == CAST


def reconcile_casts(casts: Sequence[int], first_new: int) -> Strategy:
    """Erase each of `casts` that is unused, or that ends a round trip to the original types."""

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
    """Simplify a cast and return the ops to revisit, or return None if nothing changed."""
    get, node = editor.get, editor.get(cast)
    results = range(cast, cast + len(node.head.types))
    producers = [owner_of(get, value) for value in node.operands]
    users = sorted({user for result in results for user in get(result).users})
    if not users:
        editor.erase(cast, max(producers, default=0))  # handles to it track to its source
        return producers
    chain = _sources(editor, cast)
    for values in chain:
        if tuple(get(value).type for value in values) == node.head.types:
            for result, value in zip(results, values):
                editor.redirect(result, value)
            editor.erase(cast)
            return producers + users
    # A rule may produce a type other than the converter's, such as a view for a plain buffer.
    # Cast directly between those two, without going through the original type.
    if len(chain) > 1 and min(cast, producers[0]) >= first_new and len(chain[1]) == len(results):
        editor.set_operands(cast, chain[1])
        return [cast, *producers]
    return None


def _sources(editor: Editor, cast: int) -> list[tuple[int, ...]]:
    """The operands of each cast in the chain of casts that ends with `cast`, last first."""
    chain, seen = [], set()
    while cast not in seen:
        seen.add(cast)
        chain.append(values := editor.get(cast).operands)
        node = editor.get(cast := values[0]) if values else None
        count = len(node.head.types) if node and is_cast(node) else 0
        if not count or values != tuple(range(cast, cast + count)):
            return chain
    return []  # a cycle, which a graph region allows


def materialize_rule(functions: Sequence[Materializer]) -> Rule:
    def materialize(cast: Op) -> Op | Failure:
        for function in functions:
            made = function(cast.operands, cast.head.types)
            if not isinstance(made, Failure | None):
                return cast.replace(made)
        return Failure(f"{', '.join(map(as_source, functions))} returned None")

    return Rule(materialize, frozenset([CAST]), Expression(materialize, "materialize"))


def _unresolved(cast: Op, causes: Sequence[Failure]) -> Failure:
    def reason() -> str:
        given = ", ".join(str(value.type) for value in cast.operands)
        wanted = ", ".join(map(str, cast.head.types))
        users = [user.ir_describe() for user in cast.users] or [cast.ir_describe()]
        others = f" (and {len(users) - 1:,} more)" * (len(users) > 1)
        return f"{users[0]}{others} needs ({wanted}), and nothing materializes that from ({given})"

    return Failure(reason, None, cast, causes)

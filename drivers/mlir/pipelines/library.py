"""The passes that are built in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from .... import drivers, strategies
from ....ir.core.plugins import load_dialect
from ....ir.mlir.ssa.op import Op
from ....strategies import Strategy, choice, progress, try_
from ....strategies.groups import unknown
from ...options import Order, flatten
from .. import canonicalize as canonical
from .registry import register_pass


@register_pass(title="Canonicalizer")
def canonicalize(
    top_down: bool = False,
    disable_patterns: tuple[str, ...] = (),
    enable_patterns: tuple[str, ...] = (),
    max_num_rewrites: int = -1,
    max_iterations: int = -1,
    region_simplify: Literal["normal"] = "normal",
    test_convergence: bool = False,
) -> Strategy:
    """Fold and simplify.

    The last three options are for pipelines written for mlir-opt. They change nothing, since the
    canonicalizer always goes on to a fixed point.
    """
    without = set(disable_patterns)
    if enable_patterns:
        known = canonical.rule_names()
        for name in enable_patterns:
            if name not in known:
                raise LookupError(unknown("simplification", name, known))
        without |= known - {"fold", *enable_patterns}
    limit = None if max_num_rewrites == -1 else max_num_rewrites
    if not top_down and not without and limit is None:
        return canonical.canonicalize
    return canonical.canonicalizer(top_down=top_down, without=sorted(without), max_rewrites=limit)


@register_pass(title="CSE")
def cse() -> Strategy:
    """Merge common subexpressions."""
    return drivers.cse


@register_pass(title="DCE")
def dce() -> Strategy:
    """Erase dead ops and unreachable blocks."""
    return drivers.dce


@register_pass(title="LoopInvariantCodeMotion")
def loop_invariant_code_motion() -> Strategy:
    """Hoist ops out of loops."""
    return drivers.loop_invariant_code_motion


@register_pass(title="Inliner", on="builtin.module")
def inline() -> Any:
    """Inline calls."""
    return _dialect("func").inline


@register_pass(title="SCFToControlFlowPass")
def convert_scf_to_cf() -> Any:
    """Lower structured control flow to branches."""
    return _dialect("scf").to_cf


@register_pass(title="LoopUnroll")
def loop_unroll(factor: int = 4, full: bool = False) -> Strategy:
    """Unroll each innermost scf.for that can be."""
    scf = _dialect("scf")
    unroll = scf.unroll_fully if full else scf.unroll(factor)

    # Which loops are innermost is settled first: unrolling one fully makes its parent so.
    def innermost_loops(start: Op) -> Strategy:
        loops = {op for op in start.walk() if op.name == "scf.for"}
        around = {parent for loop in loops for parent in _ancestors(loop)}
        chosen = [op for op in start.walk() if op in loops and op not in around]
        return drivers.one_shot(unroll, scope=chosen)

    return try_(innermost_loops)


@register_pass(title="LoopTile")
def loop_tile(sizes: tuple[int, ...] = (32,)) -> Strategy:
    """Tile each outermost nest of scf.for that can be."""
    if not sizes:
        raise ValueError("the option 'sizes' needs at least one size")
    return try_(strategies.alltd(_dialect("scf").tile(*sizes)))


@register_pass(title="ApplyGreedily")
def apply_greedily(
    groups: tuple[str, ...], order: Order = "bottom_up", fold: bool = False, dce: bool = True
) -> Strategy:
    """Apply registered groups until no rule matches."""
    return drivers.greedy(groups, order=order, fold=fold, dce=dce)


@register_pass(title="OneShot")
def one_shot(groups: tuple[str, ...], order: Order = "bottom_up") -> Strategy:
    """Offer each op to registered groups once."""
    return drivers.one_shot(groups, order=order)


@register_pass(title="ApplyOnce")
def apply_once(groups: tuple[str, ...]) -> Strategy:
    """Make the first rewrite that registered groups can, if there is one."""
    return try_(strategies.stay(first_match(map(progress, flatten(groups)))))


def first_match(rules: Iterable[Strategy]) -> Strategy:
    return strategies.apply_once(choice(*rules))


def _ancestors(op: Op) -> Iterator[Op]:
    while parent := op.parent:
        yield (op := parent)


def _dialect(name: str) -> Any:
    """Dialects stand on the drivers, so one is found by its name, when a pass needs it."""
    return load_dialect(name)

"""The built-in passes. Each imports its driver when it is called, for start-up time."""

from __future__ import annotations

from typing import Any, Literal

from ....ir.core.plugins import load_dialect
from ....ir.mlir.ssa.op import Op
from ....strategies.basic import choice, progress, try_
from ....strategies.core import Strategy
from ....strategies.groups import unknown
from .registry import register_pass

Order = Literal["bottom_up", "top_down"]  # as in `options`, which would slow start-up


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

    The last three options are accepted for compatibility with mlir-opt. They have no effect, since
    this canonicalizer always runs to a fixed point.
    """
    from .. import canonicalize as canonical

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
    from ..cse import cse

    return cse


@register_pass(title="DCE")
def dce() -> Strategy:
    """Erase dead ops and unreachable blocks."""
    from ..dce import dce

    return dce


@register_pass(title="SymbolDCE")
def symbol_dce() -> Strategy:
    """Erase unused symbols that are not public."""
    from ..symbol_dce import symbol_dce

    return symbol_dce


@register_pass(title="LoopInvariantCodeMotion")
def loop_invariant_code_motion() -> Strategy:
    """Hoist ops out of loops."""
    from ..licm import loop_invariant_code_motion

    return loop_invariant_code_motion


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
    """Unroll each innermost scf.for, where possible."""
    from ...one_shot import one_shot

    scf = _dialect("scf")
    unroll = scf.unroll_fully if full else scf.unroll(factor)

    # Choose the loops first, since fully unrolling one makes its parent an innermost loop.
    def innermost_loops(start: Op) -> Strategy:
        loops = (op for op in start.walk() if op.name == "scf.for")
        chosen = [op for op in loops if not any(x.name == op.name and x != op for x in op.walk())]
        return one_shot(unroll, scope=chosen)

    return try_(innermost_loops)


@register_pass(title="LoopTile")
def loop_tile(sizes: tuple[int, ...] = (32,)) -> Strategy:
    """Tile each outermost nest of scf.for, where possible."""
    from ....strategies.everywhere import alltd

    if not sizes:
        raise ValueError("the option 'sizes' needs at least one size")
    return try_(alltd(_dialect("scf").tile(*sizes)))


@register_pass(title="ApplyGreedily")
def apply_greedily(
    groups: tuple[str, ...], order: Order = "bottom_up", fold: bool = False, dce: bool = True
) -> Strategy:
    """Apply registered groups until no rule matches."""
    from ...greedy import greedy

    return greedy(groups, order=order, fold=fold, dce=dce)


@register_pass(title="OneShot")
def one_shot(groups: tuple[str, ...], order: Order = "bottom_up") -> Strategy:
    """Try registered groups once on each op."""
    from ...one_shot import one_shot

    return one_shot(groups, order=order)


@register_pass(title="ApplyOnce")
def apply_once(groups: tuple[str, ...]) -> Strategy:
    """Apply registered groups at the first match. Unlike --apply-once, succeed if there is none."""
    from ....strategies.places import stay
    from ....strategies.search import apply_once
    from ...options import flatten

    return try_(stay(apply_once(choice(*map(progress, flatten(groups))))))


@register_pass(title="InterpreterPass", on="builtin.module")
def transform_interpreter(
    entry_point: str = "__transform_main", debug_payload_root_tag: str = ""
) -> Any:
    """Run the transform script that is in the input, with mlir-opt."""
    return _dialect("transform").interpret(entry_point, debug_payload_root_tag)


def _dialect(name: str) -> Any:
    """Load a dialect by name. Dialects import the drivers, so they cannot be imported here."""
    return load_dialect(name)

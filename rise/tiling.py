"""Tiling a nest of maps."""

from __future__ import annotations

from ..strategies import Strategy, combinator, seq
from .locations import argument, fmap, function, map_nest
from .normal_forms import dfnf, rnf
from .rules import add_id, id_to_transposes, move_transpose, split_join, swap_maps


@combinator
def interchange(level: int = 0) -> Strategy:
    """Swap the two maps that are nested inside `level` other maps.

    map (map f) xs => transpose (map (map f) (transpose xs))

    Loops over two separate arrays are swapped by `swap_maps`.
    """
    over_one_array = add_id >> id_to_transposes >> dfnf >> argument(move_transpose)
    return map_nest(level, over_one_array | swap_maps) >> rnf


@combinator
def tile(*sizes: int) -> Strategy:
    """Tile a nest of maps, with a size for each: the loops `i j` become `io jo ii ji`."""
    if not sizes:
        raise ValueError("tile takes a size for each loop, as in tile(32, 32)")
    first, *others = sizes
    strip = function(split_join(first)) >> rnf
    if not others:
        return strip
    # Move the new inner loop inside the other tile loops. After fission, the nest is the argument
    # of one join for each loop and one transpose for each earlier swap.
    views = len(sizes) + len(others) * (len(others) - 1) // 2
    swaps = [_under_views(views + done, interchange(done + 1)) for done in range(len(others))]
    return seq(fmap(tile(*others)), strip, *swaps)


def _under_views(views: int, s: Strategy) -> Strategy:
    for _ in range(views):
        s = argument(s)
    return s

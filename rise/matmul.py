"""Matrix multiplication, and the seven schedules that ELEVATE's case study takes from TVM."""

from __future__ import annotations

from ..strategies import Strategy, combinator, topdown
from .building import add, fst, map_, program, reduce, snd, transpose, zip_
from .locations import applied, at_innermost, at_outermost, in_lambda, is_scalar_map, map_nest
from .normal_forms import dfnf, steps
from .packing import copy_in_panels, store
from .reordering import reorder
from .rules import block_reduce, fission_reduce, fuse_reduce_map, parallel, unroll, vectorize
from .terms import Term
from .tiling import tile as tile_maps
from .types import Array, f32

__all__ = [
    "baseline",
    "cut",
    "matmul",
    "pack_panels",
    "parallel_outermost",
    "register_tiles",
    "schedules",
    "unroll_innermost",
    "vectorize_innermost",
]


def matmul(m: int, n: int, k: int) -> Term:
    """Return the program that multiplies an m by k matrix and a k by n matrix."""

    def dot(row: Term, col: Term) -> Term:
        return reduce(add, 0, map_(lambda p: fst(p) * snd(p), zip_(row, col)))

    return program(
        lambda a, b: map_(lambda row: map_(lambda col: dot(row, col), transpose(b)), a),
        Array(m, Array(k, f32)),
        Array(k, Array(n, f32)),
    )


baseline = dfnf >> topdown(fuse_reduce_map)
"""The loops `i j k`."""

parallel_outermost = at_outermost(applied("map", 1), parallel)
"""Make the outermost map a parallel loop."""
unroll_innermost = at_innermost(applied("reduceSeq", 0), unroll)
"""Unroll the innermost sequential reduction."""


@combinator
def vectorize_innermost(lanes: int) -> Strategy:
    """Vectorize the innermost map of scalar code."""
    return at_innermost(is_scalar_map, vectorize(lanes))


@combinator
def cut(tile: int = 32, depth: int = 4) -> Strategy:
    """The loops `io jo ii ji ko ki`: square tiles of the result, and blocks of the sum."""
    return steps(
        baseline,
        at_outermost(map_nest(2, applied("reduceSeq", 3)), tile_maps(tile, tile)),
        at_outermost(applied("reduceSeq", 2), fission_reduce),
        at_innermost(applied("reduce", 3), block_reduce(depth)),
    )


@combinator
def pack_b(tile: int = 32, lanes: int = 32) -> Strategy:
    """Copy the second matrix before the product, with the loops `jo(parallel) k ji(vector)`."""
    how = steps(copy_in_panels(tile), vectorize_innermost(lanes), parallel_outermost)
    return in_lambda(store(applied("transpose", 1), how))


@combinator
def blocking(tile: int = 32, depth: int = 4) -> Strategy:
    """The loops `io jo ko ki ii ji`."""
    return steps(cut(tile, depth), reorder([1, 2, 5, 6, 3, 4]))


@combinator
def vectorization(tile: int = 32, depth: int = 4, lanes: int = 32) -> Strategy:
    """The loops `io jo ko ki ii ji(vector)`."""
    return steps(blocking(tile, depth), vectorize_innermost(lanes))


@combinator
def loop_permutation(tile: int = 32, depth: int = 4, lanes: int = 32) -> Strategy:
    """The loops `io jo ko ii ki ji(vector)`."""
    return steps(cut(tile, depth), reorder([1, 2, 5, 3, 6, 4]), vectorize_innermost(lanes))


@combinator
def array_packing(tile: int = 32, depth: int = 4, lanes: int = 32) -> Strategy:
    """`loop_permutation`, on a copy of the second matrix."""
    return steps(pack_b(tile, lanes), loop_permutation(tile, depth, lanes))


@combinator
def cache_blocks(tile: int = 32, depth: int = 4, lanes: int = 32) -> Strategy:
    """`array_packing`, with `ki` unrolled. Each reduction already has a local accumulator."""
    return steps(array_packing(tile, depth, lanes), unroll_innermost)


@combinator
def parallel_blocks(tile: int = 32, depth: int = 4, lanes: int = 32) -> Strategy:
    """`cache_blocks`, with `io` parallel."""
    return steps(array_packing(tile, depth, lanes), parallel_outermost, unroll_innermost)


def schedules(tile: int = 32, depth: int = 4, lanes: int = 32) -> dict[str, Strategy]:
    """Return the seven schedules by name. Follow each with `lower_to_c`."""
    return {
        "baseline": baseline,
        "blocking": blocking(tile, depth),
        "vectorization": vectorization(tile, depth, lanes),
        "loop_permutation": loop_permutation(tile, depth, lanes),
        "array_packing": array_packing(tile, depth, lanes),
        "cache_blocks": cache_blocks(tile, depth, lanes),
        "parallel": parallel_blocks(tile, depth, lanes),
    }


@combinator
def pack_panels(width: int = 32) -> Strategy:
    """Store the second matrix as `[n / width][k][width]`, the order in which it is read.

    `pack_b` stores the whole transpose. This stores only the packed copy, and the rest is a view.
    """
    how = steps(vectorize_innermost(width), parallel_outermost)
    return steps(
        at_outermost(applied("transpose", 1), copy_in_panels(width)),
        in_lambda(store(map_nest(3), how)),
    )


@combinator
def register_tiles(rows: int = 8, lanes: int = 32) -> Strategy:
    """An eighth schedule, `io(parallel) jo k ii ji(vector)`: a tile is summed in registers.

    The default tile takes 16 of AVX-512's 32 registers. With AVX2's 16, take 4 by 16.
    """
    return steps(
        pack_panels(lanes),
        baseline,
        at_outermost(map_nest(2, applied("reduceSeq", 3)), tile_maps(rows, lanes)),
        reorder([1, 2, 5, 3, 4]),
        vectorize_innermost(lanes),
        parallel_outermost,
    )

"""Common sets of traits. `attrs.evolve` makes others from them."""

from attrs import evolve

from ..store.registry import Traits

PURE = Traits(effects=frozenset(), may_trap=False)
PARTIAL = evolve(PURE, may_trap=True)
"""Without effects, but undefined for some operands, as a division is."""
COMMUTATIVE = evolve(PURE, commutative=True)
CONSTANT = evolve(PURE, constant=True)
TERMINATOR = evolve(PURE, terminator=True)

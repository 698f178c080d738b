"""Common sets of traits. Derive others from them with `attrs.evolve`."""

from attrs import evolve

from ..store.registry import Traits as Traits, declare_pure as declare_pure

PURE = Traits(effects=frozenset(), may_trap=False)
"""No side effects, and defined for all operands."""
PARTIAL = evolve(PURE, may_trap=True)
"""No side effects, but undefined for some operands, like a division."""
COMMUTATIVE = evolve(PURE, commutative=True)
"""Pure, and the order of the operands does not matter."""
CONSTANT = evolve(PURE, constant=True)
"""Pure, with one result that equals the op's `value` property."""
TERMINATOR = evolve(PURE, terminator=True)
"""Pure, and the last op of its block."""

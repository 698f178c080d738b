"""The ops that end scf's regions."""

from ...ir.kit import TERMINATOR, Many, OpDef, operands


class yield_(
    OpDef, name="scf.yield", traits=TERMINATOR, syntax="attr-dict ($values^ `:` type($values))?"
):
    """Hands values to the op around it."""

    values: Many = operands(default=())

"""Checks at run time."""

from ...ir.mlir.kit import BOOL, STRING, OpDef, Property, Single, Traits, operand, prop


class assert_(
    OpDef,
    name="cf.assert",
    traits=Traits(effects=frozenset({"write"})),  # its message, so that it is never taken for dead
    syntax="$condition `,` $message attr-dict",
):
    """Stops the program with `message` unless `condition` holds."""

    condition: Single = operand(BOOL)
    message: Property[str] = prop(STRING, key="msg")

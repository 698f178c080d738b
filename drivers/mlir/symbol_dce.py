"""Erasing the symbols that nothing uses."""

from ...ir.core.failure import Failure
from ...ir.mlir.attributes import StringAttr
from ...ir.mlir.ssa.op import Op
from ...ir.mlir.ssa.references import erase_unreached
from ...ir.mlir.ssa.symbols import symbol_name
from ...strategies.rules import rule


@rule
def symbol_dce(table: Op) -> Op | Failure:
    """Erase the symbols, in this table and in those inside it, that no remaining op refers to.

    Public symbols stay. So do `nested` ones that an op outside this table could name.
    """
    if not isinstance(table, Op) or not table.traits.symbol_table:
        return Failure("it is not a symbol table")
    candidates = []
    exposed = {table} if table.parent and _visibility(table) in ("public", "nested") else set()
    for parent in (op for op in table.walk() if op.traits.symbol_table):
        for op in parent.children():
            visibility = _visibility(op)
            if visibility in ("public", "nested") and parent in exposed:
                exposed.add(op)
            elif visibility in ("private", "nested") and not op.users:
                candidates.append(op)
    return erase_unreached(table, candidates)


def _visibility(op: Op) -> str | None:
    """Its visibility, or None unless it is known to be a symbol."""
    if not op.traits.symbol or symbol_name(op.ir_node) is None:
        return None
    found = op.properties.get("sym_visibility") or op.attributes.get("sym_visibility")
    return found.value if isinstance(found, StringAttr) else "public"

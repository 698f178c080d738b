"""A side condition for rules that look through the ops that define their operands."""

from ..ir import Op
from ..ir.mlir.store.nodes import OpNode


def follows_operands(op: Op) -> bool:
    """Whether its operands come before it. If not, in a graph region, it may depend on itself."""
    version, node = op.ir_version, op.ir_node
    for slot in node.operands:
        if type(source := version.content(slot)) is not OpNode:
            source = version.content(slot := source.owner)
        if type(source) is OpNode and source.parent == node.parent and source.order >= node.order:
            # Only a refusal depends on the positions, so only then must a driver watch them.
            version.links(slot)
            version.links(op.ir_slot)
            return False
    return True

"""Short descriptions of ops and values, for messages."""

from .nodes import OpNode, Tombstone, ValueNode
from .traverse import Get


def describe_op(node: OpNode | Tombstone) -> str:
    op = node.was if isinstance(node, Tombstone) else node
    assert isinstance(op, OpNode)
    text = f"'{op.head.name}'"
    if op.name is not None and op.head.types:
        text = f"%{op.name} = {text}"
    place = op.location.place
    if place and not place.line:  # an implicit module
        return f"{text} of {place.filename}"
    return f"{text} at {place.filename}:{place.line}:{place.column}" if place else text


def describe_value(get: Get, slot: int) -> str:
    node = get(slot)
    node = node.was if isinstance(node, Tombstone) else node
    if not isinstance(node, ValueNode):
        return f"the result of {describe_op(node)}"
    owner = get(node.owner)
    if isinstance(owner.was if isinstance(owner, Tombstone) else owner, OpNode):
        return f"result {node.index} of {describe_op(owner)}"
    return f"the block argument %{node.name}" if node.name else f"block argument {node.index}"

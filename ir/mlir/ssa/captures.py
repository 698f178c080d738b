"""The values that regions use from outside."""

from .op import Op
from .structure import Region
from .value import Value


def captured_values(scope: Op | Region) -> list[Value]:
    """The values from outside that a region uses, at any depth, in the order of their first use.

    For an op, these are the values that any of its regions captures. Its operands do not count.
    """
    if not isinstance(scope, Op | Region):
        raise TypeError(f"captured_values takes an op or a region, not {scope!r}")
    regions = scope.regions if isinstance(scope, Op) else (scope,)
    ops = [op for r in regions for block in r.blocks for top in block.ops for op in top.walk()]
    inside = {*regions, *(region for op in ops for region in op.regions)}
    used = dict.fromkeys(operand for op in ops for operand in op.operands)
    return [value for value in used if not value.block or value.block.region not in inside]

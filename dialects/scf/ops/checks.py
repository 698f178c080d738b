"""Checks shared by the verifiers of scf's ops."""

from collections.abc import Iterable, Sequence

from ....ir import Block, Op, Region, Value
from ....ir.mlir.kit import Mismatch


def only_block(region: Region) -> Block:
    """The block of a single-block region. Raises `Mismatch` if the region is empty."""
    if (block := region.entry) is None:
        number = region.parent.regions.index(region)
        raise Mismatch(f"region #{number} failed to verify constraint: region with 1 blocks")
    return block


def expect_terminator(region: Region, name: str, message: str = "") -> Op:
    """The terminator of a single-block region. Raises `Mismatch` unless it is called `name`."""
    last = only_block(region).terminator
    if last is None or last.name != name:
        raise Mismatch(message or f"expects regions to end with '{name}'")
    return last


def check_flow(source: str, sent: Sequence[Value], target: str, taken: Sequence[Value]) -> None:
    """Check that the values passed along a control-flow edge match those that receive them."""
    edge = f"along control flow edge from {source} to {target}"
    if len(sent) != len(taken):
        raise Mismatch(
            f"{edge}: region branch point has {len(sent)} operands, "
            f"but region successor needs {len(taken)} inputs"
        )
    for index, (value, stand_in) in enumerate(zip(sent, taken)):
        if value.type is not stand_in.type:
            raise Mismatch(
                f"{edge}: successor operand type #{index} '{value.type}' "
                f"should match successor input type #{index} '{stand_in.type}'"
            )


def check_yields(op: Op, blocks: Iterable[Block]) -> None:
    """Check that each `scf.yield` that ends one of these blocks matches the op's results."""
    for block in blocks:
        if (last := block.terminator) and last.name == "scf.yield":
            check_flow("Operation scf.yield", last.operands, "parent", op.results)

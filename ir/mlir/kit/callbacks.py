"""Building an op's region from a Python callback."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from ...core.errors import IRError
from ..attributes import Type
from ..ssa.drafts import Argument, BlockDraft, Draft, Operand
from ..ssa.structure import Region
from ..store import registry
from .relations import as_tuple

Callback: TypeAlias = Callable[..., "Operand | Sequence[Operand] | None"]
"""Takes a block's arguments, and returns None, one item or a list of items.

Drafts without results become the block's ops, in order. Every other item is a value that the block
yields. If the list ends with a terminator, it is used unchanged as the block's ops.
"""

BodyLike: TypeAlias = Callback | Region | BlockDraft | Sequence[BlockDraft]


def build_body(
    body: BodyLike, types: Iterable[Type], terminator: Callable[[list[Operand]], Draft]
) -> Region | Sequence[BlockDraft]:
    """Convert `body` to a region or blocks. A callback is called with arguments of `types`."""
    if not callable(body):
        return (body,) if isinstance(body, BlockDraft) else body
    arguments = [Argument(type_) for type_ in types]
    items = list(as_tuple(body(*arguments)))
    if items and isinstance(items[-1], Draft) and registry.traits(items[-1].name).terminator:
        for item in items:
            if not isinstance(item, Draft):
                raise TypeError(f"only drafts may come before a terminator, not {item!r}")
        return (BlockDraft(items, arguments),)
    values = [item for item in items if not _is_statement(item)]
    while items and not _is_statement(items[-1]):
        items.pop()  # these are placed as the terminator's operands
    ops = [item for item in items if isinstance(item, Draft)]
    return (BlockDraft([*ops, terminator(values)], arguments),)


def yielded_types(body: Region | Sequence[BlockDraft], terminator: str) -> list[Type] | None:
    """The operand types of the first `terminator` that ends a block, or None if none does."""
    blocks: Sequence[Any] = body.blocks if isinstance(body, Region) else body
    for block in blocks:
        ops = block.ops
        if ops and ops[-1].name == terminator:
            return [value.type for value in ops[-1].operands]
    return None


def check_yielded_types(
    name: str, body: Region | Sequence[BlockDraft], terminator: str, types: Sequence[Type]
) -> None:
    """Raise `IRError` unless the region of the op called `name` yields these types."""
    found = yielded_types(body, terminator)
    if found is not None and found != list(types):
        wanted, given = (", ".join(map(str, each)) for each in (types, found))
        raise IRError(f"'{name}' op needs ({wanted}) from its '{terminator}', but gets ({given})")


def _is_statement(item: object) -> bool:
    return isinstance(item, Draft) and not item.head.types

"""Rules that remove blocks and block arguments."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from ....drivers.mlir.folding import simplifies
from ....ir import Block, Op, Value
from ....ir.mlir.ssa.cfg_edit import CfgEdit
from ..ops import Edge, br, branch_class, cond_br, edges_of, switch
from .dataflow import DeadSlices, Targets


def _branches_to(block: Block) -> Iterator[Op]:
    version = block.ir_version
    return (Op(version, slot) for slot in version.uses(block.ir_slot).users)


def only_branch_to(block: Block) -> Op | None:
    """The branch that jumps to a block, if there is exactly one."""
    branches = _branches_to(block)
    first = next(branches, None)
    return None if next(branches, None) else first


@simplifies(br)
def merge_blocks(op: Op) -> Op | None:
    """br a => the ops of a, if this is the only branch to a"""
    target = op.target
    if target == op.block or not only_branch_to(target):
        return None
    if any(value.block == target for value in op.operands):
        return None  # possible only in an unreachable cycle
    edit = CfgEdit(op)
    edit.absorb(target, op.operands)
    return edit.finish()


@simplifies(br, cond_br, switch)
def skip_empty_blocks(op: Op) -> Op | None:
    """A branch to a block that holds only `br b` => a branch to b"""
    edges = edges_of(op)
    shortened = [_destination(edge) for edge in edges]
    if shortened == edges:
        return None
    edit = CfgEdit(op)
    _reroute(edit, op, shortened)
    return edit.finish()


def _destination(start: Edge) -> Edge:
    """Follow an edge through empty blocks. An edge into a cycle of them is left unchanged."""
    edge, seen = start, set()
    while (jump := edge.target.first) and jump.name == "cf.br" and not jump.attributes:
        if edge.target in seen:
            return start
        seen.add(edge.target)
        given = dict(zip(edge.target.arguments, edge.arguments))
        if any(user != jump for argument in given for user in argument.users):
            break
        edge = Edge(jump.target, tuple(given.get(value, value) for value in jump.operands))
    return edge


@simplifies(br, cond_br, switch)
def uniform_arguments(op: Op) -> Op | None:
    """A block argument => x, if every incoming edge passes either x or the argument itself"""
    if not (blocks := list(_owned_successors(op))):
        return None
    passed: dict[Block, list[tuple[Value, ...]]] = {block: [] for block in blocks}
    for branch in dict.fromkeys(branch for block in blocks for branch in _branches_to(block)):
        for target, arguments in edges_of(branch):
            passed.get(target, []).append(arguments)
    uniform: dict[Value, Value] = {}
    for block, rows in passed.items():
        for argument, values in zip(block.arguments, zip(*rows)):
            others = set(values) - {argument}
            # In unreachable code, the arguments of two blocks may be each other's only value.
            if len(others) == 1 and (value := others.pop()).block != block and value not in uniform:
                uniform[argument] = value
    return _drop_arguments(op, uniform) if uniform else None


@simplifies(br, cond_br, switch)
def dead_arguments(op: Op) -> Op | None:
    """Remove a block argument that is unused, or only feeds other dead arguments."""
    if not (seeds := [each for block in _owned_successors(op) for each in block.arguments]):
        return None
    slices, has_known_edges = DeadSlices(_forwarded_to), cache(_has_known_edges)
    dead: dict[Value, None] = {}
    ops: dict[Op, None] = {}
    for seed in seeds:
        if seed not in dead and (found := slices.of(seed)):
            arguments = [value for value in found[0] if value.op is None]
            if all(value.block and has_known_edges(value.block) for value in arguments):
                dead |= dict.fromkeys(arguments)
                ops |= dict.fromkeys(found[1])
    return _drop_arguments(op, dead, ops) if dead else None


def _owned_successors(op: Op) -> Iterator[Block]:
    """The successors that have this branch first among their users, so each is checked once."""
    for block in dict.fromkeys(op.successors):
        if block.arguments and next(_branches_to(block)) == op and _has_known_edges(block):
            yield block


def _has_known_edges(block: Block) -> bool:
    return all(map(branch_class, _branches_to(block)))


def _forwarded_to(user: Op) -> Targets:
    arguments = [[argument] for edge in edges_of(user) for argument in edge.target.arguments]
    others = len(user.operands) - len(arguments) if arguments else 0
    return [*[None] * others, *arguments]  # successor operands come last


def _drop_arguments(op: Op, dropped: Mapping[Value, Value | None], users: Iterable[Op] = ()) -> Op:
    """Erase block arguments and `users`. `dropped` maps each argument to its replacement."""
    edit = CfgEdit(op)
    blocks = dict.fromkeys(value.block for value in dropped if value.block)
    for branch in dict.fromkeys(branch for block in blocks for branch in _branches_to(block)):
        edges = [
            Edge(target, tuple(v for v, a in zip(passed, target.arguments) if a not in dropped))
            for target, passed in edges_of(branch)
        ]
        _reroute(edit, branch, edges)
    for argument, value in dropped.items():
        if value is not None:
            edit.substitute(argument, value)
    for user in users:
        edit.set_operands(user, ())
    for user in users:
        edit.erase(user)
    for block in blocks:
        edit.drop_arguments(block, [each.index for each in block.arguments if each in dropped])
    return edit.finish()


def _reroute(edit: CfgEdit, op: Op, edges: list[Edge]) -> None:
    kind = branch_class(op)
    assert kind is not None
    edit.reshape(op, kind.rerouted(op, edges))

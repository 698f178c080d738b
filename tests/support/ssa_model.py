"""A naive, mutable model of SSA: nested lists, searched whole to answer any question.

Everything has a number of its own, which copies of the model keep. A value is just its number.
"""

import pickle
from dataclasses import dataclass, field
from itertools import count

number = count().__next__

GRAPHS = {"builtin.module", "test.op"}
ISOLATED = {"builtin.module", "func.func"}


class Refused(Exception):
    """The edit must raise `IRError`."""


def require(condition):
    if not condition:
        raise Refused


@dataclass(eq=False)
class Op:
    name: str
    operands: list
    results: list
    regions: list = field(default_factory=list)
    successors: list = field(default_factory=list)
    attributes: dict = field(default_factory=dict)
    id: int = field(default_factory=number)

    @property
    def blocks(self):
        return [block for region in self.regions for block in region.blocks]

    def walk(self):
        return [self] + [op for block in self.blocks for child in block.ops for op in child.walk()]


@dataclass(eq=False)
class Block:
    arguments: list
    ops: list
    id: int = field(default_factory=number)


@dataclass(eq=False)
class Region:
    blocks: list
    id: int = field(default_factory=number)

    def reachable(self):
        found = {block.id for block in self.blocks[:1]}
        for _ in self.blocks:
            found |= {
                s for b in self.blocks if b.id in found for o in b.ops[-1:] for s in o.successors
            }
        return found


class Model:
    def __init__(self):
        self.root = None
        self.types = {}

    def copy(self):
        return pickle.loads(pickle.dumps(self))

    def value(self, type):
        self.types[value := number()] = type
        return value

    def ops(self):
        return self.root.walk()

    def regions(self):
        return [region for op in self.ops() for region in op.regions]

    def blocks(self):
        return [block for op in self.ops() for block in op.blocks]

    def values(self):
        results = [value for op in self.ops() for value in op.results]
        return results + [value for block in self.blocks() for value in block.arguments]

    def users(self, value):
        return [op for op in self.ops() if value in op.operands]

    def block_of(self, op):
        return next((block for block in self.blocks() if op in block.ops), None)

    def region_of(self, block):
        return next(region for region in self.regions() if block in region.blocks)

    def unordered(self):
        """For each block, with its region: may it use a value before defining it?"""
        return {
            (region.id, block.id): block.id not in region.reachable()
            or (op.name in GRAPHS and len(region.blocks) == 1)
            for op in self.ops()
            for region in op.regions
            for block in region.blocks
        }

    def scopes(self, unordered=None):
        """The values that each op may use. Those of its region's other blocks all count."""
        unordered, found = unordered or self.unordered(), {}

        def visit(op, scope):
            found[op] = scope
            for region in op.regions:
                everything = {v for b in region.blocks for v in b.arguments}
                everything |= {v for b in region.blocks for o in b.ops for v in o.results}
                everything |= set() if op.name in ISOLATED else scope
                for block in region.blocks:
                    for index, child in enumerate(block.ops):
                        later = [] if unordered[region.id, block.id] else block.ops[index:]
                        visit(child, everything - {v for o in later for v in o.results})

        visit(self.root, set())
        return found

    def is_valid(self, unordered=None):
        return (
            not self.root.successors
            and all(set(op.operands) <= scope for op, scope in self.scopes(unordered).items())
            and all(
                set(op.successors) <= {target.id for target in region.blocks[1:]}
                for region in self.regions()
                for block in region.blocks
                for op in block.ops
            )
        )

    def put(self, ops, anchor, after=False):
        require(block := self.block_of(anchor))
        index = block.ops.index(anchor) + after
        block.ops[index:index] = ops

    def remove(self, op):
        require(block := self.block_of(op))
        block.ops.remove(op)

    def redirect(self, old, new, users, retype=False):
        require(retype or not users or self.types[old] == self.types.get(new))
        for user in users:
            user.operands = [new if value == old else value for value in user.operands]

    def hand_over(self, op, values, retype=False):
        require(len(values) == len(op.results) and not set(values) & set(op.results))
        for old, new in zip(op.results, values):
            self.redirect(old, new, self.users(old), retype)

    def clone(self, op, substitution):
        """A copy of an op, whose operands are substituted even if they are its own results."""
        copy = pickle.loads(pickle.dumps(op))
        copy.operands = [substitution.get(value, value) for value in op.operands]
        ops, renamed = copy.walk(), dict(substitution)
        blocks = [block for inner in ops for block in inner.blocks]
        for values in [inner.results for inner in ops] + [block.arguments for block in blocks]:
            old = list(values)
            values[:] = [self.value(self.types[value]) for value in old]
            if values is not copy.results:
                renamed.update(zip(old, values))
        for part in ops + blocks + [region for inner in ops for region in inner.regions]:
            renamed[part.id] = part.id = number()
        for inner in ops[1:]:
            inner.operands = [renamed.get(value, value) for value in inner.operands]
            inner.successors = [renamed[block] for block in inner.successors]
        return copy

"""Random edits, valid or not, each made both to the naive model and to a real version."""

from stratagem.ir import Argument, BlockDraft, Draft

import ssa_model as naive
from ssa_model import Refused

TYPES = ["i32"] * 7 + ["f32"]
HOLDERS = ["test.op", "test.op", "scf.if", "scf.if", "func.func", "builtin.module"]


class NoChoice(Exception):
    """The version has nothing to which the edit could be made."""


class Edit:
    """Makes one edit to a model. Each edit gives a function that makes it to the real version."""

    def __init__(self, random, model, at, others):
        self.random, self.model, self.others = random, model, others
        self.at = dict(at)
        self.old = set(at)
        self.refused = False
        """It must raise, even if the model that it leaves is valid."""
        self.doubtful = False
        """It may raise, for a bad use in an op that it goes on to erase."""

    def expect(self, action, *arguments):
        try:
            action(*arguments)
        except Refused:
            self.refused = True

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, items):
        if not items:
            raise NoChoice
        return self.random.choice(list(items))

    def op(self):
        return self.pick(self.model.ops()[self.chance(0.95) :])

    def scope(self, op):
        return sorted(self.model.scopes()[op])

    def value(self, scope):
        """The number of a value: mostly one in scope, but also any of any version."""
        if scope and self.chance(0.93):
            return self.pick(scope)
        model, at = self.pick(self.others)
        value = self.pick(model.values())
        self.at[value] = at[value]
        self.refused |= value not in self.model.values()
        return value

    def values(self, count, scope, placed):
        """Numbers of values and of drafts' results. The drafts' ops are added to `placed`."""
        found = []
        for _ in range(count):
            if scope and self.chance(0.8):
                found.append(self.value(scope))
            else:
                found.append(self.draft(scope[:4], placed, results=1, depth=2).results[0])
        return found

    def reals(self, numbers):
        return [self.at[number] for number in numbers]

    def draft(self, scope, placed, results=None, depth=0, targets=0):
        random, model = self.random, self.model
        operands = self.values(random.randrange(3) if scope else 0, scope, placed)
        results = random.choice([0, 1, 1, 2]) if results is None else results
        op = naive.Op("test.op", operands, [model.value(self.pick(TYPES)) for _ in range(results)])
        regions = []
        if depth < 2 and self.chance(0.35):
            op.name = self.pick(HOLDERS)
            inner = [] if op.name in naive.ISOLATED and self.chance(0.9) else scope
            for _ in range(random.choice([1, 1, 2])):
                blocks, drafts = self.blocks(random.choice([0, 1, 1, 1, 3]), inner, depth + 1)
                op.regions.append(naive.Region(blocks))
                regions.append(drafts)
        chosen = random.sample(targets, random.randrange(len(targets) + 1)) if targets else []
        op.successors = [block.id for _, block in chosen]
        return self.drafted(op, placed, regions=regions, successors=[index for index, _ in chosen])

    def drafted(self, op, placed, **parts):
        types = [self.model.types[value] for value in op.results]
        self.at[op.id] = draft = Draft(op.name, self.reals(op.operands), types, **parts)
        self.at.update(zip(op.results, draft.results))
        placed.append(op)
        return op

    def drafts(self, count, scope, placed, depth=0, targets=()):
        ops = []
        for left in reversed(range(count)):
            ops.append(self.draft(scope, placed, depth=depth, targets=() if left else targets))
            scope = scope + ops[-1].results
        return self.reals(op.id for op in ops)

    def blocks(self, count, scope, depth, first=0):
        blocks, drafts = [naive.Block([], []) for _ in range(count)], []
        targets = [(index, block) for index, block in enumerate(blocks, first) if index]
        for block in blocks:
            block.arguments = [self.model.value("i32") for _ in range(self.random.randrange(3))]
            self.at.update((value, Argument("i32")) for value in block.arguments)
            size = self.random.randrange(4)
            ops = self.drafts(size, scope + block.arguments, block.ops, depth, targets)
            drafts.append(BlockDraft(ops, self.reals(block.arguments)))
        return blocks, drafts

    def replaced(self, op, placed, values, retype=False):
        model = self.model
        self.refused |= any(set(op.results) & set(o.operands) for o in self.new_ops(placed))
        if op is model.root:
            self.refused |= len(placed) != 1 or len(values) != len(op.results)
            self.refused |= bool(set(values) & set(op.results))
            model.root = placed[0] if placed else op
            return
        self.expect(model.put, placed, op)
        self.expect(model.hand_over, op, values, retype)
        self.doubtful = not model.is_valid()  # if only in the op that is about to go
        self.expect(model.remove, op)

    def new_ops(self, placed):
        return [op for outer in placed for op in outer.walk() if op.id not in self.old]

    # The edits

    def replace_by_values(self):
        op, placed, retype = self.op(), [], self.chance(0.3)
        scope = self.scope(op if self.chance(0.8) else self.op())
        values = self.values(len(op.results) + self.chance(0.1), scope, placed)
        self.replaced(op, placed, values, retype)
        return lambda: self.at[op.id].replace(*self.reals(values), retype=retype)

    def replace_by_draft(self):
        op, placed = self.op(), []
        before = self.drafts(self.chance(0.3), self.scope(op), placed)
        new = self.draft(self.scope(op), placed, len(op.results) + self.chance(0.1))
        self.replaced(op, placed, new.results)
        return lambda: self.at[op.id].replace(self.at[new.id], before=before)

    def replace_keeping_regions(self, op=None):
        op, placed = op or self.pick([op for op in self.model.ops() if op.regions]), []
        results = [self.model.value(self.model.types[value]) for value in op.results]
        new = naive.Op(self.pick(HOLDERS), [], results)
        for region in op.regions:
            new.regions.append(naive.Region(region.blocks))
            region.blocks = []
        self.drafted(new, placed, regions=self.at[op.id].regions)
        self.replaced(op, placed, results)
        return lambda: self.at[op.id].replace(self.at[new.id])

    def replace_root(self):
        return self.replace_keeping_regions(self.model.root)

    def replace_uses(self):
        model, placed = self.model, []
        old = self.pick([value for value in model.values() if model.users(value)])
        users = [user for user in model.users(old) if self.chance(0.8)]
        if not users:
            return lambda: self.at[old].replace_uses(self.at[old], where=lambda _: False)
        receiver = self.at[old]  # before it can be picked from another version
        [new] = self.values(1, self.scope(users[0]), placed)
        for block in model.blocks():
            if old in block.arguments:
                block.ops[:0] = placed
        for op in model.ops():
            if old in op.results:
                model.put(placed, op, after=True)
        self.expect(model.redirect, old, new, users)
        chosen = self.reals(user.id for user in users)
        return lambda: receiver.replace_uses(self.at[new], where=chosen.__contains__)

    def erase(self):
        self.expect(self.model.remove, op := self.op())
        return self.at[op.id].erase

    def insert(self):
        op, placed, after = self.op(), [], self.chance(0.5)
        drafts = self.drafts(self.pick([1, 2]), self.scope(op), placed)
        self.expect(self.model.put, placed, op, after)
        return lambda: self.at[op.id].insert(*drafts, after=after)

    def insert_at_vacancy(self):
        op, placed, after = self.op(), [], self.chance(0.5)
        drafts = self.drafts(1, self.scope(op), placed)
        gone = op.walk()
        self.refused |= any(u not in gone for v in op.results for u in self.model.users(v))
        self.expect(self.model.put, placed, op)
        self.expect(self.model.remove, op)
        return lambda: self.at[op.id].erase().insert(*drafts, after=after)

    def move(self):
        op, anchor, after = self.op(), self.op(), self.chance(0.5)
        if self.chance(0.4) and (block := self.model.block_of(op)):
            anchor = self.pick(block.ops)
        if anchor is not op and anchor in op.walk():
            self.refused = True
        elif anchor is not op:
            self.expect(self.model.remove, op)
            self.expect(self.model.put, [op], anchor, after)
        return lambda: self.at[op.id].move(**{"after" if after else "before": self.at[anchor.id]})

    def set_operands(self):
        op, placed = self.op(), []
        scope = self.scope(op if self.chance(0.7) else self.op())
        op.operands = self.values(self.random.randrange(4), scope, placed)
        if placed:
            self.expect(self.model.put, placed, op)
        return lambda: self.at[op.id].set_operands(*self.reals(op.operands))

    def set_successors(self):
        block = self.pick([b for r in self.model.regions() for b in r.blocks if r.blocks[1:]])
        op, near = self.pick(block.ops[-1:]), self.model.region_of(block).blocks
        targets = near if self.chance(0.8) else self.model.blocks()
        op.successors = [self.pick(targets).id for _ in range(self.random.randrange(3))]
        return lambda: self.at[op.id].set_successors(*self.reals(op.successors))

    def set_attributes(self):
        op, key, value = self.op(), self.pick("ab"), self.pick([None, 1, 2])
        op.attributes = {k: v for k, v in {**op.attributes, key: value}.items() if v}
        return lambda: self.at[op.id].set_attributes({key: value})

    def set_type(self):
        value, type = self.pick(self.model.values()), self.pick(TYPES)
        self.model.types[value] = type
        return lambda: self.at[value].set_type(type)

    def clone(self):
        op, anchor = self.op(), self.op()
        anchor = op if self.chance(0.5) else anchor
        outside = sorted({v for o in op.walk() for v in o.operands} & set(self.scope(op)))
        swaps = {v: self.value(self.scope(anchor)) for v in outside if self.chance(0.5)}
        self.expect(self.model.put, [self.model.clone(op, swaps)], anchor)
        substitution = dict(zip(self.reals(swaps), self.reals(swaps.values())))
        return lambda: self.at[anchor.id].insert(self.at[op.id].clone(substitution))

    def arguments(self, op, block, placed):
        count = len(block.arguments)
        values = self.values(count + self.chance(0.05), self.scope(op), placed)
        self.refused |= len(values) != count
        for old, new in zip(block.arguments, values):
            types = self.model.types
            self.refused |= bool(self.model.users(old)) and types[old] != types.get(new)
        return values

    def fitting(self, pairs):
        fit = [
            (o, b) for o, b in pairs if len(o.results) == sum(len(t.operands) for t in b.ops[-1:])
        ]
        return self.pick(fit if self.chance(0.9) else pairs)

    def inline_own_block(self):
        model, placed = self.model, []
        op, block = self.fitting([(op, block) for op in model.ops() for block in op.blocks])
        values = self.arguments(op, block, placed)
        self.refused |= len(model.region_of(block).blocks) > 1
        self.refused |= any(set(op.results) & set(new.operands) for new in placed)
        self.refused |= not set(values) <= {
            *self.scope(op),
            *(v for o in placed for v in o.results),
        }
        for old, new in zip(block.arguments, values):
            self.expect(model.redirect, old, new, model.users(old))
        self.expect(model.put, placed + block.ops[:-1], op)
        del block.ops[:-1]
        self.expect(model.hand_over, op, [v for last in block.ops for v in last.operands])
        self.doubtful = not model.is_valid() and any(u in op.walk() for u in block.ops)
        self.expect(model.remove, op)
        return lambda: self.at[op.id].inline(self.at[block.id], self.reals(values))

    def inline_other_block(self):
        model, placed = self.model, []
        pairs = [(op, b) for b in model.blocks() for op in model.ops()[1:] if b not in op.blocks]
        op, block = self.fitting(pairs)
        values = self.arguments(op, block, placed)
        known = dict(zip(block.arguments, values))
        for original in block.ops[:-1]:
            placed.append(model.clone(original, known))
            known.update(zip(original.results, placed[-1].results))
        yielded = [known.get(v, v) for last in block.ops[-1:] for v in last.operands]
        self.replaced(op, placed, yielded)
        return lambda: self.at[op.id].inline(self.at[block.id], self.reals(values))

    def insert_in_block(self):
        block, placed, at_end = self.pick(self.model.blocks()), [], self.chance(0.5)
        drafts = self.drafts(self.pick([1, 2]), block.arguments, placed)
        block.ops = block.ops + placed if at_end else placed + block.ops
        return lambda: self.at[block.id].insert(*drafts, at_end=at_end)

    def add_argument(self):
        block = self.pick(self.model.blocks())
        block.arguments.append(self.model.value("i32"))
        return lambda: self.at[block.id].add_argument("i32")

    def erase_argument(self):
        block = self.pick([block for block in self.model.blocks() if block.arguments])
        index = self.random.randrange(len(block.arguments))
        del block.arguments[index]
        return lambda: self.at[block.id].erase_argument(index)

    def split_block(self):
        block = self.pick(self.model.blocks())
        op = self.pick(block.ops) if self.chance(0.9) else self.op()
        if op in block.ops:
            blocks, index = self.model.region_of(block).blocks, block.ops.index(op)
            blocks.insert(blocks.index(block) + 1, naive.Block([], block.ops[index:]))
            del block.ops[index:]
        else:
            self.refused = True
        return lambda: self.at[block.id].split(self.at[op.id])

    def erase_block(self):
        blocks = self.model.region_of(block := self.pick(self.model.blocks())).blocks
        self.refused |= block is blocks[0] and len(blocks) > 1
        blocks.remove(block)
        return self.at[block.id].erase

    def append_blocks(self):
        region = self.pick(self.model.regions())
        scope = [value for block in region.blocks for value in block.arguments]
        blocks, drafts = self.blocks(self.pick([1, 2]), scope, 1, len(region.blocks))
        region.blocks += blocks
        return lambda: self.at[region.id].append(*drafts)


EDITS = list(vars(Edit))[list(vars(Edit)).index("replace_by_values") :]
EDITS = [name for name in EDITS if name[0] != "_" and name not in ("arguments", "fitting")]

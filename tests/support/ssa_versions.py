"""A state machine that edits old versions at random and checks each against `ssa_model`."""

from collections import Counter
from itertools import pairwise
from random import Random

from hypothesis import note, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from stratagem.ir import BlockDraft, Draft, IRError, build

import ssa_model as naive
from random_edits import EDITS, Edit, NoChoice

SEEDS = st.integers()


def agree(model, root):
    """Assert that a version is the model, and give the handle of each number."""
    at = {}
    for op, real in zip(model.ops(), root.walk(), strict=True):
        at[op.id] = real
        at.update(zip(op.results, real.results, strict=True))
        for region, real_region in zip(op.regions, real.regions, strict=True):
            at[region.id] = real_region
            assert real_region.parent == real
            for block, real_block in zip(region.blocks, real_region.blocks, strict=True):
                at[block.id] = real_block
                at.update(zip(block.arguments, real_block.arguments, strict=True))
                assert real_block.region == real_region
    uses = {value: Counter() for value in model.values()}
    predecessors = {block.id: set() for block in model.blocks()}
    for op in model.ops():
        real = at[op.id]
        assert (real.name, real.root) == (op.name, root)
        assert {key: value.value for key, value in real.attributes.items()} == op.attributes
        assert list(real.operands) == [at[value] for value in op.operands]
        assert list(real.successors) == [at[block] for block in op.successors]
        assert [(v.op, v.index) for v in real.results] == [
            (real, i) for i in range(len(op.results))
        ]
        for index, value in enumerate(op.operands):
            uses[value][real, index] += 1
        for target in op.successors:
            predecessors[target].add(real.block)
    for value, expected in uses.items():
        assert Counter(at[value].uses) == expected
        assert len(at[value].users) == len({user for user, _ in expected})
        assert str(at[value].type) == model.types[value]
    for block in model.blocks():
        real, ops = at[block.id], [at[op.id] for op in block.ops]
        assert list(real.ops) == ops and all(op.block == real for op in ops)
        assert [op.previous for op in ops] + [real.terminator] == [None, *ops]
        assert [real.first] + [op.next for op in ops] == [*ops, None]
        assert all(a.is_before(b) and not b.is_before(a) for a, b in pairwise(ops))
        assert set(real.predecessors) == predecessors[block.id]
        assert all(
            (v.op, v.block, v.index) == (None, real, i) for i, v in enumerate(real.arguments)
        )
    return at


class Versions(RuleBasedStateMachine):
    def __init__(self, outcomes, salt=0):
        super().__init__()
        self.outcomes = outcomes
        self.versions = []
        self.mixer = Random(salt)

    def random(self, seed):
        """Hypothesis favours a few seeds, so each is mixed with all that came before."""
        self.mixer.seed(seed + self.mixer.getrandbits(64))
        return self.mixer

    @initialize(seed=SEEDS)
    def start(self, seed):
        random = self.random(seed)
        while not self.versions:
            edit = Edit(random, model := naive.Model(), {}, [])
            body = naive.Block([], [])
            try:
                drafts = edit.drafts(6, [], body.ops)
            except NoChoice:
                continue
            model.root = naive.Op("builtin.module", [], [], [naive.Region([body])])
            if model.is_valid():
                root = build(Draft("builtin.module", regions=[BlockDraft(drafts)]))
                self.versions.append((model, agree(model, root)))

    @rule(seed=SEEDS)
    def edit(self, seed):
        random = self.random(seed)
        name = random.choice(EDITS)
        old, at = random.choice(self.versions[-3:] if random.random() < 0.5 else self.versions)
        note(name)
        edit = Edit(random, model := old.copy(), at, self.versions)
        try:
            make = getattr(edit, name)()
        except NoChoice:
            return
        # Where the edit itself changes whether order matters in a block, it may go by either.
        before, after = old.unordered(), model.unordered()
        may_pass = model.is_valid({k: v or before.get(k, v) for k, v in after.items()})
        must_pass = model.is_valid({k: v and before.get(k, v) for k, v in after.items()})
        try:
            result = make()
        except IRError:
            assert edit.refused or edit.doubtful or not must_pass, name
            self.outcomes[name, "refused"] += 1
            return
        assert may_pass and not edit.refused, name
        self.outcomes[name, "made"] += 1
        now = agree(model, result.root)
        for number in at.keys() & now.keys():
            assert at[number].track(result) == now[number]
        if model.is_valid():
            self.versions.append((model, now))

    def teardown(self):
        for model, at in self.versions:
            assert agree(model, at[model.root.id]) == at

"""`search` and `convert` on an IR that is neither a tree nor MLIR."""

import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest
from stratagem.drivers import convert, each_place, search
from stratagem.drivers.searching.transport import PortableHandle
from stratagem.ir import Handle
from stratagem.strategies import at, child, label, repeat, rule


class Row(Handle):
    """A tuple of numbers. The place is the whole row, or one index."""

    def __init__(self, numbers, index=None, version=None):
        super().__init__(version)
        self.numbers, self.index = numbers, index

    root = property(lambda self: self.numbers)
    ir_position = property(lambda self: self.index)

    @property
    def parent(self):
        return None if self.index is None else Row(self.numbers, None, self.ir_version)

    @property
    def ir_subject(self):
        return self.numbers if self.index is None else self.numbers[self.index]

    def children(self):
        indices = range(len(self.numbers) if self.index is None else 0)
        return (Row(self.numbers, index, self.ir_version) for index in indices)

    def ir_replace(self, new):
        numbers = (*self.numbers[: self.index], new, *self.numbers[self.index + 1 :])
        return self.ir_record(Row(numbers, self.index))

    def ir_revisit(self, later):
        return Row(later.numbers, self.index, later.ir_version)

    def ir_describe(self):
        return f"index {self.index}"


@rule(int)
def halve(n):
    return None if n % 2 else n // 2


@rule(int)
def count_down(n):
    return n - 1 if n else None


def test_search_finds_the_best_and_drops_duplicates():
    found = search(Row((8, 3, 6)), [each_place(halve)] * 2, sum)
    assert [each.cost for each in found.ranking] == [10, 11]
    assert [each.status for each in found.candidates].count("duplicate") == 1
    assert found.program == found.strategy(Row((8, 3, 6))).root == (4, 3, 3)


def test_labels_tell_results_apart_and_reach_other_processes():
    stages = [[child(n, label("it")) for n in range(2)], at("it", halve)]
    with ProcessPoolExecutor(1) as pool:
        found = search(Row((2, 8)), stages, sum, executor=pool)
    assert [each.cost for each in found.ranking] == [6, 9]


def test_a_long_history_is_not_sent_along():
    done = child(0, label("it") >> repeat(count_down))(Row((3000, 1)))
    received = pickle.loads(pickle.dumps(PortableHandle(done))).handle
    assert (received.root, received.labelled("it").index) == ((0, 1), 0)


def test_convert_refuses_it():
    with pytest.raises(TypeError, match="convert works on MLIR and on trees, not on a Row"):
        convert(halve, illegal=int)(Row((2,)))

"""`search` and `convert` on an IR that is neither a tree nor MLIR."""

import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest
from stratagem.drivers import convert, each_place, search
from stratagem.drivers.searching.transport import PortableHandle
from stratagem.strategies import at, child, label, repeat

from row_ir import Row, count_down, halve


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

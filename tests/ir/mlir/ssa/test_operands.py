"""A long list of operands behaves as a tuple, whenever its substitutions are carried out."""

import pickle

from hypothesis import given, strategies as st
from stratagem.ir.mlir.store.operands import WIDE, substitute

SLOTS = st.integers(1, 6)


@given(
    st.lists(SLOTS, min_size=WIDE + 1, max_size=WIDE + 3),
    st.lists(st.tuples(st.integers(0, WIDE), SLOTS, st.booleans()), max_size=2 * WIDE),
)
def test_every_version_equals_the_tuple(start, edits):
    versions = [(tuple(start), tuple(start))]
    for position, new, is_read in edits:
        before, model = versions[-1]
        old = model[position]
        after, expected = substitute(before, old, new), tuple(new if x == old else x for x in model)
        assert (after == before) == (before == after) == (old == new)
        assert len(after) == len(model)
        assert not is_read or after[position] == new
        versions.append((after, expected))
    for found, expected in reversed(versions):
        assert found == expected == pickle.loads(pickle.dumps(found))
        assert hash(found) == hash(expected)
        assert found + expected == expected + found == 2 * expected

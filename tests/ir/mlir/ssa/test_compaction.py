"""Compacting a long history saves memory, and changes nothing that can be seen."""

import pickle
import tracemalloc

import pytest
from stratagem.drivers import canonicalize, cse
from stratagem.ir import Draft, parse, to_text
from stratagem.ir.mlir.store import editor
from stratagem.listeners import Trace
from stratagem.strategies import fail, rule

import random_control
import workloads


def compact_often(monkeypatch):
    monkeypatch.setattr(editor, "_LONG_HISTORY", 0)
    monkeypatch.setattr(editor, "_COMPACTION_INTERVAL", 3)


def observations(text):
    module, trace = parse(text), Trace()
    whole = rule(name="whole")(lambda op: (canonicalize >> cse)(op))
    result = (whole | fail)(module, listeners=[trace])
    seen = [to_text(result, locations=True), str(trace), *map(str, trace.events)]
    seen += [tuple(step.where) for step in result.ir_version.step.back_to(module.ir_version.step)]
    for op in [*module.walk(), *(rewrite.after for rewrite in trace.rewrites)]:
        place = op.ir_revisit(result)
        seen += repr(op.track(result)), repr(place), repr(place.next), repr(place.parent)
        if not op.is_vacant:
            seen += (repr(value.track(result)) for value in op.results)
        if place.is_vacant and place.block:
            seen.append(place.insert(Draft("x.new")).location)
    return [*seen, to_text(pickle.loads(pickle.dumps(result)))]


@pytest.mark.parametrize("text", [workloads.arith(120), random_control.function(1)], ids=len)
def test_compaction_changes_nothing(text, monkeypatch):
    whole = observations(text)
    compact_often(monkeypatch)
    assert observations(text) == whole


def test_a_folded_chain_holds_little(monkeypatch):
    def held():
        module = parse(workloads.chain(500))
        canonicalize(module)  # fills the caches of constants
        tracemalloc.start()
        result = canonicalize(module)
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        assert "501" in to_text(result)
        return size

    whole = held()
    compact_often(monkeypatch)
    assert held() < 0.75 * whole

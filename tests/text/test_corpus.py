"""Real files come back as the same program, by mlir-opt's judgement."""

import pytest
from stratagem.ir.text import parse, to_text

from oracle import corpus, corpus_file, judged


@pytest.mark.parametrize("path", corpus("generic"))
def test_round_trip(path):
    text = corpus_file(path).read_bytes()
    locations = b"loc(" in text
    module = parse(text, "<stdin>")  # mlir-opt's name for it, for ops without a location
    expected = judged(text, locations)
    for printed in {to_text(module, generic=g, locations=locations) for g in (True, False)}:
        assert judged(printed.encode(errors="surrogateescape"), locations) == expected

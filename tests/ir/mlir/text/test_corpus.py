"""Real files come back as the same program, by mlir-opt's judgement."""

import pytest
from stratagem.ir.mlir.text import parse, to_text

from oracle import corpus, corpus_file, judged, judged_together, mlir_opt, up_to_stablehlo


@pytest.mark.parametrize("path", corpus("generic"))
def test_round_trip(path):
    text = corpus_file(path).read_bytes().decode(errors="surrogateescape")
    locations = "loc(" in text
    module = parse(text, "<stdin>")  # mlir-opt's name for it, for ops without a location
    printed = [to_text(module, generic=generic, locations=locations) for generic in (True, False)]
    if locations:  # splitting would change that name
        expected = judged(path.read_bytes(), locations).strip()
        found = judged_together(printed, locations)
    else:
        expected, *found = judged_together([text, *printed], locations)
    expected, *found = map(up_to_stablehlo, [expected, *found])
    assert found[0] == expected
    # Custom syntax omits a property that has its default value, in mlir-opt too.
    assert found[1] == expected or found[1] == judged(mlir_opt(text), locations).strip()

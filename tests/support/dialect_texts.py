"""Checks of a dialect's syntax and builders against mlir-opt."""

import re

from stratagem.dialects import builtin, func
from stratagem.ir import build, parse, to_text, verify

from oracle import judged


def check_round_trip(text):
    """`text` and mlir-opt's generic print of it both come back the same, in custom syntax."""
    expected = judged(text)
    for module in map(parse, (text, expected)):
        verify(module)
        printed = to_text(module)
        assert re.findall(r'"\w+\.[\w.]+"\(', printed) == []
        assert judged(printed) == judged(to_text(module, generic=True)) == expected


def built(types, body):
    """The text of a function with this body, which mlir-opt must accept."""
    verify(module := build(builtin.module([func.func("f", types, body=body)])))
    text = to_text(module)
    assert judged(text)
    return text

"""The examples of docs/dialects.md do what the page says."""

import re

from stratagem.dialects import builtin
from stratagem.ir.mlir.ssa.op import build
from stratagem.ir.mlir.text import to_text

import oracle
from paths import ROOT

PAGE = ROOT / "docs" / "dialects.md"


def test_the_examples():
    scope = {}
    for snippet in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
        exec(snippet, scope)

    module = build(builtin.module([scope["draft"]]))
    assert "overflow<nsw>" in oracle.mlir_opt(to_text(module))
    loop, product = filter(None, map(scope["describe"], module.walk()))
    assert loop.startswith("counts up to")
    assert product == "any op of this family"

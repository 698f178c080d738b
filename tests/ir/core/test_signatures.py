import inspect

import pytest
from stratagem.ir.core.signatures import signature


@pytest.mark.parametrize(
    "parameters", ["", "op", "op=1", "op, /", "*, op", "op, n", "op, *n", "op, **n", "op, *, n=1"]
)
def test_a_signature_is_that_of_inspect(parameters):
    function = eval(f"lambda {parameters}: (local := 0)")
    assert signature(function) == inspect.signature(function)

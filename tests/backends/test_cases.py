"""The programs that each expose a kind of miscompilation give their known results."""

import pytest
from stratagem.backends import compile_module
from stratagem.ir import parse_file

from oracle import CASES, expected


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_case_returns_what_it_expects(case):
    assert compile_module(parse_file(case)).main() == expected(case)

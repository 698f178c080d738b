"""The programs that expose miscompilations keep their results under each loop rule."""

import re

import pytest
from stratagem.dialects import scf
from stratagem.drivers import one_shot
from stratagem.ir import parse, to_text

from oracle import CASES, expected, run_natively

RULES = [
    scf.tile(4),
    scf.tile(2, 3),
    scf.unroll(3),
    scf.unroll_fully,
    scf.peel,
    scf.interchange,
    scf.fuse,
]


@pytest.mark.parametrize("strategy", RULES, ids=str)
def test_each_case_keeps_its_result(strategy):
    """They run as one program, whose result is the number of a case that went wrong."""
    cases = [case for case in CASES if "scf.for" in case.read_text("utf-8")]
    parts, calls = [], []
    for n, case in enumerate(cases):
        result = one_shot(strategy)(parse(case.read_text("utf-8")))
        parts += [re.sub(r"@(\w+)", rf"@\1_{n}", to_text(op)) for op in result.children()]
        calls.append(f"""
          %r{n} = call @main_{n}() : () -> i32
          %e{n} = arith.constant {expected(case)} : i32
          %n{n} = arith.constant {n} : i32
          %ok{n} = arith.cmpi eq, %r{n}, %e{n} : i32
          %bad{n + 1} = arith.select %ok{n}, %bad{n}, %n{n} : i32""")
    main = f"""func.func @main() -> i32 {{
      %bad0 = arith.constant -1 : i32
      {"".join(calls)}
      return %bad{len(cases)} : i32 }}"""
    wrong = int(run_natively("\n".join([*parts, main])))
    assert cases and wrong == -1, cases[wrong].name

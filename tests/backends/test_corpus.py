"""Each function of the corpus runs, or says why not."""

from collections import Counter

import numpy as np
from stratagem.backends import ExecutionError, compile_module
from stratagem.ir import ParseError, VerifyError, parse_file
from stratagem.ir.attributes import MemRefType

from oracle import corpus, corpus_file

_DTYPES = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "f16": "f2", "f32": "f4", "f64": "f8"}


def argument(type_):
    if not isinstance(type_, MemRefType):
        return 1
    shape = [min(size, 64) if size else 4 for size in type_.shape or ()][:4]
    return np.ones(shape, _DTYPES.get(str(type_.element), "i8"))


def test_real_functions_run_or_raise_an_execution_error():
    outcomes = Counter()
    for each in corpus("custom"):
        try:
            module = parse_file(corpus_file(*each.values))
        except ParseError:
            continue
        for op in module.walk():
            if op.name == "func.func":
                try:
                    function = compile_module(op, fuel=100)[op.sym_name]
                    function(*map(argument, function.signature.inputs))
                    outcomes["ran"] += 1
                except (ExecutionError, VerifyError) as error:
                    outcomes[type(error).__name__] += 1
    assert outcomes["ran"] > 100

"""Simplifying control flow keeps what a program computes, by mlir-runner's judgement."""

import random

from stratagem.dialects import cf, scf
from stratagem.drivers import canonicalize, cse, dce
from stratagem.ir import parse, to_text, verify
from stratagem.listeners import Trace

import oracle
from exports import exported
from random_control import function, main


def same_natively(seeds, simplify):
    texts = [function(seed) for seed in seeds]
    after = []
    for text in texts:
        verify(result := simplify(parse(text)))
        after.append(to_text(next(result.children())) + "\n")
    before, after = (oracle.run_natively("".join(each) + main(seeds)) for each in (texts, after))
    return before == after


def test_random_control_flow_keeps_its_results_and_settles():
    def simplify(module):
        result = (canonicalize >> cse)(module).root
        again = Trace()
        canonicalize(result, listeners=[again])
        assert not again.events
        return result

    assert same_natively(range(40), simplify)


def rules_for(op):
    classes = [each for dialect in (cf, scf) for each in exported(dialect)]
    known = next((c for c in classes if getattr(c, "op_name", None) == op.name), None)
    return known.simplifications if known else ()


def test_each_rule_is_right_in_any_order():
    """Without the driver: no dead code is erased, and no block that cannot be reached."""
    chance = random.Random(0)

    def simplify(module):
        for _ in range(8):
            tries = [(op, rule) for op in module.walk() for rule in rules_for(op)]
            chance.shuffle(tries)
            if not (result := next(filter(None, (rule(op) for op, rule in tries)), None)):
                break
            verify(module := result.root)
        return dce(module).root

    assert same_natively(range(100, 115), simplify)

"""egglog, given program text. It folds with its own integers, and returns only the least cost."""

import re

from engines import Engine
from workloads import ITERATIONS, MODULUS

# A literal costs 1, so each leaf does too.
SIMPLIFYING = f"""
(datatype T (num i64 :cost 0) (var String :cost 0) (minus T) (add T T) (mul T T :cost 4))
(rewrite (add x (num 0)) x)
(rewrite (add (num 0) x) x)
(rewrite (mul x (num 1)) x)
(rewrite (mul x (num 0)) (num 0))
(rewrite (minus (minus x)) x)
(rewrite (add (num m) (num n)) (num (% (+ m n) {MODULUS})))
(rewrite (mul (num m) (num n)) (num (% (* m n) {MODULUS})))
"""
REORDERING = """
(rewrite (add x y) (add y x))
(rewrite (mul x y) (mul y x))
(rewrite (add (add x y) z) (add x (add y z)))
(rewrite (add (mul x y) (mul x z)) (mul x (add y z)))
"""


def to_egglog(text):
    """Large subterms get names, since egglog takes quadratic time over one expression."""
    lets, stack = [], [""]
    text = re.sub(r"\(var (\w+)", r'(var "\1"', text.replace("neg", "minus"))
    for token in re.findall(r"[()]|[^()]+", text):
        if token == "(":
            stack.append("")
        elif token != ")":
            stack[-1] += token
        elif (term := f"({stack.pop()})").count("(") < 40:
            stack[-1] += term
        else:
            lets.append(f"(let $t{len(lets)} {term})")
            stack[-1] += f"$t{len(lets) - 1}"
    return f"{''.join(lets)} (let $root {stack[0]})"


def saturating(rules, iterations):
    def work(lets):
        from egglog.bindings import EGraph  # late, since its thread would not survive a fork

        graph = EGraph()
        program = f"{rules} {lets} (run {iterations}) (extract $root)"
        return f"cost {graph.run_program(*graph.parse_program(program))[-1].cost}"

    return work


WORKS = {
    "saturate": saturating(SIMPLIFYING, 30),
    "saturate, reordering": saturating(SIMPLIFYING + REORDERING, ITERATIONS),
}
ENGINE = Engine(to_egglog, str, WORKS)

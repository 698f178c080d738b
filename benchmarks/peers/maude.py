"""Maude. The time is its own figure for the reduction, without start-up, parsing or printing."""

import re
import subprocess

from engines import Engine, Measured
from workloads import MODULUS

MODULE = f"""
fmod BENCH is
  protecting NAT .
  sort T .
  ops num var : Nat -> T .
  op z : -> T .
  ops neg succ fib : T -> T .
  ops add mul plus : T T -> T .
  vars X Y : T .
  vars M N : Nat .
  eq add(X, num(0)) = X .
  eq add(num(0), X) = X .
  eq mul(X, num(1)) = X .
  eq mul(X, num(0)) = num(0) .
  eq neg(neg(X)) = X .
  eq add(num(M), num(N)) = num((M + N) rem {MODULUS}) .
  eq mul(num(M), num(N)) = num((M * N) rem {MODULUS}) .
  eq plus(z, Y) = Y .
  eq plus(succ(X), Y) = succ(plus(X, Y)) .
  eq fib(z) = z .
  eq fib(succ(z)) = succ(z) .
  eq fib(succ(succ(X))) = plus(fib(succ(X)), fib(X)) .
endfm
set show command off .
"""


def to_maude(text):
    text = text.replace(") (", "), (").replace("(s ", "(succ ").replace("(var x", "(var ")
    return re.sub(r"\((\w+) ", r"\1(", text.replace("(z)", "z"))


def from_maude(term):
    return " ".join(re.findall(r"\w+", term.replace("succ", "s").replace("var(", "var(x")))


def reduce(term):
    command = ["maude", "-no-banner", "-no-wrap", "-batch"]
    printed = subprocess.check_output(command, input=f"{MODULE}reduce {term} .\nquit\n", text=True)
    milliseconds, result = re.search(r"in (\d+)ms cpu.*\nresult T: (.*)", printed).groups()
    return Measured(from_maude(result), int(milliseconds) / 1000, bytes=0)


ENGINE = Engine(to_maude, str, {"innermost": reduce, "peano": reduce})

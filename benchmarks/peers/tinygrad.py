"""tinygrad's `graph_rewrite`, with its fixed opcodes standing in for the workloads'.

Nodes are hash-consed and results are memoized, so equal subterms are rewritten once.
"""

from functools import partial

from tinygrad import dtypes
from tinygrad.uop.ops import Ops, PatternMatcher, UOp, UPat, graph_rewrite

from terms import tree_engine
from workloads import MODULUS

OPS = {"add": Ops.ADD, "mul": Ops.MUL, "neg": Ops.NEG, "num": Ops.CONST, "var": Ops.NOOP}
OPS |= {"z": Ops.SINK, "s": Ops.SIN, "plus": Ops.MAX, "fib": Ops.SQRT}
TAGS = {op: tag for tag, op in OPS.items()}


def build(tag, *args):
    if tag in ("num", "var"):
        return UOp(OPS[tag], dtypes.int, (), args[0])
    return UOp(OPS[tag], dtypes.int, args)


def view(t):
    return (TAGS[t.op], *t.src) if t.arg is None else (TAGS[t.op], t.arg)


def pat(tag, *children):
    return UPat(OPS[tag], src=children)


X, Y, M, N = UPat.var("x"), UPat.var("y"), UPat.cvar("m"), UPat.cvar("n")
ZERO, ONE, Z = UPat.cvar(arg=0), UPat.cvar(arg=1), UPat(OPS["z"])
EXPR = PatternMatcher(
    [
        (pat("add", X, ZERO), lambda x: x),
        (pat("add", ZERO, X), lambda x: x),
        (pat("mul", X, ONE), lambda x: x),
        (pat("mul", X, ZERO), lambda x: build("num", 0)),
        (pat("neg", pat("neg", X)), lambda x: x),
        (pat("add", M, N), lambda m, n: build("num", (m.arg + n.arg) % MODULUS)),
        (pat("mul", M, N), lambda m, n: build("num", m.arg * n.arg % MODULUS)),
    ]
)
PEANO = PatternMatcher(
    [
        (pat("plus", Z, Y), lambda y: y),
        (pat("plus", pat("s", X), Y), lambda x, y: build("s", build("plus", x, y))),
        (pat("fib", Z), lambda: build("z")),
        (pat("fib", pat("s", Z)), lambda: build("s", build("z"))),
        (
            pat("fib", pat("s", pat("s", X))),
            lambda x: build("plus", build("fib", build("s", x)), build("fib", x)),
        ),
    ]
)

WORKS = {"innermost": partial(graph_rewrite, pm=EXPR), "peano": partial(graph_rewrite, pm=PEANO)}
ENGINE = tree_engine(build, view, WORKS)

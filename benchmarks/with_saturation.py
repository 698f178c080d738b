"""The equations that `saturate` is timed with. The result is the least cost, since ties differ."""

from stratagem.drivers import saturate
from stratagem.strategies import equation

from terms import tree_engine
from with_stratagem_trees import SIMPLIFYING, Add, Mul, build, view
from workloads import ITERATIONS

REORDERING = [
    lambda x, y: (Add(x, y), Add(y, x)),
    lambda x, y: (Mul(x, y), Mul(y, x)),
    lambda x, y, z: (Add(Add(x, y), z), Add(x, Add(y, z))),
    lambda x, y, z: (Add(Mul(x, y), Mul(x, z)), Mul(x, Add(y, z))),
]


def saturating(sides, iterations):
    def work(tree):
        reports = []
        limits = {"max_nodes": 10**7, "max_iterations": iterations}
        saturate(map(equation, sides), cost={Mul: 4}, report=reports.append, **limits)(tree)
        return f"cost {reports[0].cost_after}"

    return work


WORKS = {
    "saturate": saturating(SIMPLIFYING, 30),
    "saturate, reordering": saturating(SIMPLIFYING + REORDERING, ITERATIONS),
}
ENGINE = tree_engine(build, view, WORKS)

"""The dominator tree of a region's blocks, by Lengauer and Tarjan's algorithm."""

from ..store.traverse import Get, successors


class Dominators:
    """Built in nearly linear time. Each query then takes constant time."""

    def __init__(self, get: Get, region: int) -> None:
        self._numbers, parents, predecessors = _depth_first(get, get(region).first)
        self._idom = idom = _immediate_dominators(parents, predecessors)
        # Number the tree so that each subtree is a range. Dominators come first in pre-order.
        self._sizes = sizes = [1] * len(idom)
        for block in range(len(idom) - 1, 0, -1):
            sizes[idom[block]] += sizes[block]
        self._starts, free = [0] * len(idom), [1] * len(idom)
        for block in range(1, len(idom)):
            self._starts[block] = free[idom[block]]
            free[idom[block]] += sizes[block]
            free[block] = self._starts[block] + 1

    def tree(self) -> dict[int, list[int]]:
        """For each reachable block, the blocks that it immediately dominates."""
        blocks = list(self._numbers)
        children: dict[int, list[int]] = {block: [] for block in blocks}
        for block, idom in zip(blocks[1:], self._idom[1:]):
            children[blocks[idom]].append(block)
        return children

    def reaches(self, block: int) -> bool:
        return block in self._numbers

    def dominates(self, dominator: int, block: int) -> bool:
        """As in MLIR, an unreachable block is dominated by every block."""
        upper, lower = self._numbers.get(dominator), self._numbers.get(block)
        if upper is None or lower is None:
            return lower is None
        return 0 <= self._starts[lower] - self._starts[upper] < self._sizes[upper]


def _depth_first(get: Get, entry: int) -> tuple[dict[int, int], list[int], list[list[int]]]:
    """Number the reachable blocks in pre-order, and list their parents and predecessors."""
    numbers: dict[int, int] = {}
    parents: list[int] = []
    predecessors: list[list[int]] = []
    edges = [(0, entry)]
    while edges:
        source, block = edges.pop()
        if block not in numbers:
            numbers[block] = len(parents)
            edges += [(len(parents), target) for target in successors(get, block)]
            parents.append(source)
            predecessors.append([])
        predecessors[numbers[block]].append(source)
    return numbers, parents, predecessors


def _immediate_dominators(parents: list[int], predecessors: list[list[int]]) -> list[int]:
    count = len(parents)
    semi, best, idom = list(range(count)), list(range(count)), [0] * count
    ancestor = [-1] * count
    buckets: list[list[int]] = [[] for _ in range(count)]

    def lowest(block: int) -> int:
        """The block with the least semidominator on the linked path up from `block`."""
        path, at = [], block
        while ancestor[at] >= 0 and ancestor[ancestor[at]] >= 0:
            path.append(at)
            at = ancestor[at]
        for at in reversed(path):
            if semi[best[ancestor[at]]] < semi[best[at]]:
                best[at] = best[ancestor[at]]
            ancestor[at] = ancestor[ancestor[at]]
        return best[block]

    for block in range(count - 1, 0, -1):
        semi[block] = min(semi[lowest(source)] for source in predecessors[block])
        buckets[semi[block]].append(block)
        parent = ancestor[block] = parents[block]
        while buckets[parent]:
            other = buckets[parent].pop()
            low = lowest(other)
            idom[other] = low if semi[low] < semi[other] else parent
    for block in range(1, count):
        if idom[block] != semi[block]:
            idom[block] = idom[idom[block]]
    return idom

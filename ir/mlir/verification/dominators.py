"""The dominator tree of a region's blocks, by Lengauer and Tarjan's algorithm."""

from ..store.traverse import Get, successors


class Dominators:
    """Built in nearly linear time; each question then takes constant time."""

    def __init__(self, get: Get, region: int) -> None:
        self._numbers, parents, predecessors = _depth_first(get, get(region).first)
        self._above = above = _immediate_dominators(parents, predecessors)
        # Lay the tree out so that each subtree is a range. A dominator has the lower number.
        self._sizes = sizes = [1] * len(above)
        for block in range(len(above) - 1, 0, -1):
            sizes[above[block]] += sizes[block]
        self._starts, free = [0] * len(above), [1] * len(above)
        for block in range(1, len(above)):
            self._starts[block] = free[above[block]]
            free[above[block]] += sizes[block]
            free[block] = self._starts[block] + 1

    def tree(self) -> dict[int, list[int]]:
        """For each reachable block, those that it dominates immediately."""
        blocks = list(self._numbers)
        below: dict[int, list[int]] = {block: [] for block in blocks}
        for block, above in zip(blocks[1:], self._above[1:]):
            below[blocks[above]].append(block)
        return below

    def reaches(self, block: int) -> bool:
        return block in self._numbers

    def dominates(self, above: int, below: int) -> bool:
        """As in MLIR, every block dominates one that cannot be reached."""
        upper, lower = self._numbers.get(above), self._numbers.get(below)
        if upper is None or lower is None:
            return lower is None
        return 0 <= self._starts[lower] - self._starts[upper] < self._sizes[upper]


def _depth_first(get: Get, entry: int) -> tuple[dict[int, int], list[int], list[list[int]]]:
    """Each reachable block's number in pre-order; by number, its parent and its predecessors."""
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
    semi, best, above = list(range(count)), list(range(count)), [0] * count
    ancestor = [-1] * count
    waiting: list[list[int]] = [[] for _ in range(count)]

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
        waiting[semi[block]].append(block)
        parent = ancestor[block] = parents[block]
        while waiting[parent]:
            other = waiting[parent].pop()
            low = lowest(other)
            above[other] = low if semi[low] < semi[other] else parent
    for block in range(1, count):
        if above[block] != semi[block]:
            above[block] = above[above[block]]
    return above

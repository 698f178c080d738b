"""An IR of rows of numbers, and its rules, in a module that worker processes can import."""

from stratagem.ir import Handle
from stratagem.strategies import rule


class Row(Handle):
    """A tuple of numbers. The place is the whole row, or one index."""

    def __init__(self, numbers, index=None, version=None):
        super().__init__(version)
        self.numbers, self.index = numbers, index

    root = property(lambda self: self.numbers)
    ir_position = property(lambda self: self.index)

    @property
    def parent(self):
        return None if self.index is None else Row(self.numbers, None, self.ir_version)

    @property
    def ir_subject(self):
        return self.numbers if self.index is None else self.numbers[self.index]

    def children(self):
        indices = range(len(self.numbers) if self.index is None else 0)
        return (Row(self.numbers, index, self.ir_version) for index in indices)

    def ir_replace(self, new):
        numbers = (*self.numbers[: self.index], new, *self.numbers[self.index + 1 :])
        return self.ir_record(Row(numbers, self.index))

    def ir_revisit(self, later):
        return Row(later.numbers, self.index, later.ir_version)

    def ir_describe(self):
        return f"index {self.index}"


@rule(int)
def halve(n):
    return None if n % 2 else n // 2


@rule(int)
def count_down(n):
    return n - 1 if n else None

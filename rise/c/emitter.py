"""Emitting statements for values: loops, copies, temporaries and reductions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import cast

from .. import types
from .dependences import can_overwrite
from .indices import Counter, Offset
from .statements import (
    Assign,
    Buffer,
    Cell,
    Declare,
    Define,
    Expression,
    Kind,
    Loop,
    Operation,
    Statement,
    redirect,
)
from .views import PairView, Value, View, buffers_for, stored

Block = list["Statement | Block"]
"""Emitted statements. A nested list is an insertion point for code that may be needed later."""


class _NotAView(Exception):
    """A function reads the elements of its argument, so it is not a pure change of layout."""


class Emitter:
    """Collects the statements of one procedure."""

    def __init__(self) -> None:
        self._block: Block = []
        self._numbers = count()

    def counter(self, extent: int) -> Counter:
        return Counter(next(self._numbers), extent)

    @contextmanager
    def _into(self, block: Block) -> Iterator[None]:
        outer, self._block = self._block, block
        try:
            yield
        finally:
            self._block = outer

    def collect(self, emit: Callable[[], None]) -> tuple[Statement, ...]:
        """Run `emit`, and return its statements instead of adding them to the current block."""
        block: Block = []
        with self._into(block):
            emit()
        return tuple(_flatten(block))

    def loop(self, kind: Kind, extent: int, step: Callable[[Offset], None]) -> None:
        if extent == 1 or kind == "unrolled":
            for index in range(extent):
                step(Offset(index))
        else:
            counter = self.counter(extent)
            self._block.append(Loop(kind, counter, self.collect(lambda: step(Offset.of(counter)))))

    def write(self, value: Value, target: Value) -> None:
        """Emit the code that stores `value` in `target`."""
        if isinstance(value, View) and isinstance(target, View):
            if value.write:
                value.write(target)
            else:
                self.copy("vector" if value.vector else "sequential", value, target)
        elif isinstance(value, PairView) and isinstance(target, PairView):
            if value.write:
                value.write(target)
            else:
                self.write(value.first, target.first)
                self.write(value.second, target.second)
        else:
            self._block.append(Assign(cast(Cell, target), cast(Expression, value)))

    def copy(self, kind: Kind, source: View, target: View) -> None:
        self.loop(kind, source.size, lambda i: self.write(source.at(i), target.at(i)))

    def _declare(self, type_: types.Type, role: str) -> tuple[Buffer, ...]:
        buffers = buffers_for(type_, role)
        self._block += map(Declare, buffers)
        return buffers

    def store(self, value: Value, type_: types.Type, role: str) -> Value:
        """Write `value` to new buffers, and return the value that reads from them."""
        memory = stored(type_, self._declare(type_, role))
        self.write(value, memory)
        return memory

    def share(self, value: Value) -> Value:
        """Store pending arithmetic in temporaries, so that reading `value` does not repeat it."""
        match value:
            case Operation():
                return self.store(value, types.f32, "tmp")
            case View(arithmetic=True):
                return self.store(value, types.Vector(value.size, types.f32), "tmp")
            case PairView(first, second, None):
                return PairView(self.share(first), self.share(second))
        return value

    def offset(self, index: Expression, extent: int) -> Offset:
        """Convert an index, which may be loaded from memory, to an offset."""
        if isinstance(index, Offset):
            return index
        counter = self.counter(extent)
        self._block.append(Define(counter, index))
        return Offset.of(counter)

    def computed(self, kind: Kind, elements: View, type_: types.Type) -> View:
        """Return a view of an array that is computed by a loop.

        The loop writes directly to the array's destination. If the array is read instead, the loop
        fills a temporary at the current position, outside the loops that read it.
        """
        place: Block = []
        self._block.append(place)
        memory: list[View] = []

        def at(index: Offset) -> Value:
            if not memory:
                with self._into(place):
                    memory.append(cast(View, self.store(result, type_, "tmp")))
            return memory[0].at(index)

        def write(target: View) -> None:
            self.copy(kind, memory[0] if memory else elements, target)

        result = View(elements.size, at, write)
        return result

    def rearranged(self, function: Callable[[Value], Value], xs: View, element: types.Type) -> View:
        """Return `map function xs` as a view, with no loop. `element` is the type in `xs`."""
        elements = View(xs.size, lambda i: function(xs.at(i)))

        def write(target: View) -> None:
            def source(index: Offset) -> Value:
                return self._invert(function, element, target.at(index))

            try:
                source(Offset.of(self.counter(xs.size)))
            except _NotAView:
                self.write(elements, target)
            else:
                self.write(xs, View(xs.size, source))

        return View(xs.size, elements.at, write)

    def _invert(
        self, function: Callable[[Value], Value], type_: types.Type, target: Value
    ) -> Value:
        """Return where to write an argument so that `function(argument)` ends up in `target`.

        The function is applied to a placeholder that records the destination it is written to.
        """

        def refuse(_: object) -> Value:
            raise _NotAView

        def placeholder(type_: types.Type) -> tuple[Value, Callable[[], Value]]:
            match type_:
                case types.Pair(first, second):
                    (x, place_x), (y, place_y) = placeholder(first), placeholder(second)
                    return PairView(x, y), lambda: PairView(place_x(), place_y())
                case types.Array(size, _) | types.Vector(size, _):
                    places: list[View] = []
                    view = View(size, refuse, places.append, isinstance(type_, types.Vector))
                    return view, lambda: places[0] if len(places) == 1 else refuse(places)
            raise _NotAView

        argument, place = placeholder(type_)
        if self.collect(lambda: self.write(function(argument), target)):
            raise _NotAView
        return place()

    def fold(
        self,
        kind: Kind,
        operator: Callable[[Value, Value], Value],
        initial: Value,
        xs: View,
        type_: types.Type,
    ) -> Value:
        """Emit a reduction and return its accumulator. It is updated in place if that is safe."""
        buffers = self._declare(type_, "acc")
        accumulator = stored(type_, buffers)
        self.write(initial, accumulator)

        def step(index: Offset) -> None:
            scratch = buffers_for(type_, "next")
            updated = stored(type_, scratch)
            body = self.collect(lambda: self.write(operator(accumulator, xs.at(index)), updated))
            if all(can_overwrite(body, old, new) for old, new in zip(buffers, scratch)):
                for old, new in zip(buffers, scratch):
                    body = redirect(body, new, old)
                self._block += body
            else:
                self._block += [*map(Declare, scratch), *body]
                self.write(updated, accumulator)

        self.loop(kind, xs.size, step)
        return accumulator


def _flatten(block: Block) -> Iterator[Statement]:
    for item in block:
        if isinstance(item, list):
            yield from _flatten(item)
        else:
            yield item

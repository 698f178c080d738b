"""Affine maps and integer sets: lists of affine expressions over dimensions and symbols."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, cast

from .. import hooks
from .affine import AffineConstant, AffineDim, AffineExpr, AffineSymbol, as_expr, by_position
from .base import Attribute


class _AffineAttr(Attribute):
    __match_args__ = ("body",)
    body: str
    """The text between the angle brackets."""
    num_dims: int
    num_symbols: int
    _expressions: tuple[AffineExpr, ...]

    @classmethod
    def _of(
        cls,
        keyword: str,
        dims: int,
        symbols: int,
        rest: str,
        found: Sequence[AffineExpr],
        **more: Any,
    ) -> Self:
        if min(dims, symbols) < 0:
            raise ValueError("the number of dimensions or symbols cannot be negative")
        for variable in variables(found):
            if variable.position >= (symbols if variable.is_symbolic else dims):
                raise ValueError(f"{variable} is not among {dims} dimensions and {symbols} symbols")
        body = f"({', '.join(f'd{at}' for at in range(dims))})"
        body += f"[{', '.join(f's{at}' for at in range(symbols))}]" * (symbols > 0) + rest
        # Attributes with one text are one object, so the text must determine the expressions.
        more.update(
            num_dims=dims, num_symbols=symbols, _expressions=(*(e.as_read() for e in found),)
        )
        return cls._intern(f"{keyword}<{body}>", body=body, **more)

    @property
    def num_inputs(self) -> int:
        """The number of dimensions and symbols, which is that of the operands it is applied to."""
        return self.num_dims + self.num_symbols

    @property
    def used_dims(self) -> tuple[int, ...]:
        """The positions of the dimensions that occur in an expression, in increasing order."""
        return (*sorted(v.position for v in variables(self._expressions) if not v.is_symbolic),)

    @property
    def used_symbols(self) -> tuple[int, ...]:
        """The positions of the symbols that occur in it, in increasing order."""
        return (*sorted(v.position for v in variables(self._expressions) if v.is_symbolic),)

    def substitute(
        self,
        dims: Sequence[AffineExpr | int],
        symbols: Sequence[AffineExpr | int],
        num_dims: int,
        num_symbols: int,
    ) -> Self:
        """Replace dimensions and symbols by position. The counts are those of the result."""
        new = by_position(dims, symbols)
        return self._with(num_dims, num_symbols, [e.replace(new) for e in self._expressions])

    def simplify(self) -> Self:
        """Apply `AffineExpr.simplify` to each expression."""
        simplified = [each.simplify() for each in self._expressions]
        return self._with(self.num_dims, self.num_symbols, simplified)

    def drop_unused(self, *, dims: bool = True, symbols: bool = True) -> Self:
        """Keep only `used_dims` and `used_symbols`, and number them again."""
        kept_dims = self.used_dims if dims else range(self.num_dims)
        kept_symbols = self.used_symbols if symbols else range(self.num_symbols)
        new: dict[AffineExpr, AffineExpr] = {}
        for make, kept in (AffineDim, kept_dims), (AffineSymbol, kept_symbols):
            new.update((make(old), make(at)) for at, old in enumerate(kept))
        renumbered = [each.replace(new) for each in self._expressions]
        return self._with(len(kept_dims), len(kept_symbols), renumbered)

    def _with(self, dims: int, symbols: int, expressions: list[AffineExpr]) -> Self:
        raise NotImplementedError

    def _values(self, dims: Sequence[int], symbols: Sequence[int]) -> tuple[int, ...]:
        if (len(dims), len(symbols)) != (self.num_dims, self.num_symbols):
            raise ValueError(
                f"expected {self.num_dims} dimensions and {self.num_symbols} symbols, "
                f"but got {len(dims)} and {len(symbols)}"
            )
        return tuple(each.evaluate(dims, symbols) for each in self._expressions)


def variables(expressions: Iterable[AffineExpr]) -> list[AffineDim | AffineSymbol]:
    """The dimensions and symbols, in the order of their first use."""
    nodes = dict.fromkeys(node for each in expressions for node in each.walk())
    return [node for node in nodes if isinstance(node, AffineDim | AffineSymbol)]


class AffineMapAttr(_AffineAttr):
    """`affine_map<(d0)[s0] -> (d0 + s0)>`. The constructor parses the text inside the brackets."""

    def __new__(cls, body: str) -> Self:
        return cast(Self, hooks.parse_attribute(f"affine_map<{body}>"))

    @classmethod
    def get(cls, num_dims: int, num_symbols: int, results: Iterable[AffineExpr | int]) -> Self:
        """The map with these results."""
        found = [*map(as_expr, results)]
        rest = f" -> ({', '.join(each.format() for each in found)})"
        return cls._of("affine_map", num_dims, num_symbols, rest, found)

    @classmethod
    def from_callable(cls, function: Callable[..., Any], num_symbols: int = 0) -> Self:
        """The map of `lambda i, j: (j, i + 1)`. The last `num_symbols` parameters are symbols."""
        dims = len(inspect.signature(function).parameters) - num_symbols
        if dims < 0:
            raise ValueError(f"the function has too few parameters for {num_symbols} symbols")
        found = function(*by_position(range(dims), range(num_symbols)))
        return cls.get(dims, num_symbols, found if isinstance(found, Iterable) else [found])

    @classmethod
    def identity(cls, rank: int) -> Self:
        """The map that returns its `rank` dimensions unchanged."""
        return cls.permutation(range(rank))

    @classmethod
    def permutation(cls, order: Iterable[int]) -> Self:
        """The map whose result `k` is dimension `order[k]`."""
        order = list(order)
        if sorted(order) != list(range(len(order))):
            raise ValueError(f"{order} is not a permutation")
        return cls.get(len(order), 0, map(AffineDim, order))

    @classmethod
    def constant(cls, *values: int) -> Self:
        """The map `() -> (values)`."""
        return cls.get(0, 0, values)

    def _with(self, dims: int, symbols: int, expressions: list[AffineExpr]) -> Self:
        return self.get(dims, symbols, expressions)

    @property
    def results(self) -> tuple[AffineExpr, ...]:
        """The expressions on the right of the arrow."""
        return self._expressions

    @property
    def rank(self) -> int:
        """The number of dimensions."""
        return self.num_dims

    @property
    def constants(self) -> tuple[int, ...] | None:
        """The results as integers, or None unless each is a constant."""
        found = tuple(each.value for each in self.results if isinstance(each, AffineConstant))
        return found if len(found) == len(self.results) else None

    @property
    def positions(self) -> tuple[int, ...] | None:
        """The dimension that each result is, or None unless each is a dimension."""
        found = tuple(each.position for each in self.results if isinstance(each, AffineDim))
        return found if len(found) == len(self.results) else None

    @property
    def is_identity(self) -> bool:
        """Whether the results are the dimensions, in order. As in MLIR, there may be symbols."""
        return self.positions == tuple(range(self.num_dims))

    @property
    def is_permutation(self) -> bool:
        """Whether its results are its dimensions, each once, in some order."""
        return self.is_projected_permutation and len(self.results) == self.num_dims

    @property
    def is_projected_permutation(self) -> bool:
        """Whether the results are distinct dimensions, and there are no symbols."""
        found = self.positions
        return found is not None and len(set(found)) == len(found) and not self.num_symbols

    def inverse_permutation(self) -> Self | None:
        """The map from the results back to the dimensions, or None if a dimension is no result.

        Each dimension is taken from the first result that equals it.
        """
        first = {each: AffineDim(at) for at, each in reversed([*enumerate(self.results)])}
        dims = [*map(AffineDim, range(self.num_dims))]
        if not all(dim in first for dim in dims):
            return None
        return self.get(len(self.results), 0, (first[dim] for dim in dims))

    def compose(self, inner: AffineMapAttr) -> Self:
        """The map `x -> self(inner(x))`. Its symbols are those of `self`, then those of `inner`."""
        if len(inner.results) != self.num_dims:
            raise ValueError(f"expected a map with {self.num_dims} results, not {inner}")
        total = self.num_symbols + inner.num_symbols
        shifted = by_position((), [*map(AffineSymbol, range(self.num_symbols, total))])
        dims = [each.replace(shifted) for each in inner.results]
        return self.substitute(dims, (), inner.num_dims, total)

    def evaluate(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> tuple[int, ...]:
        """The value of each result: see `AffineExpr.evaluate`."""
        return self._values(dims, symbols)


class IntegerSetAttr(_AffineAttr):
    """`affine_set<(d0) : (d0 - 1 >= 0)>`. The constructor parses the text inside the brackets."""

    equalities: tuple[bool, ...]
    """For each constraint, whether it is `== 0`. Otherwise it is `>= 0`."""

    def __new__(cls, body: str) -> Self:
        return cast(Self, hooks.parse_attribute(f"affine_set<{body}>"))

    @classmethod
    def get(
        cls,
        num_dims: int,
        num_symbols: int,
        constraints: Iterable[AffineExpr | int],
        equalities: Iterable[bool] = (),
    ) -> Self:
        """The set with these constraints, by default each `>= 0`. With none it is `0 == 0`."""
        found = [*map(as_expr, constraints)]
        flags = tuple(map(bool, equalities)) or (False,) * len(found)
        if len(flags) != len(found):
            raise ValueError(f"there are {len(found)} constraints, but {len(flags)} equality flags")
        if not found:
            found, flags = [as_expr(0)], (True,)
        texts = (f"{each.format()} {'==' if flag else '>='} 0" for each, flag in zip(found, flags))
        rest = f" : ({', '.join(texts)})"
        return cls._of("affine_set", num_dims, num_symbols, rest, found, equalities=flags)

    def _with(self, dims: int, symbols: int, expressions: list[AffineExpr]) -> Self:
        return self.get(dims, symbols, expressions, self.equalities)

    @property
    def constraints(self) -> tuple[AffineExpr, ...]:
        """The expressions that must be at least zero, or equal to it: see `equalities`."""
        return self._expressions

    def contains(self, dims: Sequence[int] = (), symbols: Sequence[int] = ()) -> bool:
        """Whether this point meets every constraint."""
        pairs = zip(self._values(dims, symbols), self.equalities)
        return all(value == 0 if is_equality else value >= 0 for value, is_equality in pairs)

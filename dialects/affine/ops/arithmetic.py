"""The ops that compute indices."""

from collections.abc import Iterable, Sequence
from typing import Any

from ....ir import Draft, Op, Value, kit
from ....ir.mlir.attributes import (
    DictionaryAttr,
    IntegerAttr,
    UnitAttr,
    index,
)
from ....ir.mlir.kit.index_lists import DYNAMIC, mixed
from ....ir.mlir.store.nodes import Head
from ...placement import Role, is_dimension
from ...shaped_common.checks import Computed
from .. import generated
from ..maps import SYMBOL, Index, compose, extreme, number_in
from ..syntax import DIRECTIVES
from .mapped import MapLike, Mapped, as_map, as_value


class apply(
    generated.apply,
    Mapped,
    traits=kit.PARTIAL,
    syntax="custom<Map>($map, $map_operands) attr-dict",
    directives=DIRECTIVES,
):
    """The one result of a map: `affine.apply("(i)[n] -> (i + n)", [i, n])`."""

    ir_roles = Role.NONE, Role.NONE

    def __init__(self, map: MapLike, operands: Iterable[Index] = ()) -> None:
        self.ir_build(map=as_map(map), map_operands=[as_value(each) for each in operands])

    @classmethod
    def check(cls, op: Op | Draft) -> None:
        if len(cls.applications(op)[0][0].results) != 1:
            raise kit.Mismatch("mapping must produce one value")


_EXTREMUM = "custom<Map>($map, $operands_) attr-dict"


class min(generated.min, Mapped, traits=kit.PARTIAL, syntax=_EXTREMUM, directives=DIRECTIVES):
    """The least result of a map: `affine.min("(i)[n] -> (4, n - i)", [i, n])`."""

    ir_roles = None

    def __init__(self, map: MapLike, operands: Iterable[Index] = ()) -> None:
        self.ir_build(map=as_map(map), operands_=[as_value(each) for each in operands])


class max(generated.max, Mapped, traits=kit.PARTIAL, syntax=_EXTREMUM, directives=DIRECTIVES):
    """The greatest result of a map: `affine.max("(i) -> (0, i - 4)", [i])`."""

    ir_roles = None

    def __init__(self, map: MapLike, operands: Iterable[Index] = ()) -> None:
        self.ir_build(map=as_map(map), operands_=[as_value(each) for each in operands])


def folded(op: type[apply | min | max], map: MapLike, operands: Sequence[Index] = ()) -> Index:
    """`op(map, operands)`, composed with the applies among its operands, and folded.

    `op` is `apply`, `min` or `max`. The result is a number, one of the operands, or a new draft.
    """
    found = as_map(map)
    op(found, operands)  # checks the arguments
    found, values = compose(found, operands)
    found, values = compose(extreme(found, 1 if op is max else -1), values)
    if len(found.results) > 1:
        return op(found, values)
    if found.constants:
        return found.constants[0]
    if found is SYMBOL or found.is_identity:
        return values[0]
    # `apply` refuses a dimension in a symbol's place, which a product or a division may still need.
    symbols = (each for each in values[found.num_dims :] if isinstance(each, Value))
    return (min if any(is_dimension(each) for each in symbols) else apply)(found, values)


def _basis(entries: Iterable[Index]) -> dict[str, Any]:
    given = list(entries)
    return {
        "static_basis": [each if isinstance(each, int) else DYNAMIC for each in given],
        "dynamic_basis": [each for each in given if not isinstance(each, int)],
    }


def _radices(op: Any, rank: int) -> list[Any]:
    """The basis without the bound on the first digit."""
    basis = mixed(op.dynamic_basis, op.static_basis)
    return basis[1:] if len(basis) == rank else basis


def _check_basis(op: Any, rank: int) -> None:
    if rank - len(mixed(op.dynamic_basis, op.static_basis)) not in (0, 1):
        raise kit.Mismatch("requires a basis element for each index, except possibly the first")


class delinearize_index(generated.delinearize_index, traits=kit.PARTIAL):
    """The digits of a number in a mixed radix: `affine.delinearize_index(x, [4, n]).results`.

    The first element of the basis is only an upper bound, and may be None.
    """

    basis = Computed(lambda op: mixed(op.dynamic_basis, op.static_basis))
    radices = Computed(lambda op: _radices(op, len(op.results)))

    def __init__(self, linear_index: Index, basis: Sequence[Any]) -> None:
        given = _basis(basis[1:] if basis and basis[0] is None else basis)
        self.ir_build(
            linear_index=as_value(linear_index), multi_index=[index] * len(basis), **given
        )

    @classmethod
    def verify(cls, op: Any) -> None:
        _check_basis(op, len(op.results))
        if any(DYNAMIC != each <= 0 for each in op.static_basis):
            raise kit.Mismatch("no basis element may be statically non-positive")

    @classmethod
    def can_trap(cls, op: Any) -> bool:
        return any((number_in(each) or 0) <= 0 for each in op.dynamic_basis)


class linearize_index(generated.linearize_index):
    """The number with these digits in a mixed radix: `affine.linearize_index([i, j], [4, n])`."""

    basis = Computed(lambda op: mixed(op.dynamic_basis, op.static_basis))
    radices = Computed(lambda op: _radices(op, len(op.multi_index)))

    def __init__(
        self, multi_index: Iterable[Index], basis: Sequence[Any], disjoint: bool = False
    ) -> None:
        given = _basis(basis[1:] if basis and basis[0] is None else basis)
        digits = [as_value(each) for each in multi_index]
        self.ir_build(multi_index=digits, disjoint=disjoint or None, **given)

    @classmethod
    def verify(cls, op: Any) -> None:
        _check_basis(op, len(op.multi_index))

    @classmethod
    def normalize(cls, head: Head) -> Head:
        """MLIR's generic syntax shows the flag's absence as `disjoint = false`."""
        head = super().normalize(head)
        stored = dict(head.properties) if isinstance(head.properties, DictionaryAttr) else {}
        if not isinstance(flag := stored.pop("disjoint", None), IntegerAttr):
            return head
        stored |= {"disjoint": UnitAttr()} if flag.value else {}
        return head._replace(properties=DictionaryAttr(stored))

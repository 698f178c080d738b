"""The transform ops whose syntax is written in C++."""

from ...ir import Op, Type, kit
from ...ir.mlir.attributes import FunctionType
from ...ir.mlir.kit.kinds import FUNCTION_TYPE
from ...ir.mlir.ssa.drafts import Operand
from ..func.syntax import FunctionLike
from . import generated
from .directives import DIRECTIVES

_OPS = [each for each in vars(generated).values() if isinstance(each, type(kit.GeneratedOp))]


@kit.attach(*(op for op in _OPS if op.ir_syntax_error))
class _WithDirectives(kit.GeneratedOp, directives=DIRECTIVES):
    pass


class named_sequence(generated.named_sequence, FunctionLike):
    """A sequence of transform ops that can be called by its name."""

    function_type: kit.Property[FunctionType] = kit.prop(FUNCTION_TYPE)


class smt_constrain_params(generated.smt_constrain_params):
    """Constrains parameters by a region of the smt dialect."""

    body: kit.Body = kit.region(terminator="smt.yield")


class structured_replace(generated.structured_replace):
    """Replaces each target by a copy of the one op in its region."""

    @classmethod
    def verify(cls, op: Op) -> None:
        if len(list(op.children())) != 1:
            raise kit.Mismatch("expected one operation in block")


class structured_split(
    generated.structured_split,
    syntax="$target `after` custom<SplitPoint>($static_chunk_sizes, $dynamic_chunk_sizes) "
    "attr-dict `:` type($target) (`,` type($dynamic_chunk_sizes)^)?",
    relations=[kit.inferred("split_list", lambda target: target, "target")],
    directives=DIRECTIVES,
):
    """Splits a structured op into parts along one dimension."""


class structured_continuous_tile_sizes(
    generated.structured_continuous_tile_sizes,
    syntax="$target attr-dict `:` functional-type($target, $tile_sizes)",
    relations=[kit.same_type("tile_sizes", "chunk_sizes")],
):
    """Computes ever smaller tile sizes that together cover a dimension."""

    def __init__(self, target: Operand, dimension: int, target_size: int, type: Type | str) -> None:
        self.ir_build(target=target, dimension=dimension, target_size=target_size, tile_sizes=type)


class structured_multitile_sizes(
    generated.structured_multitile_sizes,
    syntax="$target attr-dict `:` functional-type($target, $low_size)",
    relations=[kit.same_type("low_size", "high_size", "split_point")],
):
    """Computes two tile sizes, and a point at which to split, that together cover a dimension."""

    def __init__(
        self, target: Operand, dimension: int, target_size: int, type: Type | str, divisor: int = 1
    ) -> None:
        sizes = {"target_size": target_size, "divisor": divisor}
        self.ir_build(target=target, dimension=dimension, low_size=type, **sizes)

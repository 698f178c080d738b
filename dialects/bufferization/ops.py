"""What the declarations of the bufferization dialect leave to C++."""

from collections.abc import Iterable

from ...ir import kit
from ...ir.mlir.attributes import i1
from ...ir.mlir.ssa.drafts import Operand
from ..shaped_common.checks import returns_updated
from . import generated


class alloc_tensor(
    generated.alloc_tensor,
    syntax="`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? "
    "attr-dict `:` type($result)",
    relations=[
        kit.same_type("copy", "result"),
        kit.require(
            lambda sizes, copy, result: (
                len(sizes) == (0 if copy else (result.shape or ()).count(None))
            ),
            "dynamic_sizes",
            "copy",
            "result",
            summary="it has a value for each dynamic size, unless it makes a copy",
        ),
    ],
):
    """A tensor that becomes a new buffer, with the contents of `copy` if that is given."""


class dealloc(
    generated.dealloc,
    relations=[
        kit.derived(
            "updated_conditions",
            lambda retained: (i1,) * len(retained),
            "retained",
            summary="it has a result for each retained memref",
        )
    ],
):
    """Frees each of `memrefs` whose condition holds, unless it aliases one of `retained`."""

    def __init__(
        self,
        memrefs: Iterable[Operand] = (),
        conditions: Iterable[Operand] = (),
        retained: Iterable[Operand] = (),
    ) -> None:
        self.ir_build(memrefs=memrefs, conditions=conditions, retained=retained)


class materialize_in_destination(
    generated.materialize_in_destination, relations=[returns_updated("dest")]
):
    """Puts a tensor's elements in the buffer of `dest`, a tensor or a `writable` memref."""

    def __init__(
        self, source: Operand, dest: Operand, restrict: bool = False, writable: bool = False
    ) -> None:
        self.ir_build(source=source, dest=dest, restrict=restrict, writable=writable)

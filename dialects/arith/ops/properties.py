"""The flags and enums of arith's ops."""

from ....ir.mlir.attributes import i32
from ....ir.mlir.kit import Enum, Flags
from ....ir.mlir.text.grammar import BUILT_IN

_FAST = "reassoc nnan ninf nsz arcp contract afn"

OVERFLOW = Flags("arith.overflow", "nsw nuw")
FASTMATH = Flags("arith.fastmath", _FAST, groups={"fast": _FAST}, separator=",")
BUILT_IN.update({"#arith.overflow": OVERFLOW.parse, "#arith.fastmath": FASTMATH.parse})

ROUNDING = Enum("to_nearest_even downward upward toward_zero to_nearest_away", i32)
INTEGER_PREDICATE = Enum("eq ne slt sle sgt sge ult ule ugt uge")
FLOAT_PREDICATE = Enum("false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true")

OVERFLOW_SYNTAX = "(`overflow` `` $overflow^)?"
FASTMATH_SYNTAX = "(`fastmath` `` $fastmath^)?"

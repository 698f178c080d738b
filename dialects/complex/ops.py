"""The result types that the complex dialect's declarations leave to C++."""

from ...ir import kit
from ...ir.mlir.attributes import ComplexType
from ...ir.mlir.ssa.drafts import Operand
from . import generated


class create(generated.create):
    """The complex number with these two parts."""

    def __init__(self, real: Operand, imaginary: Operand) -> None:
        part = kit.type_of(real, "'complex.create' op operand 'real'")
        self.ir_build(real=real, imaginary=imaginary, complex=ComplexType(part))

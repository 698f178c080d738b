"""What the declarations of the ub dialect leave to C++."""

from ...ir import Attribute, Op, kit
from . import generated


class poison(generated.poison):
    """A poison value of any type: `ub.poison("i32")`."""

    value: kit.Property[Attribute | None] = kit.prop(default=generated.PoisonAttr())

    @classmethod
    def can_poison(cls, op: Op) -> bool:
        return True

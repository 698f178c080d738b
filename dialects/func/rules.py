"""The canonicalization rules of func."""

from ...drivers.mlir.folding import simplifies
from ...ir import Op
from .ops import call, call_indirect, constant


@simplifies(call_indirect)
def call_directly(op: Op) -> Op | None:
    """call_indirect(constant @f, xs) => call @f(xs)"""
    source = op.callee.op
    if source is None or source.name != constant.op_name:
        return None
    direct = call(source.value, op.arguments, op.head.types, op.arg_attrs, op.res_attrs)
    # A discardable attribute must not turn into one of the call's properties.
    kept = {key: value for key, value in op.attributes.items() if key not in call.fields}
    return op.replace(direct.but(attributes=kept))

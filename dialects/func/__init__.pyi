from .ops.calls import (
    call as call,
    call_indirect as call_indirect,
    constant as constant,
    return_ as return_,
)
from .ops.function import func as func
from .transforms.inlining import inline as inline, inline_call as inline_call

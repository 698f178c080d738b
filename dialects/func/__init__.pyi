from .ops import (
    call as call,
    call_indirect as call_indirect,
    constant as constant,
    func as func,
    return_ as return_,
)
from .transforms.inlining import inline as inline, inline_call as inline_call

from .ops import (
    call as call,
    call_indirect as call_indirect,
    constant as constant,
    func as func,
    return_ as return_,
)
from .transforms.inlining import inline as inline, inline_call as inline_call
from .transforms.signatures import (
    add_argument as add_argument,
    add_result as add_result,
    erase_argument as erase_argument,
    erase_result as erase_result,
)

from .interpreter.driver import apply as apply
from .interpreter.loader import load as load
from .interpreter.model import PatternError as PatternError
from .ops.definitions import (
    apply_native_constraint as apply_native_constraint,
    apply_native_rewrite as apply_native_rewrite,
    attribute as attribute,
    erase as erase,
    operand as operand,
    operands as operands,
    operation as operation,
    pattern as pattern,
    range_ as range_,
    replace as replace,
    result as result,
    results as results,
    rewrite as rewrite,
    type_ as type_,
    types as types,
)

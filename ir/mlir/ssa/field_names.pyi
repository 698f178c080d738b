# For type checkers: the fields of the built-in ops, which can be read from an `Op` or a `Value`.
# Listing them, instead of declaring `__getattr__`, makes a misspelt member an error.

from typing import Any

_: Any

class BuiltInFields:
    __slots__ = ()

    a = access = after = alignment = arg_attrs = arguments = attribute_names = _
    attribute_values = b = base = before = benefit = bodies = body = byte_shift = c = cache = _
    callee = case_arguments = case_sizes = case_values = cases = condition = constant = _
    constant_type = constant_types = cos = count = default = default_arguments = dest = _
    dimension = dimensions = dynamic_high = dynamic_low = dynamic_lower = dynamic_offsets = _
    dynamic_sizes = dynamic_steps = dynamic_strides = dynamic_upper = elements = erased = _
    exact = extents = false_value = fastmath = flag = function_type = groups = high = indices = _
    initial_value = inits = inputs = kind = lhs = locality = low = lower_bound = lower_bounds = _
    made_name = mapping = memref = memref_type = memrefs = message = native = negated = _
    new_op = new_values = no_inline = nofold = nontemporal = offset = offsets = _
    operand_values = otherwise = otherwise_arguments = outputs = overflow = permutation = _
    position = predicate = reduced = reductions = replaced = res_attrs = result = rhs = _
    root_op = rounding = scale = shape = sin = size = sizes = source = source_indices = _
    static_high = static_low = static_lower = static_offsets = static_sizes = static_steps = _
    static_strides = static_upper = step = steps = stride = strides = sum = sym_name = _
    sym_visibility = symbol = symbols = tag = tag_indices = target = target_indices = targets = _
    then = then_arguments = true_value = type_values = unique = unsigned = upper_bound = _
    upper_bounds = value = value_type = values = visibility = weights = _

    # Those of `Failure`, which programs read from an `Op | Failure` that they know has failed.
    explain = reason = _

# For type checkers: the fields of the built-in ops, which can be read from an `Op` or a `Value`.
# Listing them, instead of declaring `__getattr__`, makes a misspelt member an error.
# tools/generate_dialects.py writes the list.

from typing import Any

_: Any

class BuiltInFields:
    __slots__ = ()

    a = acc = access = accumulated_value = actions = adjust_func_calls = after = _
    aggressive = algorithm = alignment = all_gather_dim = alloc_op = alloca = _
    allocated_buffer = allow_empty_results = allow_return_allocs_from_loops = _
    allow_unknown_ops = alternatives = anchor = any = api_version = _
    apply_cleanup = apply_cse = arg_attrs = args_interchange = arguments = _
    associated_attr = assume_dynamic_dims_match_vec_sizes = assume_verified = _
    at = attribute_names = attribute_values = avx2_lowering_strategy = b = _
    backend_config = base = base_dilations = basis = batch = batch_dims = _
    batch_group_count = batch_mean = batch_var = before = benefit = block_dims = _
    bodies = body = body_region = bounded_values = branches = _
    broadcast_dimensions = broadcast_sizes = buffer = _
    bufferize_destination_only = bufferize_function_boundaries = bypass_l1 = _
    byte_shift = c = cache = call = call_target_name = called_computations = _
    callee = carries = case_arguments = case_sizes = case_values = cases = cast = _
    channel_handle = check_parallel_regions = chipset = chunk_sizes = _
    collapse_shape_op = combiner = combining_linalg_op = combining_op = _
    comparator = compare_type = comparison_direction = complex = _
    composite_attributes = composite_regions = computation = concat_dimension = _
    cond = condition = conditions = constant = constant_type = constant_types = _
    consumers = containing_op = contraction = conversions = copy = copy_back_op = _
    cos = count = create_named_contraction = current = data_layout = _
    decomposition = deduplicate = default = default_arguments = _
    default_type_converter_region = depth = desc_handle = desc_op = _
    desired_bit_alignment = dest = dialect_name = dilations = dim = dimension = _
    dimension_numbers = dimensions = dims = _
    disable_multi_reduction_to_contract_patterns = _
    disable_transfer_permutation_map_lowering_patterns = disjoint = divisor = _
    doc = dot_dimension_numbers = dst_map = dump_alias_sets = dynamic_basis = _
    dynamic_chunk_sizes = dynamic_high = dynamic_low = dynamic_lower = _
    dynamic_nb_prefetch = dynamic_offsets = dynamic_options = dynamic_position = _
    dynamic_sizes = dynamic_steps = dynamic_strides = dynamic_upper = _
    edge_padding_high = edge_padding_low = einsum_config = elemental = elements = _
    elementwise = else_region = emit_dealloc = empty_op = epsilon = erased = _
    exact = expand_shape_op = exponent_bits = extents = extra_bindings = _
    extract_slice_op = factor = fail_if_already_divisible = _
    fail_on_payload_too_small = failure_propagation_mode = false_branch = _
    false_value = fastmath = feature_group_count = feature_index = fft_length = _
    fft_type = fill_op = filter = filter_loop = filter_operand_types = _
    filter_result_type = flag = flatten_1d_depthwise_conv = flatten_results = _
    fmr = fold_single_use_only = fold_type_extensions_into_contract = for_op = _
    forall_op = force_32bit_vector_indices = forwarded_inputs = _
    forwarded_outputs = full_unroll = func_name = function = _
    function_boundary_type_conversion = function_name = function_type = _
    fused_loop = fused_op = generate_gpu_launch = get_global = global_ = _
    grad_offset = grad_operand = grad_output = grad_scale = grid_dims = group_id = _
    group_sizes = groups = handle = handles = has_dynamic_root = has_side_effect = _
    high = high_size = ignore_dynamic_info = illegal_dialects = illegal_ops = _
    imaginary = img2col_tensor = in_bounds = in_shardings = inclusive = index_ = _
    index_bitwidth = indexing_maps = indices = indices_are_sorted = _
    infeed_config = init = init_or_alloc_op = init_value = init_values = _
    initial_state = initial_value = inits = inner_dims_pos = inner_parallel = _
    inner_perm = inner_tiles = input = input_channel = input_inst_data = _
    input_sg_data = input_sg_layout = input_to_transpose = inputs = _
    insert_after = insert_split_dimension = insertion_point = inst_data = _
    interchange = interface = interior_padding = iota_dimension = is_all = _
    is_associative = is_data_cache = is_host_transfer = is_inverted = _
    is_reverse = is_stable = is_write = isolated_from_above = _
    iteration_interval = iterator_interchange = iterator_types = k = keys = kind = _
    known_expanding_dimensions = known_nonexpanding_dimensions = layout = _
    left_side = legal_dialects = legal_ops = lhs = lhs_dilation = library_call = _
    limit_indices = linear_index = locality = locality_hint = loop = loop_ranges = _
    loops = low = low_size = lower = lower_bound = lower_bound_map = _
    lower_bound_operands = lower_bounds = lower_bounds_groups = _
    lower_bounds_map = lower_pad_like_with_insert_slice = _
    lower_unpad_like_with_extract_slice = lowering_strategy = m = made_name = _
    mantissa_bits = manual_axes = map = map_operands = mapper = mapping = mask = _
    mask_dim_sizes = mask_region = matched = matcher = matchers = _
    matmul_inner_dims_order = matmul_packed_sizes = _
    matmul_padded_sizes_next_multiple_of = max = max_iterations = _
    max_num_rewrites = max_transfer_rank = mean = memcpy_op = memory_space = _
    memref = memref_type = memrefs = mesh = message = min = module = multi_index = _
    multiway = n = name_ = native = negated = new_containing_op = new_convert_op = _
    new_op = new_ops = new_values = no_inline = nofold = nofold_flags = _
    nontemporal = nth_parent = num = num_elements = num_loops = num_threads = _
    offset = offsets = on_false = on_true = op_attrs = op_name_ = op_names = _
    operand = operand0 = operand_handle = operand_layouts = operand_number = _
    operand_values = operands_ = operands_to_promote = ops = options = otherwise = _
    otherwise_arguments = out_shardings = outer_dims_perm = outer_perm = _
    outfeed_config = output = output_channel = output_dimensions = output_image = _
    output_operand_aliases = output_shape = output_state = outputs = overflow = _
    overflow_result = pack_op = packed_num_threads = packed_op = packed_sizes = _
    packed_tile_sizes = packing_loop = pad = pad_op = pad_to_multiple_of = _
    padded = padding = padding_dimensions = padding_sizes = padding_value = _
    padding_values = parallel = param = params = parent_ = partial_conversion = _
    pass_name = pass_through_empty_handle = pass_thru = passthrough = passthru = _
    pattern = pattern_name = patterns = peel_epilogue = peel_front = peeled_loop = _
    permutation = permutation_map = pos = position = precision_config = pred = _
    predicate = preserve_handles = print_conflicts = producer = producer_op = _
    projected_permutation = promoted = punctuation = q = radices = _
    ragged_dot_dimension_numbers = rank = raw_dim_list = raw_position_list = _
    read_latency = read_only = real = reassociate_fp_reductions = reduced = _
    reduction = reduction_dim = reduction_dims = reduction_position = _
    reductions = reference = region = remainder_loop = replaced = replacement = _
    replica_groups = replicated = res = res1 = res2 = res_attrs = restrict = _
    restrict_root = result = result_ = result_accuracy = result_layouts = _
    result_number = result_tensors = result_tilings = results_ = _
    results_interchange = retained = rhs = rhs_dilation = rng_algorithm = _
    rng_distribution = root_ = root_op = rounding = scalable_sizes = scale = _
    scan_dim_size = scatter = scatter_dimension = scatter_dimension_numbers = _
    scatter_indices = scope = select = selected = selected_region_attr = _
    selected_region_param = sg_data = sg_layout = shape = sharding = sin = single = _
    size = size_hint = size_limit = sizes = skip_analysis = skip_regions = _
    slice_dims = slice_sizes = source = source_indices = source_target_pairs = _
    split_count = split_dimension = split_factor = split_linalg_op = split_list = _
    split_op = split_point = split_transfer_strategy = src_map = start_indices = _
    static_basis = static_chunk_sizes = static_high = static_inner_tiles = _
    static_input_inst_data = static_input_sg_data = static_input_sg_layout = _
    static_inst_data = static_low = static_lower = static_matmul_packed_sizes = _
    static_nb_prefetch = static_num_threads = static_offsets = _
    static_packed_sizes = static_pad_to_multiple_of = static_padding_sizes = _
    static_position = static_sg_data = static_sg_layout = static_sizes = _
    static_steps = static_strides = static_target_inst_data = _
    static_target_sg_data = static_target_sg_layout = static_threads = _
    static_tile_interchange = static_tile_sizes = static_upper = _
    static_vector_sizes = step = steps = stride = strides = string_literal = sum = _
    sym_name = sym_visibility = symbol = symbols = sync_after_distribute = tag = _
    tag_indices = tag_map = take_else_branch = target = target_indices = _
    target_inst_data = target_linalg_op = target_pack_or_un_pack_op = _
    target_sg_data = target_sg_layout = target_size = targets = tensor = _
    test_analysis_only = then = then_arguments = then_region = threads = _
    tile_interchange = tile_sizes = tiled_linalg_op = tiled_op = token = _
    total_num_threads = transformed = transformed_function = _
    transformed_module = transpose = transpose_a = transpose_op = _
    transpose_paddings = true_branch = true_value = type_param = type_values = _
    un_pack_op = unique = unique_indices = unit_diagonal = unsigned = update = _
    update_computation = updated = updated_conditions = updates = upper_bound = _
    upper_bound_map = upper_bound_operands = upper_bounds = _
    upper_bounds_groups = upper_bounds_map = use_aligned_alloc = use_alloc = _
    use_alloca = use_bare_ptr_call_conv = use_forall = use_full_tile_buffers = _
    use_full_tiles_by_default = use_generic_functions = use_global_device_ids = _
    use_local_scope = use_original_subview_size = _
    use_prescribed_tensor_shapes = use_scaling_algorithm = _
    use_vector_alignment = v1 = v2 = val = value = value_to_store = value_type = _
    values = variance = vector = vector_sizes = vectorize_nd_extract = _
    vectorize_padding = verify_non_zero_trip = version = visibility = warp_size = _
    weights = window_dilations = window_dimensions = window_reversal = _
    window_strides = with_zip_shortest = writable = x = y = _

    # Those of `Failure`, which programs read from an `Op | Failure` that they know has failed.
    explain = reason = _

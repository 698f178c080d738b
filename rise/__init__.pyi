from .binding import (
    alpha_equal as alpha_equal,
    free_variables as free_variables,
    fresh as fresh,
    substitute as substitute,
)
from .building import (
    add as add,
    as_scalar as as_scalar,
    as_vector as as_vector,
    as_vector_aligned as as_vector_aligned,
    div as div,
    fst as fst,
    generate as generate,
    id_ as id_,
    idx as idx,
    join as join,
    let as let,
    make_pair as make_pair,
    map_ as map_,
    map_par as map_par,
    map_seq as map_seq,
    map_seq_unroll as map_seq_unroll,
    mul as mul,
    pad_clamp as pad_clamp,
    pad_cst as pad_cst,
    program as program,
    reduce as reduce,
    reduce_seq as reduce_seq,
    reduce_seq_unroll as reduce_seq_unroll,
    slide as slide,
    snd as snd,
    split as split,
    sub as sub,
    to_mem as to_mem,
    transpose as transpose,
    unzip as unzip,
    vector_from_scalar as vector_from_scalar,
    zip_ as zip_,
)
from .c.errors import CompileError as CompileError
from .c.kernels import Kernel as Kernel, compile_c as compile_c, to_c as to_c
from .evaluation import evaluate as evaluate
from .inference import infer as infer
from .locations import (
    applied as applied,
    argument as argument,
    argument_of as argument_of,
    at_innermost as at_innermost,
    at_outermost as at_outermost,
    body as body,
    fmap as fmap,
    function as function,
    in_lambda as in_lambda,
    is_scalar_map as is_scalar_map,
    map_nest as map_nest,
)
from .lowering import lower_to_c as lower_to_c
from .normal_forms import benf as benf, cnf as cnf, dfnf as dfnf, rnf as rnf, steps as steps
from .packing import copy as copy, copy_in_panels as copy_in_panels, store as store
from .reordering import reorder as reorder
from .rules import (
    beta_reduction as beta_reduction,
    block_reduce as block_reduce,
    eta_reduction as eta_reduction,
    fission_reduce as fission_reduce,
    fuse_reduce_map as fuse_reduce_map,
    map_fission as map_fission,
    map_fusion as map_fusion,
    parallel as parallel,
    split_join as split_join,
    unroll as unroll,
    vectorize as vectorize,
)
from .terms import (
    App as App,
    Lambda as Lambda,
    Literal as Literal,
    Primitive as Primitive,
    Term as Term,
    Var as Var,
    spine as spine,
)
from .tiling import interchange as interchange, tile as tile
from .types import (
    Array as Array,
    Function as Function,
    Index as Index,
    Pair as Pair,
    RiseTypeError as RiseTypeError,
    Scalar as Scalar,
    Type as Type,
    Vector as Vector,
    f32 as f32,
)

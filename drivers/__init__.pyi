from .greedy import greedy as greedy
from .mlir.canonicalize import canonicalize as canonicalize, canonicalizer as canonicalizer
from .mlir.conversion.converter import TypeConverter as TypeConverter
from .mlir.conversion.driver import convert as convert
from .mlir.cse import cse as cse
from .mlir.dataflow import (
    cone as cone,
    enclosing as enclosing,
    producer as producer,
    users as users,
)
from .mlir.dce import dce as dce
from .mlir.folding import fold as fold, simplifies as simplifies
from .mlir.keeping import keeping as keeping
from .mlir.licm import loop_invariant_code_motion as loop_invariant_code_motion
from .mlir.pipelines.building import pipeline as pipeline
from .mlir.pipelines.registry import known_passes as known_passes, register_pass as register_pass
from .mlir.selection import select as select
from .mlir.specialize.driver import specialize as specialize
from .mlir.symbol_dce import symbol_dce as symbol_dce
from .mlir.upstream.passes import mlir_opt as mlir_opt
from .one_shot import one_shot as one_shot
from .saturation.driver import Saturation as Saturation, saturate as saturate
from .searching.alternatives import at_place as at_place, each_place as each_place, grid as grid
from .searching.driver import search as search
from .searching.records import (
    Candidate as Candidate,
    SearchProgress as SearchProgress,
    SearchResult as SearchResult,
)

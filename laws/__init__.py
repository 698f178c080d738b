"""Property tests and proofs for your rules and strategies: generators, laws and checks."""

try:
    import hypothesis as _hypothesis  # noqa: F401
except ImportError as _error:
    raise ImportError(
        "stratagem.laws needs Hypothesis: pip install 'stratagem[laws]'", name="hypothesis"
    ) from _error

from .catalogue import Law, check_laws, laws_for
from .checks import check_confluent, check_ends, check_idempotent, check_valid
from .equations import check_equation
from .meaning import check_meaning
from .mlir_generator import programs
from .proofs.firings import ProofReport, check_proved
from .proofs.patterns import prove_pattern
from .proofs.programs import prove
from .proofs.results import Proof
from .reports import Counterexample, Report, Undefined, Vacuous
from .strategy_generator import strategies
from .tree_generator import trees

__all__ = [
    "Counterexample",
    "Law",
    "Proof",
    "ProofReport",
    "Report",
    "Undefined",
    "Vacuous",
    "check_confluent",
    "check_ends",
    "check_equation",
    "check_idempotent",
    "check_laws",
    "check_meaning",
    "check_proved",
    "check_valid",
    "laws_for",
    "programs",
    "prove",
    "prove_pattern",
    "strategies",
    "trees",
]

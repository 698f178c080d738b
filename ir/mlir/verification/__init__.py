"""The verifier. It follows MLIR's rules, and uses MLIR's messages."""

from .diagnostics import Diagnostic as Diagnostic, VerifyError as VerifyError
from .verifier import verify as verify

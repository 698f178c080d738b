"""Checking that an SSA program is valid, by MLIR's rules and in MLIR's words."""

from .diagnostics import Diagnostic as Diagnostic, VerifyError as VerifyError
from .verifier import verify as verify

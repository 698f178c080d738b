"""Checking that an SSA program is valid, by MLIR's rules and in MLIR's words."""

from .diagnostics import Diagnostic, VerifyError
from .verifier import verify

__all__ = ["Diagnostic", "VerifyError", "verify"]

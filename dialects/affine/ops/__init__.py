"""The syntax, builders and verifiers of affine's ops."""

from . import arithmetic, control, memory  # noqa: F401

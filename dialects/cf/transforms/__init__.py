"""Rewrites of cf ops that run only on request, not in `canonicalize`."""

"""Rewrites of func ops that run only on request, not in `canonicalize`."""

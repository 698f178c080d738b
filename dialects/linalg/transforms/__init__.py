"""Transforms of structured ops. They run only on request, not in `canonicalize`."""

"""Loop transforms and the lowering to cf. They run only on request, not in `canonicalize`."""

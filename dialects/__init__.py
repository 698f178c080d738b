"""The built-in dialects, one package each: `from stratagem.dialects import arith`.

In each, `ops` defines the ops, `folds` evaluates them on constants (unless the ops have their own
`fold`), `rules` has what `canonicalize` applies, and `transforms` what runs only on request.
"""

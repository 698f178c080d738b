"""The interpreter that runs each `pdl.pattern` as a rule."""

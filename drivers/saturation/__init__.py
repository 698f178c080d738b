"""Equality saturation, with egglog as the e-graph."""

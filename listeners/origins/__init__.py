"""Where an op, a value or a tree node came from."""

from .chain import Origin as Origin, origin as origin

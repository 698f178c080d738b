"""Finding the rewrites that created or changed an op, a value or a tree node."""

from .chain import Origin as Origin, origin as origin

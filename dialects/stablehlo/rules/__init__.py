"""The canonicalization rules of stablehlo, which also form the group `simplify`."""

from ....strategies import Group
from . import chains, folds, identities

simplify = Group("stablehlo", *identities.RULES, *chains.RULES, *folds.RULES)

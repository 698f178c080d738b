# isort: split
# The imports below are written by tools/generate_dialects.py.
from .generated import PoisonAttr as PoisonAttr, unreachable as unreachable
from .ops import poison as poison

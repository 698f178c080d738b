# isort: split
# The imports below are written by tools/generate_dialects.py.
from .generated import PoisonAttr as PoisonAttr, poison as poison, unreachable as unreachable

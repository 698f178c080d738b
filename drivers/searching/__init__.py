"""Trying many strategies on one program, and keeping the cheapest result."""

from .alternatives import at_place, each_place, grid
from .driver import search
from .records import Candidate, SearchProgress, SearchResult

__all__ = [
    "Candidate",
    "SearchProgress",
    "SearchResult",
    "at_place",
    "each_place",
    "grid",
    "search",
]

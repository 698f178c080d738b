"""Trying many strategies on one program, and keeping the cheapest result."""

from .alternatives import at_place as at_place, each_place as each_place, grid as grid
from .driver import search as search
from .records import (
    Candidate as Candidate,
    SearchProgress as SearchProgress,
    SearchResult as SearchResult,
)

"""Programs as lines of text, and rewrites as changes to those lines."""

from .hunks import Hunk as Hunk, Line as Line
from .listings import Lines as Lines

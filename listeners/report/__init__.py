"""A page that steps through a run."""

from .listener import Report as Report

"""`Report`: an HTML page that steps through the rewrites of a run."""

from .listener import Report as Report

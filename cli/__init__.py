"""The `stratagem` command."""

from ..ir.exports import deferred

if not deferred(__name__):
    from .command import main

__all__ = ["main"]

"""Immutable programs: handles into your own trees and into MLIR, and MLIR's text.

Types and attributes are in `stratagem.ir.attributes`, and the means to define ops in
`stratagem.ir.kit`.
"""

# isort: off
# The handles of SSA refer to each other, and must be entered by way of `Op`.
from .ssa.op import Op, build

# isort: on
from .attributes import Attribute, Location, Type
from .errors import IRError, StrategyFailed
from .events import Event, Listener
from .exports import deferred
from .failure import Failure
from .handle import Handle
from .ssa.drafts import Argument, BlockDraft, Draft
from .ssa.structure import Block, Region
from .ssa.value import Value

if not deferred(__name__):
    from .compare import equivalent
    from .graphs import to_dot
    from .text import (
        ParseError,
        parse,
        parse_attribute,
        parse_file,
        parse_location,
        parse_type,
        to_text,
    )
    from .tree.cursor import Cursor
    from .tree.shapes import DATA, register_data, register_tree
    from .verification import VerifyError, verify

__all__ = [
    "DATA",
    "Argument",
    "Attribute",
    "Block",
    "BlockDraft",
    "Cursor",
    "Draft",
    "Event",
    "Failure",
    "Handle",
    "IRError",
    "Listener",
    "Location",
    "Op",
    "ParseError",
    "Region",
    "StrategyFailed",
    "Type",
    "Value",
    "VerifyError",
    "build",
    "equivalent",
    "parse",
    "parse_attribute",
    "parse_file",
    "parse_location",
    "parse_type",
    "register_data",
    "register_tree",
    "to_dot",
    "to_text",
    "verify",
]

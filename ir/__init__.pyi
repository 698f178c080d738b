from . import attributes as attributes, kit as kit
from .compare import equivalent as equivalent
from .core.errors import (
    IRError as IRError,
    StrategyFailed as StrategyFailed,
    ToolError as ToolError,
)
from .core.events import Event as Event, Listener as Listener
from .core.failure import Failure as Failure
from .core.handle import Handle as Handle
from .core.history import Version as Version
from .dot import to_dot as to_dot
from .mlir.attributes import Attribute as Attribute, Location as Location, Type as Type
from .mlir.ssa.captures import captured_values as captured_values
from .mlir.ssa.drafts import Argument as Argument, BlockDraft as BlockDraft, Draft as Draft
from .mlir.ssa.op import Op as Op, build as build
from .mlir.ssa.references import symbol_users as symbol_users
from .mlir.ssa.structure import Block as Block, Region as Region
from .mlir.ssa.symbols import lookup_symbol as lookup_symbol
from .mlir.ssa.value import Value as Value
from .mlir.text import (
    ParseError as ParseError,
    parse as parse,
    parse_attribute as parse_attribute,
    parse_file as parse_file,
    parse_location as parse_location,
    parse_type as parse_type,
    to_text as to_text,
)
from .mlir.verification import VerifyError as VerifyError, verify as verify
from .tree.cursor import Cursor as Cursor
from .tree.registry import register_data as register_data
from .tree.shapes import DATA as DATA, register_tree as register_tree
from .tree.splice import Splice as Splice

"""MLIR, in layers. Each imports only those before it in this list:

- `attributes`: types, attributes and locations
- `store`: the persistent table of nodes, and the editor that makes a new version of it
- `ssa`: `Op`, `Value`, `Block`, `Region`, drafts and checked edits
- `text`: the parser and the printer
- `kit`: defining ops and types
- `verification`: the verifier
"""

# isort: off
from typing import Any

from . import hooks
from .ssa import op as op  # the handles refer to each other, and load only in this order
from .text import parse_attribute, parse_location, parse_type, to_text


def _first_edit_events(*arguments: Any) -> Any:
    from .ssa.events import EditEvents  # late, since only listeners need events

    hooks.edit_events = EditEvents
    return EditEvents(*arguments)


hooks.parse_type = parse_type
hooks.parse_attribute = parse_attribute
hooks.parse_location = parse_location
hooks.to_text = to_text
hooks.edit_events = _first_edit_events

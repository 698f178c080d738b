"""The verifier's diagnostics."""

from collections.abc import Sequence

from attrs import frozen

from ...core.errors import IRError
from ..attributes import Location
from ..ssa.op import Op


@frozen
class Diagnostic:
    """An error about one op, with notes at other locations."""

    op: Op
    message: str
    notes: tuple[tuple[Location, str], ...] = ()

    @property
    def location(self) -> Location:
        return self.op.location

    def __str__(self) -> str:
        notes = (location.diagnostic(note, "note") for location, note in self.notes)
        return "\n".join([self.location.diagnostic(self.message), *notes])


def op_error(op: Op, message: str, *notes: tuple[Location, str]) -> Diagnostic:
    """A diagnostic whose message completes "'dialect.name' op ..."."""
    return Diagnostic(op, f"'{op.name}' op {message}", notes)


class VerifyError(IRError):
    """A program is invalid. `op`, `location` and `message` are those of `diagnostics[0]`."""

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(tuple(diagnostics))
        self.diagnostics = tuple(diagnostics)
        self.op = diagnostics[0].op
        self.location = diagnostics[0].location
        self.message = diagnostics[0].message

    def __str__(self) -> str:
        text = "\n".join(map(str, self.diagnostics))
        return f"{text}\nnote: in rule '{self.rule}'" if self.rule else text

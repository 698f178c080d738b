"""`check_proved`: proving each firing of some rules on generated programs."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import frozen

from ...drivers.options import Rules
from ...ir import IRError, Op, to_text, verify
from ...ir.core.isolation import checked_timeout
from ...listeners.diff.source import Show
from ...strategies.expression import as_source
from ..generator import Inputs
from ..reports import Report, Vacuous
from ..search import CaseFailed, TestCase, search
from ..strategy_generator import nonempty_rules
from .programs import compare, prepared, require_z3
from .results import Deadline, Proof


@frozen
class ProofReport(Report):
    """The statistics of `check_proved`. A firing that was generated several times counts once."""

    proved: int
    """The number of firings that were proved."""
    unknown: int
    """The number of firings that were neither proved nor refuted."""
    reasons: Mapping[str, str]
    """For each rule that has unknown firings, the reason for the first."""

    def __str__(self) -> str:
        counts = f"{self.proved} firings proved, {self.unknown} unknown"
        heading = f"{self.claim}: {counts}, in {self.cases} cases (seed={self.seed})"
        return "\n  ".join([heading, *(f"{rule}: {why}" for rule, why in self.reasons.items())])


def check_proved(
    rules: Rules,
    inputs: Inputs,
    *,
    timeout: float | None = 2.0,
    poison: bool = True,
    show: Show | None = None,
    cases: int = 200,
    seed: int = 0,
) -> ProofReport:
    """Prove that each rule, wherever it fires in the MLIR `inputs`, refines the program.

    The programs are samples, but each proof is for all arguments, and may take `timeout` seconds.
    A refutation raises `Counterexample`, and a rule with no proved firing raises `Vacuous`. Other
    unknown firings are only counted, so assert that `report.unknown` is 0 if you need that.

    A rule's operands may be any values, so arguments may be poison, unless `poison` is false.
    """
    __tracebackhide__ = True
    require_z3()
    rule_list, timeout = nonempty_rules(rules), checked_timeout(timeout)
    proofs: dict[tuple[str, str, str], Proof] = {}

    def test(case: TestCase) -> None:
        if not isinstance(case.start, Op):
            raise TypeError("check_proved works only on MLIR: use check_meaning on other programs")
        if not (rewrites := list(case.rewrites(rule_list))):
            return
        before, text = prepared(case.start.root), to_text(case.start.root)
        for rule, _, result in rewrites:
            case.tested.add(as_source(rule))
            details = {"rule": rule, "output": result}
            if (key := (str(rule), text, to_text(after := result.root))) not in proofs:
                try:
                    verify(after)
                except IRError as error:
                    raise CaseFailed(details | {"problem": str(error)}) from None
                proofs[key] = compare(
                    before, prepared(after), Deadline.after(timeout), poison=poison
                )
            if (proof := proofs[key]).status == "refuted":
                values = {"value before": proof.before, "value after": proof.after}
                raise CaseFailed(details | {"with": proof.arguments} | values)

    report = search(f"{rules} keeps meaning", test, rule_list, inputs, cases, seed, show)
    reasons: dict[str, str] = {}
    for (name, _, _), proof in proofs.items():
        if not proof:
            reasons.setdefault(name, proof.reason)
    proved = [name for (name, _, _), proof in proofs.items() if proof]
    for name in reasons:
        if name not in proved:
            problem = f"no firing of {name} was proved: {reasons[name]}"
            raise Vacuous(f"nothing shows that {report.claim}: {problem} (seed={seed})")
    counts = len(proved), len(proofs) - len(proved), reasons
    return ProofReport(report.claim, report.cases, report.fired, report.set_aside, seed, *counts)

"""`prove_pattern`: proving a PDL pattern for all constants, at each type that it can match.

An instance is a function of the ops that the pattern matches. A constant whose value is open holds
a placeholder while the pattern rewrites it, and then becomes an argument that is never poison.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from attrs import evolve

from ...backends.boundary import element_of as runtime_type
from ...dialects import builtin, func, pdl
from ...dialects.arith.ops.elements import from_bits
from ...dialects.pdl.interpreter.loader import Library, patterns_of
from ...dialects.pdl.interpreter.model import Pattern
from ...dialects.pdl.interpreter.natives import LABEL
from ...drivers.options import Rules, flatten
from ...ir import Argument, BlockDraft, IRError, Op, Type, build, to_text
from ...ir.core.scalars import from_numpy
from ...ir.mlir.attributes import IntegerType, StringAttr, UnitAttr, bf16, f16, f32, f64, index
from ...strategies import Strategy
from .matches import Match, matches
from .programs import compare, prepared, prove_all, require_z3
from .results import Deadline, Proof, Undecided


def prove_pattern(
    pattern: Rules | str | os.PathLike[str] | Op,
    *,
    widths: Iterable[int] = range(1, 65),
    timeout: float | None = 60.0,
) -> Proof:
    """Prove that a PDL pattern refines what it matches, for all arguments and all constants.

    `pattern` is a rule or a group from `pdl.load`, or anything that `pdl.load` takes. A type that
    it leaves open is tried as an integer of each of the `widths`, as `index`, and as `f16`, `bf16`,
    `f32` and `f64`. So are the predicates and flags that it leaves open. `timeout` is in seconds,
    for the whole call.
    """
    require_z3()
    deadline, sizes = Deadline.after(timeout), [from_numpy(each) for each in widths]
    if not sizes or not all(type(each) is int and each > 0 for each in sizes):
        raise ValueError(f"widths must be positive integers, not {widths!r}")
    types = [*map(IntegerType, dict.fromkeys(sizes)), index, f16, bf16, f32, f64]
    rules = flatten(pdl.load(pattern) if isinstance(pattern, str | os.PathLike | Op) else pattern)
    patterns = list(patterns_of(rules))
    if len(patterns) < len(rules):
        raise TypeError("prove_pattern takes PDL patterns: use check_proved for other rules")
    if not patterns:
        raise ValueError("there are no patterns to prove")
    jobs = [partial(_prove_pattern, *pair, types) for pair in zip(rules, patterns)]
    names = ", ".join(each.name for each in patterns)
    return prove_all(jobs, deadline, f"{names}, for all arguments and constants")


def _prove_pattern(
    rule: Strategy, pattern: Pattern, types: list[Type], deadline: Deadline
) -> Proof:
    try:
        for inst in pattern.rewrite:
            if inst.kind in ("apply_native_rewrite", "rewrite") and inst.name != LABEL:
                raise Undecided(f"the native rewrite '{inst.name}' has no meaning in proofs")
            if inst.kind in ("replace", "erase") and inst.inputs[0] != pattern.root:
                raise Undecided("it changes an op other than its root")
        # A constraint only narrows the matches, so a proof without it is also one with it.
        kept = (i for i in pattern.match if i.kind != "apply_native_constraint" or i.outputs)
        loose = evolve(pattern, match=tuple(kept))
        (unconstrained,) = Library((loose,), {}, {}, {}).rules.values()
        unknown, count = None, 0
        for match in matches(loose, types, deadline):
            count += 1
            proof = _prove_match(rule, unconstrained, match, deadline)
            if proof.status == "refuted":
                return evolve(proof, reason=f"in {pattern.name}, {proof.reason}")
            if not proof and unknown is None:
                unknown = proof.reason
        if unknown or not count:
            raise Undecided(unknown or "it matches no valid ops on scalars")
    except Undecided as reason:
        raise type(reason)(f"in {pattern.name}, {reason}") from None
    return Proof("proved", pattern.name)


def _prove_match(
    rule: Strategy, unconstrained: Strategy, match: Match, deadline: Deadline
) -> Proof:
    symbols = {f"constant {n}": type_ for n, type_ in match.constants.items()}
    start = match.build(
        {n: StringAttr(name, type_) for n, (name, type_) in zip(match.constants, symbols.items())}
    )
    where = f"with {match}"
    try:
        end = unconstrained(start)
        if not end:
            return Proof("unknown", f"{where}, it does not apply: {end.reason}")
        before, after = (prepared(_with_arguments(each.root, symbols)) for each in (start, end))
    except IRError as error:
        problem = getattr(error, "message", error)
        return Proof("unknown", f"{where}, it makes an invalid program: {problem}")
    proof = compare(before, after, deadline, poison=True)
    if proof.arguments is not None:
        # Confirm it with real constants, and with the pattern's constraints.
        values = proof.arguments[len(proof.arguments) - len(symbols) :]
        start = match.build(
            {
                n: from_bits([runtime_type(type_).bits(value)], type_).head.properties["value"]  # type: ignore[index]
                for (n, type_), value in zip(match.constants.items(), values)
            }
        )
        try:
            end = rule(start)
        except pdl.PatternError as error:
            return Proof("unknown", f"{where}, {error.message}")
        proof = (
            compare(prepared(start.root), prepared(end.root), deadline, poison=True)
            if end
            else Proof("proved", "")
        )
        if proof.status == "refuted":
            texts = (to_text(next(each.root.children())).rstrip() for each in (start, end.unwrap()))
            return evolve(proof, reason="{}\n{}\nbecomes\n{}".format(proof.reason, *texts))
        return Proof("unknown", f"{where}, it relies on a native constraint, which has no meaning")
    return evolve(proof, reason=f"{where}, {proof.reason.removeprefix('in @main, ')}")


def _with_arguments(module: Op, symbols: Mapping[str, Type]) -> Op:
    """Turn each placeholder into an argument, after the others."""
    function = next(module.children())
    inputs, results = function.function_type.inputs, function.function_type.results
    arguments = [Argument(each) for each in (*inputs, *symbols.values())]
    named = dict(zip(symbols, arguments[len(inputs) :]))
    known: dict[Any, Any] = dict(zip(function.body.entry.arguments, arguments))
    drafts = []
    for op in function.children():
        if (
            op.name == "arith.constant"
            and isinstance(op.value, StringAttr)
            and op.value.value in named
        ):
            if op.type is not named[op.value.value].type:
                raise IRError(f"a constant of the type '{op.type}' holds one of another type")
            known[op.result] = named[op.value.value]
        else:
            drafts.append(op.clone(known))
            known.update(zip(op.results, drafts[-1].results))
    marks: list[dict[str, object]] = [{}] * len(inputs) + [{"llvm.noundef": UnitAttr()}] * len(
        symbols
    )
    types = [each.type for each in arguments]
    main = func.func("main", types, results, BlockDraft(drafts, arguments), arg_attrs=marks)
    return build(builtin.module([main]))

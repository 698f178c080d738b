"""`prove`: pairing the functions of two programs, and proving each pair."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec

from ...backends.expansions import expanded
from ...ir import Op, equivalent, verify
from ...ir.mlir.attributes import SymbolRefAttr
from .elements import reached
from .results import Deadline, OutOfTime, Proof, Undecided

_MAX_NAMES = 5


def prove(before: Op, after: Op, *, timeout: float | None = 10.0, poison: bool = False) -> Proof:
    """Decide whether each function of `after` refines its namesake in `before`, for all arguments.

    It refines it if it has the same outcome, except that undefined behaviour may become anything,
    and a poison result any value. With `poison`, an argument may be poison too, unless it is marked
    `llvm.noundef`.

    Each program is a module or a function, and is verified first. `timeout` is in seconds, for the
    whole call. A refutation has been confirmed by running both functions.
    """
    require_z3()
    deadline = Deadline.after(timeout)
    return compare(prepared(before), prepared(after), deadline, poison=poison)


def require_z3() -> None:
    if find_spec("z3") is None:
        raise ImportError("proofs need Z3: pip install 'stratagem[proofs]'", name="z3")


def prepared(program: Op) -> Op:
    """The module or function, verified and with users' ops expanded. Any other op is its root."""
    if not isinstance(program, Op):
        raise TypeError(f"expected an Op, such as `parse` returns, not {type(program).__name__}")
    if program.is_vacant or program.name not in ("builtin.module", "func.func"):
        program = program.root
    verify(program.root)  # a function may call others
    return expanded(program)


def compare(
    before: Op, after: Op, deadline: Deadline, *, poison: bool, only_changed: bool = False
) -> Proof:
    """`prove`, for prepared programs.

    With `only_changed`, a function is trusted if it and those that it may call are equal. A caller
    may pass poison, so a proof of its callee is not enough.
    """
    (old, old_rest), (new, new_rest) = _contents(before), _contents(after)
    jobs: list[Callable[[Deadline], Proof]] = []
    names = []
    changed = {
        op
        for name, op in old.items()
        if not (only_changed and name in new and equivalent(op, new[name]))
    }
    for name in {**old, **new}:
        first, second = old.get(name), new.get(name)
        if first and second:
            is_declared = not (first.body.entry or second.body.entry)
            if not is_declared and changed and not changed.isdisjoint(reached(first)):
                jobs.append(partial(_prove_function, name, first, second, poison))
                names.append(name)
        elif (only := first or second) and only.body.entry and only.sym_visibility != "private":
            side = "second" if first else "first"
            jobs.append(partial(_unknown, f"the {side} program has no function {name}"))
    for ours, theirs in (old_rest, new_rest), (new_rest, old_rest):
        for n, op in enumerate(ours):
            if n >= len(theirs) or not equivalent(op, theirs[n]):
                problem = f"{op.ir_describe()} differs, and is not a 'func.func'"
                jobs.append(partial(_unknown, problem))
                break
    if not names and not only_changed:
        jobs.append(partial(_unknown, "the programs have no function with a body in common"))
    more = len(names) - _MAX_NAMES
    listed = ", ".join(names[:_MAX_NAMES]) + f" and {more:,} more" * (more > 0)
    return prove_all(jobs, deadline, f"{listed}, for all arguments")


def prove_all(jobs: Sequence[Callable[[Deadline], Proof]], deadline: Deadline, claim: str) -> Proof:
    """The first refutation, or else the first unknown, or else a proof of `claim`.

    One hard job must not hide the refutation of a later one. So each has a share of the time, and
    those that used it up then share what is left.
    """
    unknown: dict[int, Proof] = {}
    pending = list(enumerate(jobs))
    for is_last in False, True:
        tried, pending = pending, []
        for position, (n, job) in enumerate(tried):
            try:
                proof = job(deadline.share(len(tried) - position))
            except Undecided as reason:
                proof = Proof("unknown", str(reason))
                if isinstance(reason, OutOfTime):
                    pending.append((n, job))
                    proof = unknown[n] if is_last else proof
            if proof.status == "refuted":
                return proof
            unknown[n] = proof
    return next((each for each in unknown.values() if not each), Proof("proved", claim))


def _unknown(reason: str, _: Deadline) -> Proof:
    return Proof("unknown", reason)


def _prove_function(name: str, before: Op, after: Op, poison: bool, deadline: Deadline) -> Proof:
    from .smt.refinement import decide

    if before.function_type != after.function_type:
        types = f"{before.function_type} to {after.function_type}"
        raise Undecided.at(after, f"has changed the type of {name} from {types}")
    try:
        return decide(name, before, after, poison, deadline)
    except Undecided as reason:
        raise type(reason)(f"in {name}, {reason}") from None


def _contents(program: Op) -> tuple[dict[str, Op], list[Op]]:
    """The functions, by their paths through any nested modules, and the other ops of modules."""
    functions: dict[str, Op] = {}
    rest: list[Op] = []
    levels = [("", list(program.children()) if program.name == "builtin.module" else [program])]
    for prefix, ops in levels:
        unnamed = 0
        for op in ops:
            if op.name == "func.func":
                functions[f"{prefix}{SymbolRefAttr(op.sym_name)}"] = op
            elif op.name == "builtin.module":
                unnamed += op.sym_name is None
                title = f"module {unnamed}" if op.sym_name is None else SymbolRefAttr(op.sym_name)
                levels.append((f"{prefix}{title}::", list(op.children())))
            else:
                rest.append(op)
    return functions, rest

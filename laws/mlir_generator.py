"""`programs`: a generator of valid MLIR modules.

A term is an expression, and equal subterms become one SSA value. A variable is an index into the
values in scope, so a subterm stays valid wherever it is moved.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import Any

from ..dialects import arith, func, scf
from ..ir import Argument, BlockDraft, Draft, IRError, Op, Type, build
from ..ir.mlir.attributes import as_type, i1, index
from ..ir.mlir.kit.builder import Builder
from ..ir.mlir.kit.enums import Enum, Flags
from ..ir.mlir.kit.fields import REQUIRED, Arity, OperandField, Property, Span, Typed
from ..ir.mlir.store.registry import definition
from .generator import Generator
from .literals import numbers
from .tensor_generator import DIALECTS, tensor_programs
from .terms import Domain, Form, Sort, Term

TYPES = ("i32", "i8", "i1", "i64", "index", "f32", "f64")
_ARITH = """addi subi muli andi ori xori shli shrsi shrui divsi divui remsi remui ceildivsi
    ceildivui floordivsi minsi maxsi minui maxui cmpi select extsi extui trunci index_cast
    negf addf subf mulf divf minimumf maximumf cmpf extf truncf sitofp uitofp fptosi fptoui"""
OPS = (*(f"arith.{name}" for name in _ARITH.split()), "scf.if", "scf.for")

_POSITIONS = Domain((0, 1, 2), lambda n: n if type(n) is int and 0 <= n <= 2 else None)
_BOUNDS = {"lower": (0, 1, 2, -1), "upper": (0, 1, 2, 3, 4, 5, 7, 8), "step": (1, 2, 3)}


def programs(
    ops: Iterable[Any] | None = None,
    types: Iterable[Type | str] | None = None,
    *,
    flags: bool = False,
    depth: int = 4,
) -> Generator:
    """Generate modules with one function, `@main`, of constants and `ops` on scalars of `types`.

    Give each op by its name or its class. It may be `scf.for`, `scf.if`, or any defined op that has
    no variadic or optional operands or results, and whose required properties are all enums. With
    `flags`, ops may have flags such as `nsw`. Loops have few iterations.

    If `ops` has the name of the dialect "tensor", "linalg" or "stablehlo", or some of their ops,
    the programs are on tensors and have no undefined behaviour. `types` are then tensor types, or
    element types (by default `f32` and `i32`) for small tensors of several shapes.
    """
    if isinstance(ops, str) or isinstance(types, str):
        raise TypeError("programs() takes a list of ops and a list of types")
    names = OPS if ops is None else [getattr(op, "op_name", op) for op in ops]
    on_tensors = any(str(name).partition(".")[0] in DIALECTS for name in names)
    if types is None:
        types = ("f32", "i32") if on_tensors else TYPES
    chosen = tuple(dict.fromkeys(map(as_type, types)))
    if not chosen:
        raise ValueError("programs() needs at least one type")
    if on_tensors:
        return tensor_programs([*map(str, names)], chosen, depth)
    forms: dict[Sort, list[Form]] = {
        type_: [
            Form("variable", (), type_, _POSITIONS),
            Form("arith.constant", (), type_, numbers(type_)),
        ]
        for type_ in (*chosen, i1)
    }
    for name in names:
        found = _forms(name, chosen, flags)
        if not found and ops is not None and name != "arith.constant":
            raise ValueError(f"'{name}' cannot be made of the types {', '.join(map(str, chosen))}")
        for type_, form in found:
            forms[type_].append(form)
    for bound, values in _BOUNDS.items():
        forms[bound] = [Form("arith.constant", (), index, Domain(values))]
    # The payload is the number of parts that are returned. The other parts are dead code.
    shapes = [(1, 1)] * 6 + [(2, 2), (2, 1)]
    results = [t for t in (*chosen, i1) if t in chosen or len(forms[t]) > 2]
    forms["function"] = [
        Form("func.func", (type_,) * count, returned, variant=(count, returned), depth=0)
        for count, returned in shapes
        for type_ in dict.fromkeys(results)
    ]
    return Generator("programs()", "function", forms, depth, _module)


@cache
def _forms(name: str, types: tuple[Type, ...], flags: bool) -> list[tuple[Type, Form]]:
    """Return a form for each valid signature of an op, with its result type."""
    if name == "scf.if":
        return [(t, Form(name, (i1, t, t))) for t in types]
    if name == "scf.for":
        return [(t, Form(name, (*_BOUNDS, *[t] * 2 * n), variant=n)) for t in types for n in (1, 2)]
    if name == "arith.constant":
        return []
    known = definition(name) if isinstance(name, str) else None
    if known is None:
        raise ValueError(f"there is no definition of an op {name!r}")
    builder, found = Builder(known.ir_schema), []
    fields = builder.parameters
    for choice in product(*(_choices(name, field, types, flags) for field in fields)):
        draft = Draft.__new__(Draft)
        try:
            builder.build(draft, {field.name: value for field, value in zip(fields, choice)})
        except IRError:
            continue
        parts = tuple(operand.type for operand in draft.operands)
        for position, type_ in enumerate(draft.head.types):
            if type_ in (*types, i1):
                variant = (draft.head.properties, position)
                found.append((type_, Form(name, parts, (draft.head, position), variant=variant)))
    return found


def _choices(name: str, field: Any, types: Sequence[Type], flags: bool) -> Sequence[Any]:
    if isinstance(field, Typed) and field.arity is Arity.ONE:
        accepted = [t for t in types if field.constraint.accepts(t)] or [i1]
        return list(map(Argument, accepted)) if isinstance(field, OperandField) else accepted
    if isinstance(field, Property) and isinstance(field.kind, Flags) and flags:
        return [(), *field.kind.flags]
    if isinstance(field, Property | Span) and field.default is not REQUIRED:
        return [field.default]
    if isinstance(field, Property) and isinstance(field.kind, Enum):
        return field.kind.cases
    raise ValueError(f"programs() cannot make up the {field} of '{name}'")


def _module(term: Term) -> Op:
    arguments: dict[tuple[Type, int], Argument] = {}
    body = _BlockBuilder(arguments, (), {})
    values = [body.value(part) for part in term.parts][: term.form.payload]
    block = BlockDraft([*body.ops, func.return_(values)], arguments.values())
    main = func.func("main", [each.type for each in block.arguments], body=block)
    return build(Draft("builtin.module", regions=[BlockDraft([main])]))


class _BlockBuilder:
    """Builds the ops of one block from terms."""

    def __init__(
        self,
        arguments: dict[tuple[Type, int], Argument],
        variables: tuple[Argument, ...],
        cache: dict[Any, Draft],
    ) -> None:
        self.arguments = arguments  # the function's arguments, added on first use
        self.variables = variables  # the arguments of enclosing loops, innermost first
        self.cache = cache
        self.ops: list[Draft] = []
        self.region_ops: list[tuple[Term, Draft]] = []

    def value(self, term: Term) -> Any:
        form = term.form
        if form.name == "variable":
            in_scope = [each for each in self.variables if each.type is form.payload]
            if term.value < len(in_scope):
                return in_scope[term.value]
            key = (form.payload, term.value - len(in_scope))
            return self.arguments.setdefault(key, Argument(form.payload))
        if form.name in ("scf.if", "scf.for"):
            draft = next((cache for seen, cache in self.region_ops if seen.same(term)), None)
            if draft is None:
                draft = self.branch(*term.parts) if form.name == "scf.if" else self.loop(term)
                self.region_ops.append((term, draft))
                self.ops.append(draft)
            return draft.results[0]
        head, position = (
            (arith.constant(term.value, form.payload).head, 0) if form.domain else form.payload
        )
        operands = tuple(map(self.value, term.parts))
        if (head, operands) not in self.cache:
            self.cache[head, operands] = Draft.__new__(Draft).ir_fill(head, operands)
            self.ops.append(self.cache[head, operands])
        return self.cache[head, operands].results[position]

    def branch(self, condition: Term, then: Term, otherwise: Term) -> Draft:
        return scf.if_(self.value(condition), self.inner([then]), self.inner([otherwise]))

    def loop(self, term: Term) -> Draft:
        count = (len(term.parts) - 3) // 2
        lower, upper, step, *inits = map(self.value, term.parts[:-count])
        arguments = (Argument(index), *(Argument(init.type) for init in inits))
        return scf.for_(lower, upper, step, inits, body=self.inner(term.parts[-count:], arguments))

    def inner(self, terms: Sequence[Term], arguments: tuple[Argument, ...] = ()) -> BlockDraft:
        block = _BlockBuilder(self.arguments, arguments + self.variables, dict(self.cache))
        values = [block.value(term) for term in terms]
        return BlockDraft([*block.ops, scf.yield_(values)], arguments)


def first_function(module: Op) -> Op | None:
    """Return the first function that has a body."""
    return next(
        (op for op in module.walk() if op.name == "func.func" and op.regions[0].entry), None
    )


def parameters(module: Op) -> Iterator[Type]:
    """Yield the argument types of the first function."""
    if function := first_function(module):
        yield from (argument.type for argument in function.regions[0].blocks[0].arguments)

"""The ops of the cf dialect: branches and assertions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from ...ir import Block, Draft, IRError, Op, Value
from ...ir.core.scalars import from_numpy
from ...ir.mlir.attributes import Attribute, DenseElementsAttr, IntegerType, Type, as_type
from ...ir.mlir.kit import (
    BOOL,
    STRING,
    TERMINATOR,
    Kind,
    Many,
    Mismatch,
    OpDef,
    Property,
    Single,
    Target,
    Traits,
    instance_of,
    operand,
    operands,
    prop,
    successor,
    successors,
    type_of,
)
from ...ir.mlir.kit.kinds import I32_ARRAY
from ...ir.mlir.ssa.drafts import Operand
from ...ir.mlir.store.registry import definition
from ...ir.mlir.text import ParsedOp, Parser, Printer, Use


class Edge(NamedTuple):
    """A control-flow edge: the successor block and the values passed to its arguments."""

    target: Block
    arguments: tuple[Value, ...]


class Branch(OpDef, traits=TERMINATOR, match_args=False):
    """The base class of terminators that jump to other blocks of their region."""

    @classmethod
    def edges(cls, op: Op) -> list[Edge]:
        """One edge for each successor of the op, in order."""
        raise NotImplementedError

    @classmethod
    def rerouted(cls, op: Op, edges: Sequence[Edge]) -> Draft:
        """A draft of the same branch with its edges replaced by `edges`."""
        raise NotImplementedError

    @classmethod
    def verify(cls, op: Op) -> None:
        for number, (target, passed) in enumerate(cls.edges(op)):
            taken = target.arguments
            if len(passed) != len(taken):
                raise Mismatch(
                    f"branch has {len(passed)} operands for successor #{number}, "
                    f"but target block has {len(taken)}"
                )
            for index, (value, argument) in enumerate(zip(passed, taken)):
                if value.type is not argument.type:
                    raise Mismatch(f"type mismatch for bb argument #{index} of successor #{number}")


def branch_class(op: Op) -> type[Branch] | None:
    """The class of an op if it is a `Branch`, or else None."""
    known = definition(op.name)
    return known if known and issubclass(known, Branch) else None


def edges_of(op: Op) -> list[Edge]:
    kind = branch_class(op)
    return kind.edges(op) if kind else []


class br(
    Branch,
    name="cf.br",
    syntax="$target (`(` $arguments^ `:` type($arguments) `)`)? attr-dict",
):
    """Jumps to a block: `cf.br(block, [x])`."""

    target: Target = successor()
    arguments: Many = operands(default=())

    __match_args__ = ("target", "arguments")

    @classmethod
    def edges(cls, op: Op) -> list[Edge]:
        return [Edge(op.target, op.operands)]

    @classmethod
    def rerouted(cls, op: Op, edges: Sequence[Edge]) -> Draft:
        return br(*edges[0])


class cond_br(
    Branch,
    name="cf.cond_br",
    syntax="$condition (`weights` `(` $weights^ `)`)? `,` "
    "$then (`(` $then_arguments^ `:` type($then_arguments) `)`)? `,` "
    "$otherwise (`(` $otherwise_arguments^ `:` type($otherwise_arguments) `)`)? attr-dict",
):
    """Jumps to one of two blocks: `cf.cond_br(c, then, otherwise, [x], [y], weights=[9, 1])`."""

    condition: Single = operand(BOOL)
    then: Target = successor()
    otherwise: Target = successor()
    then_arguments: Many = operands(default=())
    otherwise_arguments: Many = operands(default=())
    weights: Property[tuple[int, ...] | None] = prop(I32_ARRAY, key="branch_weights", default=None)

    __match_args__ = ("condition", "then", "otherwise")

    @classmethod
    def edges(cls, op: Op) -> list[Edge]:
        return [Edge(op.then, op.then_arguments), Edge(op.otherwise, op.otherwise_arguments)]

    @classmethod
    def rerouted(cls, op: Op, edges: Sequence[Edge]) -> Draft:
        (then, first), (otherwise, second) = edges
        return cond_br(op.condition, then, otherwise, first, second, op.weights)

    @classmethod
    def verify(cls, op: Op) -> None:
        super().verify(op)
        if op.weights and len(op.weights) != 2:
            raise Mismatch(
                "expects number of branch weights to match number of successors: "
                f"{len(op.weights)} vs 2"
            )
        if op.weights and not any(op.weights):
            raise Mismatch("branch weights cannot all be zero")


class assert_(
    OpDef,
    name="cf.assert",
    traits=Traits(effects=frozenset({"write"})),  # so that it is never erased as dead code
    syntax="$condition `,` $message attr-dict",
):
    """Stops the program with `message` unless `condition` holds."""

    condition: Single = operand(BOOL)
    message: Property[str] = prop(STRING, key="msg")


_INTEGERS: Kind[DenseElementsAttr] = Kind(
    "dense integers",
    lambda found: (
        isinstance(found, DenseElementsAttr) and isinstance(found.type.element, IntegerType)
    ),
)

_Case: TypeAlias = Block | int | tuple[Block | int, Iterable[Operand]]


class switch(Branch, name="cf.switch"):
    """Jumps to the first case equal to `flag`: `cf.switch(n, other, {0: zero, 1: (one, [x])})`.

    The default and each case are a block, or a pair of a block and its arguments.
    """

    flag = operand(instance_of(IntegerType, "an integer"))
    default_arguments = operands()
    case_arguments = operands()
    case_values = prop(_INTEGERS, default=None)
    case_sizes = prop(I32_ARRAY, key="case_operand_segments")
    default = successor()
    targets = successors()

    __match_args__ = ("flag",)

    def __init__(
        self,
        flag: Operand,
        default: _Case,
        cases: Mapping[int, _Case] | Iterable[tuple[int, _Case]] = (),
    ) -> None:
        type_ = type_of(flag, "'cf.switch' op operand 'flag'")
        if not isinstance(type_, IntegerType):
            raise IRError(f"'cf.switch' op operand 'flag' must be an integer, not {type_}")
        pairs: list[Any] = list(cases.items() if isinstance(cases, Mapping) else cases)
        target, arguments = _as_pair(default)
        edges = [_as_pair(case) for _, case in pairs]
        self.ir_build(
            flag=flag,
            default=target,
            default_arguments=arguments,
            targets=[block for block, _ in edges],
            case_arguments=[value for _, passed in edges for value in passed],
            case_sizes=[len(passed) for _, passed in edges],
            case_values=_case_values([number for number, _ in pairs], type_),
        )

    @classmethod
    def edges(cls, op: Op) -> list[Edge]:
        rest = iter(op.case_arguments)
        cases = (Edge(b, tuple(islice(rest, n))) for b, n in zip(op.targets, op.case_sizes))
        return [Edge(op.default, op.default_arguments), *cases]

    @classmethod
    def rerouted(cls, op: Op, edges: Sequence[Edge]) -> Draft:
        return switch(op.flag, edges[0], zip(cls.numbers(op), edges[1:]))

    @classmethod
    def numbers(cls, op: Op) -> list[int]:
        """The case values as signed integers, comparable with `arith.constant_value`."""
        values = () if op.case_values is None else op.case_values.values
        return [_signed(number, op.flag.type.width) for number in values]

    @classmethod
    def verify(cls, op: Op) -> None:
        if problem := _inconsistency(op):
            raise Mismatch(problem)
        super().verify(op)

    @classmethod
    def parse(cls, p: Parser) -> ParsedOp:
        flag = p.operand()
        p.expect(":")
        at, type_ = p.position, p.type()
        if not isinstance(type_, IntegerType):
            p.error(f"'cf.switch' op operand 'flag' must be an integer, not {type_}", at)
        for literal in ",", "[", "default":
            p.expect(literal)
        edges, numbers = [_parse_edge(p)], []
        while p.accept(","):
            number = p.bounded_integer(-(2**63), 2**64, "a case's value of at most 64 bits")
            numbers.append(_signed(number, 64) if type_.width <= 64 else number)
            edges.append(_parse_edge(p))
        p.expect("]")
        default, *sizes = (len(uses) for _, uses, _ in edges)
        properties = {
            "operandSegmentSizes": I32_ARRAY.from_python([1, default, sum(sizes)]),
            "case_operand_segments": I32_ARRAY.from_python(sizes),
        }
        if (values := _case_values(numbers, type_)) is not None:
            properties["case_values"] = values
        return ParsedOp(
            operands=[flag, *(use for _, uses, _ in edges for use in uses)],
            operand_types=[type_, *(each for _, _, types in edges for each in types)],
            properties=properties,
            attributes=p.dictionary(),
            successors=[block for block, _, _ in edges],
        )

    @classmethod
    def print(cls, p: Printer, op: Op) -> None:
        type_ = op.flag.type
        # MLIR writes them all unsigned, but reads back only those that fit a signed 64 bits.
        numbers = [n % 2**type_.width if type_.width < 64 else n for n in cls.numbers(op)]
        p.write(f" {p.value(op.flag)} : {p.type(type_)}, [")
        for label, (target, passed) in zip(["default", *numbers], cls.edges(op)):
            p.write("," * (label != "default"))
            p.newline()
            p.write(f"  {label}: {p.block(target)}")
            if passed:
                types = ", ".join(p.type(value.type) for value in passed)
                p.write(f"({', '.join(map(p.value, passed))} : {types})")
        if numbers:
            p.newline()
        p.write(f"] {p.dictionary(op.attributes)}" if op.attributes else "]")

    @classmethod
    def printable(cls, op: Op) -> bool:
        if not super().printable(op) or _inconsistency(op):
            return False
        # MLIR's parser refuses a name like %0#1 among the default's arguments.
        if any(value.op and len(value.op.results) > 1 for value in cls.edges(op)[0].arguments):
            return False
        written = [_signed(number, 64) for number in cls.numbers(op)]
        return _case_values(written, op.flag.type) is op.case_values


def _inconsistency(op: Op) -> str | None:
    """An error message if the case values, blocks and operands of a switch are inconsistent."""
    sizes, values, count = op.case_sizes, op.case_values, len(op.targets)
    if len(sizes) != count or min(sizes, default=0) < 0 or sum(sizes) != len(op.case_arguments):
        total = len(op.case_arguments)
        return f"requires 'case_operand_segments' to be {count} sizes that add up to {total}"
    if values is not None and values.type.element is not op.flag.type:
        return (
            f"'flag' type ('{op.flag.type}') should match case value type ('{values.type.element}')"
        )
    if (given := 0 if values is None else values.type.size) != count:
        return f"number of case values ({given}) should match number of case destinations ({count})"
    return None


def _signed(number: int, width: int) -> int:
    half = 1 << width >> 1
    return (number + half) % (1 << width) - half


def _case_values(numbers: Sequence[int], type_: IntegerType) -> Attribute | None:
    if not numbers:
        return None
    return DenseElementsAttr(as_type(f"vector<{len(numbers)}x{type_}>"), numbers)


def _as_pair(case: _Case) -> tuple[Block | int, tuple[Operand, ...]]:
    case = from_numpy(case)
    return (case, ()) if isinstance(case, Block | int) else (case[0], tuple(case[1]))


def _parse_edge(p: Parser) -> tuple[int, list[Use], list[Type]]:
    p.expect(":")
    block, at = p.successor(), p.position
    if not p.accept("("):
        return block, [], []
    uses = p.operands()
    p.expect(":")
    types = p.types()
    p.expect(")")
    if len(uses) != len(types):
        p.error(f"'cf.switch' op passes {len(uses)} values, but {len(types)} types", at)
    return block, uses, types

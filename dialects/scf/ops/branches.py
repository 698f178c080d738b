"""`if`, `index_switch` and `execute_region`: ops that run one of their regions once."""

from collections import Counter
from collections.abc import Iterable, Mapping

from attrs import evolve

from ....ir import IRError, Op
from ....ir.core.trampoline import Task
from ....ir.mlir.attributes import Type, UnitAttr, as_type, index
from ....ir.mlir.kit import (
    BOOL,
    I64_ARRAY,
    INDEX,
    PURE,
    UNIT,
    Mismatch,
    OpDef,
    Property,
    Single,
    operand,
    prop,
    region,
    regions,
    results,
)
from ....ir.mlir.kit.bodies import parse_region, print_region, region_fits
from ....ir.mlir.kit.callbacks import BodyLike, build_body, check_yielded_types, yielded_types
from ....ir.mlir.kit.directives import ARROW_TYPES
from ....ir.mlir.ssa.drafts import Operand
from ....ir.mlir.text import ParsedOp, Parser, Printer
from .checks import check_yields, expect_terminator, only_block
from .syntax import arrow, print_attributes
from .terminators import yield_

_RECURSIVE_EFFECTS = evolve(PURE, recursive=True)


class if_(
    OpDef,
    name="scf.if",
    traits=_RECURSIVE_EFFECTS,
    syntax="$condition `` custom<Arrow>(type($outputs)) $then (`else` $otherwise^)? attr-dict",
    directives={"Arrow": ARROW_TYPES},
):
    """Runs one of two regions, and returns what it yields: `scf.if_(c, lambda: x, lambda: y)`."""

    condition: Single = operand(BOOL)
    outputs = results()
    then = region(terminator="scf.yield")
    otherwise = region(terminator="scf.yield", default=())

    def __init__(
        self, condition: Operand, then: BodyLike, otherwise: BodyLike | None = None
    ) -> None:
        first = build_body(then, (), yield_)
        second = () if otherwise is None else build_body(otherwise, (), yield_)
        types = yielded_types(first, "scf.yield") or []
        if types and otherwise is None:
            raise IRError("'scf.if' op has results, so it needs `otherwise`")
        check_yielded_types("scf.if", second, "scf.yield", types)
        self.ir_build(condition=condition, outputs=types, then=first, otherwise=second)

    @classmethod
    def verify(cls, op: Op) -> None:
        blocks = [only_block(op.then), *op.otherwise.blocks]
        for number, block in enumerate(blocks):
            if block.arguments:
                raise Mismatch(f"region #{number} should have no arguments")
        if op.results and len(blocks) == 1:
            raise Mismatch("must have an else block if defining values")
        check_yields(op, blocks)


class index_switch(OpDef, name="scf.index_switch", traits=_RECURSIVE_EFFECTS):
    """Runs the case that equals `flag`: `scf.index_switch(n, {0: lambda: x}, lambda: y)`."""

    flag: Single = operand(INDEX)
    cases: Property[tuple[int, ...]] = prop(I64_ARRAY)
    outputs = results()
    default = region(terminator="scf.yield")
    bodies = regions(terminator="scf.yield")

    def __init__(self, flag: Operand, cases: Mapping[int, BodyLike], default: BodyLike) -> None:
        first, *rest = (build_body(body, (), yield_) for body in (default, *cases.values()))
        types = yielded_types(first, "scf.yield") or []
        for body in rest:
            check_yielded_types("scf.index_switch", body, "scf.yield", types)
        self.ir_build(flag=flag, cases=list(cases), outputs=types, default=first, bodies=rest)

    @classmethod
    def verify(cls, op: Op) -> None:
        if len(op.cases) != len(op.bodies):
            raise Mismatch(f"has {len(op.bodies)} case regions but {len(op.cases)} case values")
        for number, count in Counter(op.cases).items():
            if count > 1:
                raise Mismatch(f"has duplicate case value: {number}")
        types = op.head.types
        for case, body in enumerate(op.regions, -1):
            given = expect_terminator(body, "scf.yield").operands
            if len(given) != len(types):
                which = "default region" if case < 0 else f"case region #{case}"
                raise Mismatch(
                    f"expected each region to return {len(types)} values, "
                    f"but {which} returns {len(given)}"
                )
            for number, (value, type_) in enumerate(zip(given, types)):
                if value.type is not type_:
                    raise Mismatch(f"expected result #{number} of each region to be '{type_}'")

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        flag, attributes = p.operand(), p.dictionary()
        types = p.types() if p.accept("->") else []
        cases, bodies = [], []
        while p.accept("case"):
            cases.append(p.bounded_integer(-(2**63), 2**63, "a case's value of at most 64 bits"))
            bodies.append((yield parse_region(p, cls.bodies)))
        p.expect("default")
        return ParsedOp(
            operands=[flag],
            operand_types=[index],
            types=types,
            properties={"cases": I64_ARRAY.from_python(cases)},
            attributes=attributes,
            regions=[(yield parse_region(p, cls.default)), *bodies],
        )

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None]:
        p.write(f" {p.value(op.flag)}")
        print_attributes(p, op)
        p.write(f" -> {', '.join(map(p.type, op.head.types))} " if op.results else " ")
        for number, body in zip(op.cases, op.bodies):
            p.newline()
            p.write(f"case {number} ")
            yield p.region(body)
        p.newline()
        p.write("default ")
        yield print_region(p, cls.default, op.default)

    @classmethod
    def printable(cls, op: Op) -> bool:
        return (
            super().printable(op)
            and len(op.cases) == len(op.bodies)
            and all(region_fits(cls.default, body) for body in op.regions)
        )


class execute_region(
    OpDef, name="scf.execute_region", traits=evolve(_RECURSIVE_EFFECTS, may_trap=True)
):
    """Runs a region once, and returns what it yields. The region may have several blocks."""

    no_inline: Property[bool] = prop(UNIT, default=False)
    outputs = results()
    body = region()

    def __init__(
        self,
        body: BodyLike,
        types: Iterable[Type | str] | None = None,
        *,
        no_inline: bool = False,
    ) -> None:
        blocks = build_body(body, (), yield_)
        yielded = yielded_types(blocks, "scf.yield") or []
        found = yielded if types is None else list(map(as_type, types))
        check_yielded_types("scf.execute_region", blocks, "scf.yield", found)
        self.ir_build(no_inline=no_inline, outputs=found, body=blocks)

    @classmethod
    def can_trap(cls, op: Op) -> bool:
        return len(op.body.blocks) > 1  # the blocks may form a loop

    @classmethod
    def verify(cls, op: Op) -> None:
        if op.body.entry is None:
            raise Mismatch("region needs to have at least one block")
        if op.body.entry.arguments:
            raise Mismatch("region cannot have any arguments")
        check_yields(op, op.body.blocks)

    @classmethod
    def parse(cls, p: Parser) -> Task[ParsedOp]:
        types = p.arrow_types()
        properties = {"no_inline": UnitAttr()} if p.accept("no_inline") else {}
        body = yield p.region()
        return ParsedOp(
            types=types, properties=properties, attributes=p.dictionary(), regions=[body]
        )

    @classmethod
    def print(cls, p: Printer, op: Op) -> Task[None]:
        p.write(f"{arrow(p, op.head.types)}{' no_inline' * op.no_inline} ")
        yield p.region(op.body)
        print_attributes(p, op)

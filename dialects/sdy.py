"""The ops of Shardy that JAX puts in a sharded program. Their attributes stay text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..ir import Attribute, kit
from ..ir.core.trampoline import Task
from ..ir.mlir.attributes import OpaqueAttr


class _Stripped(kit.Kind[Any]):
    """An attribute of which an op's syntax shows only the bracket that follows `before`."""

    def __init__(self, before: str, opener: str, after: str = "") -> None:
        super().__init__(f"a #sdy.{before.strip('<')} attribute")
        self.before, self.openers, self.after = before, (opener,), after

    def accepts(self, attribute: Attribute) -> bool:
        if not isinstance(attribute, OpaqueAttr) or attribute.dialect != "sdy":
            return False
        return attribute.body.startswith(self.before + self.openers[0])

    def parse(self, p: kit.Parser) -> Attribute:
        if not self.is_next(p):
            p.expected(repr(self.openers[0]))
        return OpaqueAttr("sdy", self.before + p.raw_brackets() + self.after)

    def format(self, p: kit.Printer, attribute: OpaqueAttr) -> str:
        return attribute.body.removeprefix(self.before).removesuffix(self.after)


def _parse_body(p: kit.Parser) -> Task[Sequence[Any]]:
    return ([(yield p.region(p.separated(p.argument, "(", ")")))],)


def _print_body(p: kit.Printer, body: Any) -> Task[None]:
    p.write(f"({', '.join(map(p.argument, body.entry.arguments))}) ")
    yield p.region(body, arguments=False)


_SHARDINGS = _Stripped("sharding_per_value<", "[", ">")


class mesh(
    kit.OpDef,
    name="sdy.mesh",
    traits=kit.Traits(symbol=True),
    syntax="$sym_name (`=` $mesh^)? attr-dict",
):
    sym_name = kit.prop(kit.SYMBOL_NAME)
    mesh = kit.prop(kit.DialectAttr("sdy.mesh"), default=None)  # StableHLO's tests omit it


class sharding_constraint(
    kit.OpDef,
    name="sdy.sharding_constraint",
    syntax="$input $sharding attr-dict `:` type($result)",
    relations=[kit.same_type("input", "result")],
):
    """It is not pure, since it constrains its input even if its result is unused."""

    input = kit.operand()
    sharding = kit.prop(kit.DialectAttr("sdy.sharding"))
    result = kit.result()


class sharding_group(
    kit.OpDef,
    name="sdy.sharding_group",
    syntax="$input `group_id` `` `=` `` $group_id attr-dict `:` type($input)",
):
    input = kit.operand()
    group_id = kit.prop(kit.Integer("i64"))


class manual_computation(
    kit.OpDef,
    name="sdy.manual_computation",
    traits=kit.Traits(isolated=True),
    syntax="`(` $inputs `)` `in_shardings` `` `=` `` $in_shardings"
    " `out_shardings` `` `=` `` $out_shardings `manual_axes` `` `=` `` $manual_axes"
    " custom<Body>($body) attr-dict `:` functional-type($inputs, $outputs)",
    directives={"Body": kit.Directive(_parse_body, _print_body, lambda b: len(b.blocks) == 1)},
):
    inputs = kit.operands()
    in_shardings = kit.prop(_SHARDINGS)
    out_shardings = kit.prop(_SHARDINGS)
    manual_axes = kit.prop(_Stripped("manual_axes", "{"))
    body = kit.region()
    outputs = kit.results()


class return_(
    kit.OpDef,
    name="sdy.return",
    traits=kit.TERMINATOR,
    syntax="attr-dict ($values^ `:` type($values))?",
):
    values = kit.operands()

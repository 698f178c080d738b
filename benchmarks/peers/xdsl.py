"""xDSL, with the three rules for MLIR as patterns."""

import io

from xdsl.context import Context
from xdsl.dialects import arith, builtin, func, scf
from xdsl.ir import SSAValue
from xdsl.parser import Parser
from xdsl.pattern_rewriter import (
    GreedyRewritePatternApplier,
    PatternRewriter,
    PatternRewriteWalker,
    RewritePattern,
    op_type_rewrite_pattern,
)
from xdsl.printer import Printer
from xdsl.transforms.canonicalize import CanonicalizePass
from xdsl.transforms.common_subexpression_elimination import cse

from engines import Engine, whole

CONTEXT = Context(allow_unregistered=True)  # it has no StableHLO
for dialect in (builtin.Builtin, arith.Arith, func.Func, scf.Scf):
    CONTEXT.load_dialect(dialect)


def constant(value: SSAValue) -> int | None:
    owner = value.owner
    return owner.value.value.data if isinstance(owner, arith.ConstantOp) else None


class AddZero(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: arith.AddiOp, rewriter: PatternRewriter) -> None:
        if constant(op.rhs) == 0:
            rewriter.replace(op, (), (op.lhs,))


class MulOne(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: arith.MuliOp, rewriter: PatternRewriter) -> None:
        if constant(op.rhs) == 1:
            rewriter.replace(op, (), (op.lhs,))


class Fold(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(
        self, op: arith.SignlessIntegerBinaryOperation, rewriter: PatternRewriter
    ) -> None:
        if (a := constant(op.lhs)) is None or (b := constant(op.rhs)) is None:
            return
        if (value := op.py_operation(a, b)) is not None:
            attribute = builtin.IntegerAttr(value, op.result.type, truncate_bits=True)
            rewriter.replace(op, arith.ConstantOp(attribute))


def parse(text: str) -> builtin.ModuleOp:
    return Parser(CONTEXT, text).parse_module()


def to_text(module: builtin.ModuleOp) -> str:
    Printer(stream := io.StringIO()).print_op(module)
    return stream.getvalue()


def greedy(module: builtin.ModuleOp) -> None:
    """The applier also erases dead ops."""
    applier = GreedyRewritePatternApplier([AddZero(), MulOne(), Fold()])
    PatternRewriteWalker(applier).rewrite_module(module)


def in_place(change):
    def work(module: builtin.ModuleOp) -> builtin.ModuleOp:
        change(module)
        return module

    return work


WORKS = {
    "print": to_text,
    "try": builtin.ModuleOp.clone,  # what it takes to be able to go back
    "greedy": in_place(greedy),
    "canonicalize": in_place(lambda module: CanonicalizePass().apply(CONTEXT, module)),
    "cse": in_place(cse),
}
ENGINE = Engine(parse, to_text, WORKS)
WHOLE = whole(ENGINE, lambda module: WORKS["cse"](WORKS["canonicalize"](module)))

"""An edit that would break the IR says which rule made it, to which op, and why."""

import pytest
from stratagem.ir import Argument, BlockDraft, Draft, IRError, build
from stratagem.strategies import rule, try_

from ssa_programs import DIAMOND, FUNCTION, GRAPH, Named, marker


def from_sibling(n):
    mine, theirs = n.a.insert(marker("mine")), n.a.insert(marker("theirs"))
    return mine.next.replace(theirs)


def unused_argument(value):
    holder = build(Draft("test.op", regions=[BlockDraft([], [Argument("i32")])]))
    return holder.regions[0].entry, [value]


def rehoused(op, name):
    return Draft(name, types=[result.type for result in op.results], regions=op.regions)


MISTAKES = {
    FUNCTION: [
        (lambda n: n.a.erase(), "erase .*'arith.muli'.*still used by %b = 'arith.addi'"),
        (lambda n: n.a.replace(n.x, n.x), "'arith.muli' at .*:4:.* 1 results, and 2 values"),
        (lambda n: n.p.replace(n.x), "'test.pair'.* 2 results, and 1 values"),
        (lambda n: n.a.replace(Named().two), "'arith.constant'.*unrelated version"),
        (from_sibling, "%theirs = 'test.op'.*unrelated version"),
        (lambda n: n.a.replace(n.x).next.replace(n.a), "'arith.muli'.* is gone"),
        (lambda n: n.a.replace(n.a), "'arith.muli'.*its own result"),
        (lambda n: n.a.replace(marker("m", n.a)), "'test.op'.*cannot use .*'arith.muli'"),
        (lambda n: n.a.replace(n.body.arguments[1]), "'arith.muli'.*type i32.*type i1"),
        (lambda n: n.a.replace(n.r), "'arith.addi'.*not defined before"),
        (lambda n: n.p.set_operands(n.t), "'test.pair'.*does not enclose"),
        (lambda n: n.a.set_operand(2, n.x), "'arith.muli'.*no operand 2"),
        (lambda n: n.a.move(after=n.b), "'arith.addi'.*not defined before"),
        (lambda n: n.r.move(before=n.t), "cannot move %r = 'scf.if'"),
        (lambda n: n.r.replace(rehoused(n.r, "func.func")), "'func.func' is isolated"),
        (lambda n: n.r.inline(n.t.block, [n.x]), "'scf.if'.*0 arguments, not 1"),
        (lambda n: n.a.inline(n.body, [n.x, n.x]), "'arith.muli'.*%c has type i1, not i32"),
        (lambda n: n.a.inline(*unused_argument(Named().two)), "'arith.constant'.*unrelated"),
        (lambda n: n.body.erase_argument(0), "%x: it is still used by %a = 'arith.muli'"),
        (lambda n: n.module.erase(), "'builtin.module'.*outermost"),
        (lambda n: n.module.replace(), "'builtin.module'.*only one draft"),
        (lambda n: n.module.replace(Draft("test.br", successors=[1])), "outermost.*'test.br'"),
        (lambda n: n.module.insert(marker("m")), "'builtin.module'.*in no block"),
        (
            lambda n: n.a.insert(
                Draft("test.op", properties=n.two.properties["value"])
            ).set_properties(a=1),
            "'test.op'.*not a dictionary",
        ),
    ],
    DIAMOND: [
        (lambda n: n.left.block.erase(), "'test.br'.*still branches"),
        (lambda n: n.body.erase(), "entry block of .*'func.func'"),
        (lambda n: n.left.next.set_successors(n.body), "'test.br'.*entry block"),
        (lambda n: n.left.insert(Draft("test.br", successors=[9])), "'test.br'.*block 9"),
        (lambda n: n.entry.replace(n.late), "%right = 'test.use'.*not defined before"),
        (lambda n: n.entry.move(after=n.late), "%right = 'test.use'.*not defined before"),
    ],
    GRAPH: [
        (lambda n: n.first.replace(marker("m", n.first)), "%first = .*cannot use its result"),
        (lambda n: n.g.inline(n.first.block), "%first = 'test.use'.*not defined before"),
        (lambda n: n.g.replace(rehoused(n.g, "scf.if")), "'test.use'.*not defined before"),
        (lambda n: n.g.insert(rehoused(n.g, "scf.if")), "'test.use'.*not defined before"),
    ],
}


@pytest.mark.parametrize(
    "source, edit, message",
    [
        pytest.param(source, edit, message, id=message)
        for source, mistakes in MISTAKES.items()
        for edit, message in mistakes
    ],
)
def test_mistakes(source, edit, message):
    @rule()
    def careless(module):
        return edit(Named(module))

    module = Named(source).module
    text = str(module)
    with pytest.raises(IRError, match=f"^in rule 'careless': .*{message}"):
        try_(careless)(module)
    assert str(module) == text


def test_an_argument_belongs_to_one_block():
    argument = Argument("i32")
    with pytest.raises(IRError, match="listed twice"):
        build(Draft("test.op", regions=[[BlockDraft([], [argument])] * 2]))
    with pytest.raises(IRError, match="outside the block"):
        Named().a.replace(argument)


@pytest.mark.parametrize(
    "edit",
    [
        lambda n: n.a.replace(2),
        lambda n: n.a.insert(n.b),
        lambda n: n.a.move(),
        lambda n: n.a.insert(Draft("test.op", regions=[n.body])),
        lambda n: n.a.insert(Draft("test.op", regions=[[marker("m")]])),
        lambda n: build(n.a),
    ],
)
def test_the_wrong_kind_of_thing_is_a_type_error(edit):
    with pytest.raises(TypeError, match=r"expected|takes either"):
        edit(Named())

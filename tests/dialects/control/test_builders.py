"""The builders and patterns of cf and scf."""

import pytest
from stratagem.dialects import arith, builtin, cf, func, scf
from stratagem.ir import Argument, BlockDraft, IRError, build, parse, to_text

import oracle


def number(value, type_="i32"):
    return arith.constant(value, type_)


def natively(body):
    module = build(builtin.module([func.func("main", [], ["i32"], body=body)]))
    return int(oracle.run_natively(to_text(module)))


def test_structured_ops_compute_what_they_say():
    zero, one, five = (number(n, "index") for n in (0, 1, 5))
    power = scf.while_(
        [number(1)],
        before=lambda x: [arith.cmpi("slt", x, number(100)), x],
        after=lambda x: arith.muli(x, number(3)),
    )
    total = scf.parallel(
        [zero],
        [five],
        [one],
        [power],
        body=lambda i: scf.reduce([arith.index_cast(i, "i32")], [arith.addi]),
    )
    once = scf.execute_region(lambda: total)
    chosen = scf.index_switch(number(5, "index"), {5: lambda: once}, lambda: number(0))
    assert natively(lambda: chosen) == 243 + 10


def test_branches_compute_what_they_say():
    x, y = Argument("i32"), Argument("i32")
    blocks = [
        BlockDraft([cf.switch(number(200, "i8"), 3, {200: (1, [number(4)]), 1: 3})]),
        BlockDraft([cf.cond_br(arith.constant(True), 2, 3, [x], weights=[9, 1])], [x]),
        BlockDraft([func.return_([y])], [y]),
        BlockDraft([cf.br(2, [number(0)])]),
    ]
    assert natively(blocks) == 4


def test_forall_takes_numbers_and_values():
    def body(n, t):
        return scf.forall([n, 4], [t], steps=[1, 2], body=lambda i, j, shared: None)

    module = build(builtin.module([func.func("f", ["index", "tensor<?xf32>"], body=body)]))
    assert "= (0, 0) to (%arg0, 4) step (1, 2) shared_outs(" in oracle.mlir_opt(to_text(module))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: scf.while_(before=lambda: None, after=lambda: None), "needs a condition"),
        (lambda: scf.reduce([number(1)]), "1 values, but 0 regions"),
        (lambda: scf.parallel([], [], [], body=lambda: None), "for each dimension"),
        (lambda: scf.forall([4], body=lambda i: i), "yields no values"),
        (lambda: cf.switch(number(1, "f32"), 1), "must be an integer"),
        (
            lambda: scf.index_switch(number(0, "index"), {1: lambda: number(1)}, lambda: None),
            r"needs \(\)",
        ),
    ],
)
def test_wrong_arguments_are_refused(make, message):
    with pytest.raises(IRError, match=message):
        make()


WIDE = """func.func @f(%n: i64, %w: i128) {
  cf.switch %n : i64, [default: ^a, -5: ^b(%n : i64)]
^a:
  cf.switch %w : i128, [default: ^a, -1: ^a]
^b(%m: i64):
  return
}"""


def test_negative_cases_are_written_so_that_mlir_reads_them():
    assert oracle.judged(to_text(parse(WIDE))) == oracle.judged(WIDE)


def test_patterns_and_edges():
    op = next(op for op in parse(WIDE).walk() if isinstance(op, cf.Branch))
    match op:
        case cf.switch(flag, targets=[target]):
            assert cf.switch.numbers(op) == [-5]
            assert cf.switch.edges(op)[1] == (target, (flag,))
        case _:
            pytest.fail("no match")

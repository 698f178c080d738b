"""The transform ops whose syntax is written by hand, judged by mlir-opt."""

import pytest
from stratagem.dialects import transform
from stratagem.ir import ParseError, VerifyError, parse, to_text, verify

from dialect_texts import check_round_trip
from oracle import judged


def script(body):
    return f"""!o = !transform.any_op
!p = !transform.param<i64>
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence private @declared(!o {{transform.readonly}}) -> !o
  transform.named_sequence @act(%op: !o {{transform.readonly}}) {{ transform.yield }}
  transform.named_sequence @main(%r: !o {{transform.consumed}}, %n: !p {{transform.readonly}}) {{
    {body}
    transform.yield
  }}
}}"""


def test_every_op_has_its_syntax():
    classes = [getattr(transform, name) for name in transform.__all__]
    assert [op for op in classes if not getattr(op, "has_syntax", True)] == []


def test_syntax():
    check_round_trip(
        script("""
    %0 = transform.apply_registered_pass "cse" to %r : (!o) -> !o
    %1 = transform.apply_registered_pass "canonicalize" with options = {
        "top-down" = %n, b = ["x", %n, 1], "a" = %n, c = false} to %0 : (!o, !p, !p, !p) -> !o
    %2 = transform.foreach_match restrict_root in %1 @declared -> @act, @declared -> @act
        : (!o) -> !o
    %3 = transform.get_operand %2[except(0, -1)] : (!o) -> !transform.any_value
    %4 = transform.get_result %2[all] : (!o) -> !transform.any_value
    transform.match.param.cmpi le %n, %n : !p
    %5:2 = transform.replicate num(%2) %2, %n : !o, !o, !p
    %6:2 = transform.match.structured failures(suppress) %2 : (!o) -> (!p, !p) {
    ^bb0(%s: !o):
      transform.match.structured.dim %s[0, 1] {parallel} : !o
      %d = transform.match.structured.dim %s[all] : (!o) -> !p
      %e = transform.match.structured.rank %s : (!o) -> !p
      transform.match.structured.yield %d, %e : !p, !p
    }
    transform.sequence %2, %n : (!o, !p) failures(propagate) { ^bb0(%a: !o, %b: !p): }
    %7 = transform.sequence %2 : !o -> !o failures(suppress) { ^bb0(%a: !o): yield %a : !o }
    %8:3 = transform.structured.multitile_sizes %2 {dimension = 0, target_size = 3} : (!o) -> !p
    %9:2 = transform.structured.continuous_tile_sizes %2 {dimension = 0, target_size = 9}
        : (!o) -> !p
    %10 = transform.structured.split %2 after 4 {dimension = 0} : !o
    %11 = transform.structured.split %10 after %n {dimension = 1, multiway} : !o, !p
    %12:2 = transform.structured.tile_using_forall %11 num_threads [2, %n] : (!o, !p) -> (!o, !o)
    %13:2 = transform.structured.tile_using_forall %12#0 tile_sizes *(%n)
        (mapping = [#gpu.block<x>]) : (!o, !p) -> (!o, !o)
    %14 = transform.structured.generalize %13#0 : (!o) -> !transform.op<"linalg.generic">
    transform.tune.alternatives<"a"> selected_region = 1 { transform.yield }, { transform.yield }
    transform.tune.alternatives<"b"> selected_region = %n : !p { transform.yield }
    """)
    )


def test_a_terminator_from_another_dialect_is_implied():
    text = script("transform.smt.constrain_params(%n) : (!p) -> () { ^bb0(%x: !smt.int): }")
    verify(module := parse(text))
    assert judged(to_text(module, generic=True)) == judged(to_text(module)) == judged(text)


def test_an_op_whose_text_would_lose_something_is_generic():
    text = script("""%0 = "transform.apply_registered_pass"(%r, %n, %n) <{pass_name = "p", options =
        {a = [#transform.param_operand<index = 1>, #transform.param_operand<index = 0>]}}>
        : (!o, !p, !p) -> !o""")
    printed = to_text(parse(text))
    assert '"transform.apply_registered_pass"' in printed and judged(printed) == judged(text)


@pytest.mark.parametrize(
    "op",
    [
        "transform.get_result %r[] : (!o) -> !o",
        "transform.get_result %r[99999999999999999999] : (!o) -> !o",
        "transform.structured.generalize %r : !o",
        "transform.structured.generalize %r : (!o) {}",
        "transform.sequence %r, %n : !o failures(propagate) {}",
        'transform.apply_registered_pass "p" with options = {a = 1, a = 2} to %r : (!o) -> !o',
        "transform.structured.split %r after x {dimension = 0} : !o",
    ],
)
def test_bad_text_is_a_located_error(op):
    with pytest.raises(ParseError, match=r"^<string>:7:"):
        parse(script(op))


def test_a_replacement_is_one_op():
    def script(count):
        ops = '"my.op"() : () -> ()\n' * count
        return f"""transform.sequence failures(propagate) {{
        ^bb0(%a: !transform.any_op):
          transform.structured.replace %a {{ {ops} }} : (!transform.any_op) -> !transform.any_op
        }}"""

    verify(parse(script(1)))
    for count in 0, 2:
        with pytest.raises(VerifyError, match="expected one operation in block"):
            verify(parse(script(count)))

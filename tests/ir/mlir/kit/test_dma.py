"""The example dialect of views and transfers: what it verifies, and what its lowering moves."""

import runpy

import numpy as np
import pytest
from stratagem import drivers
from stratagem.backends import AssertionFailed, compile_module
from stratagem.ir import IRError, VerifyError, parse, parse_file, to_text, verify

from oracle import mlir_opt
from paths import ROOT

EXAMPLES = ROOT / "examples"
lower = runpy.run_path(str(EXAMPLES / "dma.py"))["lower_dma"]


def program(source="?x16", target="?x16", staging="2x16", buffer="24x16", wrapped=False):
    a, b = f"!dma.view<{source}xi8>", f"!dma.view<{target}xi8>"
    whole, stage = f"memref<{buffer}xi8>", f"memref<{staging}xi8>"
    text = f"""func.func @f(%x: {whole}, %y: {whole}, %s: {stage}, %m: index, %n: index) {{
      %a = dma.view %x[%m] : {whole} -> {a}
      %b = dma.view %y[%n] : {whole} -> {b}
      %same = memref.cast %s : {stage} to {stage}
      dma.transfer %a to %b via {"%same" if wrapped else "%s"} : {a}, {b}, {stage}
      return
    }}"""
    return parse(text, "dma.mlir")


def verdict(module):
    try:
        verify(module)
    except VerifyError as error:
        return str(error).splitlines()[0]
    return None


def buffers(width=16):
    data = np.random.default_rng(0).integers(1, 100, (24, width), np.int8)
    return data, np.zeros_like(data)


def run(module, m, n, chunk=2, width=16):
    data, out = buffers(width)
    compile_module(lower(module).unwrap()).f(data, out, np.zeros((chunk, 16), np.int8), m, n)
    return data, out


def test_a_copy_between_dynamic_views_parses_verifies_prints_lowers_and_moves_3_of_24_rows():
    module = parse_file(EXAMPLES / "dma.mlir")
    verify(module)
    assert "via %staging : !dma.view<?x16xi8>, !dma.view<?x16xi8>," in to_text(module)
    assert to_text(parse(to_text(module, generic=True))).count("!dma.view<?x16xi8>") == 4
    lowered = lower(module).unwrap()
    assert "!dma" not in mlir_opt(to_text(lowered))
    data, out = buffers()
    compile_module(lowered).move(data, out, 3)
    assert (out[:3] == data[:3]).all()
    assert not out[3:].any()


def test_a_static_extent_of_0_is_rejected_as_not_positive_or_dynamic():
    assert verdict(program(target="0x16")) == (
        "dma.mlir:5:7: error: 'dma.transfer' op operand 'target' must be"
        " of positive or dynamic extents, not !dma.view<0x16xi8>"
    )


def test_dynamic_shapes_agree_structurally_yet_no_rewrite_assumes_the_sizes_equal():
    assert verdict(program()) is None
    tidied = drivers.canonicalize(drivers.cse(lower(program()).unwrap()).unwrap()).unwrap()
    with pytest.raises(AssertionFailed, match="the row counts differ"):
        compile_module(tidied).f(*buffers(), np.zeros((2, 16), np.int8), 3, 4)


def test_dynamic_by_16_against_dynamic_by_8_is_rejected():
    assert verdict(program(target="?x8", buffer="24x?")) == (
        "dma.mlir:5:7: error: 'dma.transfer' op requires that 'source' and 'target' have one shape,"
        " but has source: !dma.view<?x16xi8>, target: !dma.view<?x8xi8>"
    )


def test_dynamic_data_operands_do_not_relax_a_static_scratch_operand():
    assert verdict(program(staging="?x16")) == (
        "dma.mlir:5:7: error: 'dma.transfer' op operand 'staging' must be"
        " of static shape, not memref<?x16xi8>"
    )


@pytest.mark.parametrize("staging, valid", [("2x16", True), ("?x16", False), ("0x16", False)])
def test_a_no_op_wrapper_on_the_scratch_operand_leaves_the_verdict_alone(staging, valid):
    wrapped = verdict(program(staging=staging, wrapped=True))
    assert wrapped == verdict(program(staging=staging))
    assert (wrapped is None) == valid


@pytest.mark.parametrize("chunk", [1, 5, 32])
@pytest.mark.parametrize("rows", [0, 5, 24])
def test_any_number_of_rows_goes_through_any_staging_buffer(chunk, rows):
    data, out = run(program("?x?", staging=f"{chunk}x16", buffer="?x?"), rows, rows, chunk)
    data[rows:] = 0
    assert (out == data).all()


@pytest.mark.parametrize(
    "shapes, rows, width, message",
    [
        ((), 25, 16, "too few rows"),
        ((), -1, 16, "too few rows"),
        (("3x16",), 4, 16, "not what the type says"),
        (("?x?", "?x?", "2x16", "24x?"), 3, 8, "the widths differ"),
    ],
)
def test_what_the_types_leave_open_is_asserted(shapes, rows, width, message):
    with pytest.raises(AssertionFailed, match=message):
        run(program(*shapes), rows, rows, width=width)


def cut_to(rows):
    text = (EXAMPLES / "dma.mlir").read_text().replace("24x16", "?x16")
    return parse(text.replace(", %rows: index) {", f") {{ %rows = arith.constant {rows} : index"))


def test_specializing_refines_views():
    special = drivers.specialize("move", (24, 16), (24, 16))(cut_to(3)).unwrap()
    assert to_text(special).count("!dma.view<3x16xi8>") == 4
    data, out = buffers()
    compile_module(lower(special).unwrap()).move(data, out)
    data[3:] = 0
    assert (out == data).all()


def test_specializing_to_a_buffer_with_too_few_rows_is_an_error():
    with pytest.raises(IRError, match=r"4:13: error: 'dma.view' op cannot cut 3 rows"):
        drivers.specialize("move", (2, 16), (24, 16))(cut_to(3)).unwrap()


def test_views_that_are_arguments_specialize_too():
    types = "!dma.view<?x16xi8>, !dma.view<?x16xi8>, memref<2x16xi8>"
    module = parse(f"""
    func.func @f(%a: !dma.view<?x16xi8>, %b: !dma.view<?x16xi8>, %s: memref<2x16xi8>) {{
      dma.transfer %a to %b via %s : {types}
      return
    }}""")
    special = drivers.specialize("f", (3, 16), (3, 16), None)(module).unwrap()
    assert "?" not in to_text(special)
    mlir_opt(to_text(lower(special).unwrap()))
    with pytest.raises(VerifyError, match=r"3:7: error: 'dma.transfer' op cannot move .*<4x16xi8>"):
        drivers.specialize("f", (3, 16), (4, 16), None)(module)

"""Axis kinds: their join, how types keep them, and the example dialect under `specialize`."""

import runpy
from itertools import permutations, product

import numpy as np
import pytest
from stratagem.cli import main
from stratagem.dialects import arith, builtin, func, tensor
from stratagem.drivers import canonicalize, specialize
from stratagem.ir import IRError, VerifyError, build, equivalent, kit, parse, to_text, verify
from stratagem.ir.kit import AxisKind
from stratagem.ir.mlir.attributes import TensorType, as_type

from oracle import mlir_opt
from paths import ROOT

EXAMPLE = ROOT / "examples" / "axes.py"
DIALECT = runpy.run_path(str(EXAMPLE))
resize, add, crop_and_add = (DIALECT[name] for name in ("resize", "add", "crop_and_add"))

B, S, I = AxisKind.BROADCAST, AxisKind.SYMBOLIC, AxisKind.ITERATION  # noqa: E741


def row(extent, kind):
    return as_type(f"tensor<{extent}xf32, #axis.kinds<{kind}>>")


ANY = row("?", S)


def function(body, *types):
    return build(builtin.module([func.func("f", types, body=body)]))


def ops(root, name):
    return [op for op in root.walk() if op.name == name]


def returned(root):
    return ops(root, "func.return")[0].operands[0].type


def resizing(source, result, before=0, after=0):
    """A resize as a program may have it, whatever its builder would do."""
    return parse(f"""func.func @f(%x: {source}) -> {result} {{
      %before = arith.constant {before} : index
      %after = arith.constant {after} : index
      %y = axes.resize %x by [%before, %after] : {source} to {result}
      return %y : {result}
    }}""")


def sized(module, *sizes):
    shapes = [None if size is None else [size] for size in sizes]
    return specialize("f", *shapes)(module).unwrap()


def test_a_pad_or_slice_by_zero_is_the_input_itself_and_makes_no_op():
    def body(x):
        assert resize(x, (0, 0)) is x
        assert resize(x, (arith.constant(0, "index"), 0), kinds=["broadcast"]) is x
        padded = resize(x, (1, 2))
        assert resize(padded, (0, 0)) is padded
        return padded

    built = function(body, row(1, B))
    assert len(ops(built, "axes.resize")) == 1
    assert returned(built) is row(4, I)


@pytest.mark.parametrize("has, asked", [(B, I), (I, B)])
def test_a_resize_by_zero_with_a_conflicting_kind_is_an_error(has, asked):
    message = f"'axes.resize' op changes nothing, so axis 0 is {has} and cannot be {asked}"
    with pytest.raises(IRError, match=message):
        function(lambda x: resize(x, (0, 0), kinds=[asked]), row(1, has))
    with pytest.raises(VerifyError, match=f"4:.*{message}"):
        verify(resizing(row(1, has), row(1, asked)))


def test_a_resize_by_zero_in_a_program_is_folded_away():
    assert not ops(canonicalize(resizing(ANY, ANY)).unwrap(), "axes.resize")
    special = sized(resizing(ANY, ANY), 3)
    assert not ops(special, "axes.resize")
    assert returned(special) is row(3, I)


def test_a_resize_whose_amounts_turn_out_zero_is_dropped_and_hands_on_the_kind():
    symbolic = function(crop_and_add, row("?", I), ANY, ANY)
    special = sized(symbolic, 1, 1, 1)
    assert not ops(special, "axes.resize")
    assert returned(special) is row(1, I)


def test_amounts_that_only_cancel_shift_the_elements_so_the_resize_stays():
    assert ops(sized(resizing(ANY, ANY, 1, -1), 3), "axes.resize")


def test_an_axis_derived_from_one_broadcast_axis_alone_is_broadcast():
    assert B.joined() is B
    assert returned(function(add, row(1, B))) is row(1, B)
    assert returned(sized(function(add, ANY), 1)) is row(1, B)
    assert returned(sized(function(add, ANY, ANY), 1, 1)) is row(1, B)


@pytest.mark.parametrize("sizes", [(1, 7), (7, 1)])
def test_one_broadcast_and_one_ordinary_input_give_ordinary_in_either_order(sizes):
    assert returned(sized(function(add, ANY, ANY), *sizes)) is row(7, I)


def test_the_join_is_what_every_way_to_resolve_its_inputs_agrees_on():
    for count in 1, 2, 3:
        for kinds in product(AxisKind, repeat=count):
            ways = product(*([B, I] if kind is S else [kind] for kind in kinds))
            outcomes = {I if I in way else B for way in ways}
            expected = outcomes.pop() if len(outcomes) == 1 else S
            assert {AxisKind.joined(*order) for order in permutations(kinds)} == {expected}


def test_static_shapes_broadcast_as_in_numpy():
    for shapes in product(product([0, 1, 3], repeat=2), repeat=3):
        types = [TensorType(shape, "f32") for shape in shapes]
        try:
            expected = np.broadcast_shapes(*shapes)
        except ValueError:
            with pytest.raises(kit.Mismatch, match="only a broadcast stretches"):
                kit.broadcast_type(*types)
        else:
            assert kit.broadcast_type(*types).shape == expected


def test_a_concrete_axis_is_left_alone_even_if_its_inputs_would_not_determine_it():
    def body(x, n):
        return [resize(x, (0, n), kinds=["iteration"]), resize(x, (0, -3), kinds=["iteration"])]

    special = sized(function(body, ANY, "index"), 4, None)
    assert [op.type for op in ops(special, "axes.resize")] == [row("?", I), row(1, I)]


def test_a_symbolic_resize_whose_extent_turns_out_to_be_one_is_broadcast():
    symbolic = function(lambda x: resize(x, (-2, -1)), ANY)
    assert returned(symbolic) is ANY
    assert returned(sized(symbolic, 4)) is row(1, B)
    assert returned(sized(symbolic, 5)) is row(2, I)


def test_a_broadcast_axis_padded_to_five_is_ordinary():
    assert returned(function(lambda x: resize(x, (2, 2)), row(1, B))) is row(5, I)
    assert returned(sized(function(lambda x: resize(x, (2, 2)), ANY), 1)) is row(5, I)


def test_an_axis_that_a_resize_does_not_touch_hands_its_kind_on():
    source = kit.with_axis_kinds("tensor<1x1x2xf32>", [I, B, I])
    assert kit.axis_kinds(kit.resized_type(source, [(0, 0), (0, 0), (0, -1)])) == (I, B, B)


def test_a_replaced_extent_reaches_every_type_downstream_and_a_second_run_changes_nothing():
    def body(x, window, y):
        total = crop_and_add(x, window, y)
        return add(resize(total, (0, tensor.dim(total, 0))))

    symbolic = function(body, ANY, ANY, ANY)
    before = to_text(symbolic)
    special = sized(symbolic, 8, 1, 6)
    types = [op.type for op in special.walk() if op.name.startswith("axes.")]
    assert types == [row(1, B), row(6, I), row(12, I), row(12, I)]
    assert "symbolic" not in to_text(special)
    assert "?" not in to_text(special)
    assert to_text(sized(special, 8, 1, 6)) == to_text(special)
    assert to_text(symbolic) == before


def test_a_static_extent_with_a_symbolic_kind_is_not_resolved_yet():
    assert [row(1, kind).is_resolved for kind in (B, S, I)] == [True, False, True]
    assert not row("?", I).is_resolved
    special = sized(resizing(row(3, I), row(1, S), -1, -1), None)
    assert returned(special) is row(1, B)
    assert "symbolic" not in to_text(sized(function(add, row(1, S)), 1))


@pytest.mark.parametrize(
    "body, types, sizes, message",
    [
        (add, [ANY, ANY], (3, 4), "extents 3 and 4 on axis 0"),
        (add, [ANY, row(4, I)], (3, None), "extents 3 and 4 on axis 0"),
        (add, [row("?", I), ANY], (1, 4), "extents 1 and 4 on axis 0"),
        (add, [row("?", B)], (2,), "dimension 0 is broadcast, so it cannot be 2"),
        (lambda x: resize(x, (-2, -2)), [ANY], (3,), "from 3 to -1"),
    ],
)
def test_sizes_that_contradict_the_kinds_get_a_located_error(body, types, sizes, message):
    symbolic = parse(to_text(function(body, *types)))
    with pytest.raises(IRError, match=rf":\d+:\d+.*{message}"):
        sized(symbolic, *sizes)


@pytest.mark.parametrize("source", [row(2, B), row(2, "odd"), row(2, ""), "tensor<*xf32>"])
def test_a_type_with_wrong_kinds_is_rejected(source):
    with pytest.raises(VerifyError, match=r"'axes\.resize' op .*'source' must be a ranked tensor"):
        verify(resizing(source, ANY, 1, 1))


def test_specialised_programs_read_back_and_mlir_opt_accepts_them():
    symbolic = function(crop_and_add, ANY, ANY, ANY)
    versions = [symbolic]
    for x, window, y in product([1, 4], [0, 1, 4], [1, 4]):
        if window or y == 1:
            versions.append(sized(symbolic, x, window, y))
            assert returned(versions[-1]).shape == np.broadcast_shapes(window, y)
    for version in versions:
        verify(version)
        assert equivalent(parse(to_text(version)), version)
    texts = [to_text(version, generic=True) for version in versions]
    printed = mlir_opt("\n// -----\n".join(texts), "--split-input-file")
    assert printed.count('"axes.add"') == len(versions)


def test_the_command_loads_the_dialect_and_specialises(tmp_path, capsys):
    file = tmp_path / "crop.mlir"
    file.write_text(to_text(function(crop_and_add, ANY, ANY, ANY)))
    assert main(["opt", str(file), f"--load={EXAMPLE}", "--specialize=f:8,1,6"]) == 0
    assert f"-> {row(6, I)}" in capsys.readouterr().out

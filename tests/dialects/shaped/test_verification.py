"""On ops whose numbers were changed at random, the verifier and mlir-opt agree."""

import random
import re

import pytest
from stratagem.dialects import memref, tensor
from stratagem.ir import ParseError, VerifyError, parse, to_text, verify
from stratagem.ir.attributes import AffineMapAttr

import oracle
from paths import ROOT

INPUTS = ROOT / "tests" / "dialects" / "inputs"
NUMBER = re.compile(r"(?<=[<x\[ (])(?:-?\d+|\?)(?=[x\],> )])|f32")


def alone(op):
    """The text of a function that holds only this op."""
    arguments = {f"%{value.name}": value.type for value in op.operands}
    listed = ", ".join(f"{name}: {type_}" for name, type_ in arguments.items())
    return listed, to_text(op).strip()


def mutants(dialect, each, seed=0):
    """Types are changed in the signature too, so that the op is reached."""
    draw = random.Random(seed)
    for op in parse((INPUTS / f"{dialect}.mlir").read_text()).walk():
        if not op.name.startswith(dialect) or op.regions or op.traits.terminator:
            continue
        arguments, line = alone(op)
        if "@" in line or "parallel" in line or "affine_map" in line or not NUMBER.search(line):
            continue
        for _ in range(each):
            text = f"func.func @f({arguments}) {{\n{line}\nreturn\n}}"
            for _ in range(draw.choice([1, 1, 2])):
                old = draw.choice([*map(str, (v.type for v in op.operands)), line, line])
                if spots := list(NUMBER.finditer(old)):
                    spot = draw.choice(spots)
                    new = "i32" if spot[0] == "f32" else draw.choice("01246??")
                    text = text.replace(old, old[: spot.start()] + new + old[spot.end() :])
            yield text


def refused_by_mlir(texts):
    done = oracle.run_mlir_opt("\n// -----\n".join(texts), "--split-input-file")
    assert done.returncode in (0, 1), done.stderr.decode()[-1500:]
    return ["func.func" not in part for part in done.stdout.decode().split("// -----")]


def is_refused(text):
    try:
        verify(parse(text))
    except (ParseError, VerifyError):
        return True
    return False


@pytest.mark.parametrize("dialect", ["memref", "tensor"])
def test_the_verifier_agrees_with_mlir(dialect):
    texts = list(dict.fromkeys(mutants(dialect, 25)))
    theirs = refused_by_mlir(texts)
    assert 50 < sum(theirs) < len(texts) - 50
    assert [
        text for text, refused in zip(texts, theirs, strict=True) if is_refused(text) != refused
    ] == []


def as_affine_map(found):
    strides = found[1].split(", ") if found[1] else []
    *factors, offset = (
        f"s{at}" if n == "?" else n for at, n in enumerate([*strides, found[2] or "0"])
    )
    dims, symbols = (
        ", ".join(f"{name}{at}" for at in range(len(strides) + (name == "s"))) for name in "ds"
    )
    terms = [offset, *(f"d{at} * {factor}" for at, factor in enumerate(factors))]
    return str(AffineMapAttr(f"({dims})[{symbols}] -> ({'+'.join(terms)})").drop_unused(dims=False))


def test_the_strides_of_affine_layouts_are_checked_as_in_mlir():
    layout = re.compile(r"strided<\[(.*?)\](?:, offset: (.*?))?>")
    found = [text for text in mutants("memref", 99) if layout.search(text) and "alloc" not in text]
    texts = list(dict.fromkeys(layout.sub(as_affine_map, text) for text in found))
    theirs = refused_by_mlir(texts)
    assert 10 < sum(theirs) < len(texts) - 10
    assert [text for text, refused in zip(texts, theirs) if is_refused(text) != refused] == []


@pytest.mark.parametrize(("dialect", "count"), [(memref, 32), (tensor, 21)])
def test_the_inputs_are_valid_and_use_every_op(dialect, count):
    name = dialect.__name__.rpartition(".")[2]
    module = parse((INPUTS / f"{name}.mlir").read_text())
    verify(module)
    defined = {getattr(dialect, each).op_name for each in dialect.__all__} - {""}
    assert len(defined) == count
    assert defined <= {op.name for op in module.walk()}


PAD = (
    "%0 = tensor.pad %t low[1] high[1] {{ ^a({}): tensor.yield {} }} : tensor<4xf32> to tensor<{}>"
)


@pytest.mark.parametrize(
    "op",
    [
        "%0 = memref.alloc() : memref<?xf32>",
        "%0 = tensor.empty() : tensor<?xf32>",
        "%0 = memref.load %m[] : memref<4xf32>",
        "%0 = memref.get_global @missing : memref<4xf32>",
        "%0 = memref.alloc() : memref<1xf32>  "
        "%1 = memref.cast %0 : memref<1xf32> to memref<1xf32, strided<[2]>>",
        "%0 = memref.cast %m : memref<4xf32> to memref<5xf32>",
        "%0 = memref.subview %m[3] [2] [1] : memref<4xf32> "
        "to memref<2xf32, strided<[1], offset: 3>>",
        "%0 = memref.subview %m[1] [2] [1] : memref<4xf32> to memref<2xf32>",
        "%0 = tensor.extract_slice %t[0] [2] [1] : tensor<4xf32> to tensor<3xf32>",
        "%0 = tensor.extract_slice %t[0, 0] [2] [1] : tensor<4xf32> to tensor<2xf32>",
        "%0 = tensor.generate { tensor.yield %x : f32 } : tensor<4xf32>",
        "%0 = tensor.generate { ^a(%j: index): tensor.yield %x : f32 } : tensor<?xf32>",
        "tensor.yield %x : f32 ^next:",
        PAD.format("%j: index", "%x : f32", "7xf32"),
        PAD.format("%j: i32", "%x : f32", "6xf32"),
        PAD.format("%j: index", "%j : index", "6xf32"),
    ],
)
def test_errors_have_mlirs_wording(op):
    text = f"func.func @f(%m: memref<4xf32>, %t: tensor<4xf32>, %x: f32) {{\n{op}\nreturn\n}}"
    theirs = re.search(r"error: (?:'\S+' op )?(.*)", oracle.run_mlir_opt(text).stderr.decode())
    with pytest.raises(VerifyError, match=re.escape(theirs[1].strip())):
        verify(parse(text))


def test_a_global_keeps_its_resource():
    text = """
    memref.global @g : memref<1xi32> = dense_resource<blob>
    {-# dialect_resources: { builtin: { blob: "0x0400000001000000" } } #-}
    """
    assert oracle.judged(to_text(parse(text))) == oracle.judged(text)

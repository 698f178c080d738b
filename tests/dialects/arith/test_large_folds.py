"""Folding large constants with NumPy gives the same bits as folding element by element."""

import gc
import random
import weakref

import pytest
from stratagem.dialects.arith.ops import elementwise
from stratagem.dialects.shaped_common import constants
from stratagem.drivers import canonicalize
from stratagem.ir import parse, parse_type
from stratagem.ir.attributes import DenseElementsAttr, FloatType

np = pytest.importorskip("numpy")

INTEGERS = ["i1", "i5", "i8", "i32", "i64"]
FLOATS = ["f16", "bf16", "tf32", "f32", "f64", "f8E4M3FN", "f8E5M2FNUZ", "f4E2M1FN", "f8E8M0FNU"]
CASES = [
    *(
        (name, [each] * 2, each)
        for names, types in [
            ("addi subi muli andi ori xori maxsi maxui minsi minui shli shrsi shrui", INTEGERS),
            ("divsi divui ceildivsi ceildivui floordivsi remsi remui", [*INTEGERS, "index"]),
            ("addf subf mulf divf remf maximumf minimumf maxnumf minnumf", FLOATS),
        ]
        for name in names.split()
        for each in types
    ),
    *(("negf", [each], each) for each in FLOATS),
    *((f"cmpi {n}", [each] * 2, "i1") for n in range(10) for each in ("i5", "i64")),
    *((f"cmpf {n}", ["f8E4M3FN"] * 2, "i1") for n in range(16)),
    *((name, ["i5"], "i64") for name in ("extsi", "extui")),
    *((name, ["i5"], "index") for name in ("index_cast", "index_castui")),
    *(("truncf", ["f64"], each) for each in FLOATS if each != "f64"),
    *(("extf", [each], "f64") for each in FLOATS if each != "f64"),
    *((name, [a], b) for name in ("sitofp", "uitofp") for a in INTEGERS[::2] for b in FLOATS[:6]),
    *((name, [b], a) for name in ("fptosi", "fptoui") for a in INTEGERS[::2] for b in FLOATS[3:6]),
    ("trunci", ["i64"], "i5"),
    ("bitcast", ["f32"], "i32"),
    ("select", ["i1", "f32", "f32"], "f32"),
]


def pattern(rng, element):
    width = element.width
    if rng.random() < 0.4:
        return rng.getrandbits(width)
    if isinstance(element, FloatType):
        edges = [0.0, -0.0, np.inf, 5e-324, 2.0**63, -(2.0**63), 127.5, -128.5]
        value = rng.choice(edges) if rng.random() < 0.3 else rng.gauss(0, 9)
        return element.to_bits(value if element.format.signed else abs(value))
    return rng.choice(
        [0, 1, -1, 1 << width - 1, width, rng.randrange(width), 2**53 + 2**29 + 1]
    ) % (1 << width)


def build(name, sources, target, rows):
    """The op, on constants with these bits."""
    lines, types = [], [f"tensor<{len(rows)}x{each}>" for each in (*sources, target)]
    for at, column in enumerate(zip(*rows)):
        lines.append(f"%{at} = arith.constant dense<[{', '.join(map(hex, column))}]> : {types[at]}")
    name, _, predicate = name.partition(" ")
    properties = f"<{{predicate = {predicate}}}>" if predicate else ""
    operands, inputs = ", ".join(f"%{at}" for at in range(len(sources))), ", ".join(types[:-1])
    lines.append(f'%r = "arith.{name}"({operands}) {properties} : ({inputs}) -> {types[-1]}')
    return next(op for op in parse("\n".join(lines)).walk() if op.name == f"arith.{name}")


def test_large_folds_equal_the_evaluators():
    rng, folded = random.Random(0), 0
    for name, sources, target in CASES:
        elements, result = [*map(parse_type, sources)], parse_type(target)
        if "index" in sources:
            elements = [parse_type("i63")] * 2  # an index is written as a signed number
        rows = [[pattern(rng, each) for each in elements] for _ in range(130)]
        context = elementwise.FoldContext(
            build(name, sources, target, rows[:1]), [], parse_type(sources[0])
        )
        results = [elementwise.EVALUATORS[context.op.name](context, *row) for row in rows]
        good = [(row, bits) for row, bits in zip(rows, results) if bits is not None]
        if len({bits for _, bits in good}) < 2:
            continue
        good = (good * 110)[:130]
        draft = elementwise._fold_large(build(name, sources, target, [row for row, _ in good]))
        wanted = [bits % (1 << result.width) for _, bits in good]
        assert [*draft.value.bits] in (wanted, [*set(wanted)]), (name, sources, target)
        folded += 1
        for row in [row for row, bits in zip(rows, results) if bits is None][:2]:
            spoilt = build(name, sources, target, [row for row, _ in good] + [row])
            assert elementwise._fold_large(spoilt) is None, (name, sources, row)
    assert folded > 0.9 * len(CASES)


WEIGHTS = np.random.default_rng(0).standard_normal((40, 60), np.float32)


def returned(body, type_, weights=WEIGHTS):
    """The op that defines `%r` after `canonicalize`, given the weights as `%w`."""
    module = parse(f"""func.func @f() -> {type_} {{
      %w = arith.constant {DenseElementsAttr.from_array(weights)}
      {body}
      return %r : {type_}
    }}""")
    result = canonicalize(module) or module
    return next(op for op in result.walk() if op.name == "func.return").operands[0].op


def test_canonicalize_folds_weights_only_with_numpy(monkeypatch):
    body = """
      %c = arith.constant dense<0.1> : tensor<40x60xf32>
      %0 = arith.mulf %w, %c : tensor<40x60xf32>
      %1 = tensor.extract_slice %0[1, 2][10, 20][3, 2] : tensor<40x60xf32> to tensor<10x20xf32>
      %r = tensor.collapse_shape %1 [[0, 1]] : tensor<10x20xf32> into tensor<200xf32>"""
    wanted = (WEIGHTS * np.float32(0.1))[1:31:3, 2:42:2].ravel()
    assert returned(body, "tensor<200xf32>").value is DenseElementsAttr.from_array(wanted)
    for module in elementwise, constants:
        monkeypatch.setattr(module, "has_numpy", lambda: False)
    assert returned(body, "tensor<200xf32>").name == "tensor.collapse_shape"


def test_caches_do_not_keep_old_weights_alive():
    body, type_ = "%r = arith.negf %w : tensor<20000xf32>", "tensor<20000xf32>"
    ramps = (np.arange(start, start + 20_000, dtype="f") for start in range(3))
    results = [weakref.ref(returned(body, type_, ramp).value) for ramp in ramps]
    gc.collect()
    assert [each() for each in results[:2]] == [None, None]


def test_a_slice_of_booleans_backwards():
    body = "%r = tensor.extract_slice %w[3, 58][1, 30][1, -2] : tensor<40x60xi1> to tensor<30xi1>"
    found = returned(body, "tensor<30xi1>", WEIGHTS > 0).value
    assert found is DenseElementsAttr.from_array(WEIGHTS[3, 58::-2] > 0)

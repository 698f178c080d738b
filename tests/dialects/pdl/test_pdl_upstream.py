"""Patterns read, print, verify and rewrite as they do in mlir-opt."""
# ruff: noqa: E501  (a case is one line)

import os
import random
import subprocess
from pathlib import Path

import pytest
from stratagem.dialects import pdl
from stratagem.ir import VerifyError, parse, to_text, verify

from oracle import corpus, corpus_file, mlir_opt, run_mlir_opt, tool
from pdl_texts import function, pattern, side_by_side

SPLIT = "// -----\n"


def applied(text):
    module = parse(text)
    return to_text(pdl.apply(pdl.load(module))(module).unwrap())


def each_of(texts, *flags):
    return mlir_opt(SPLIT.join(texts), "--split-input-file", *flags).split(SPLIT)


def agree(texts):
    """Check every text, and say how many were changed."""
    theirs = each_of(texts, "--test-pdl-bytecode-pass")
    ours = each_of(map(applied, texts))
    for text, mine, expected in zip(texts, ours, theirs, strict=True):
        assert mine.strip() == expected.strip(), text
    return sum("new." in each for each in ours)


ANY = '%xs = operands; %ts = types; %r = operation "x.r"(%xs:vs) -> (%ts:ts)'
CHAIN = '%0 = "x.r"(%a) : (i32) -> i32; %1 = "x.r"(%0) : (i32) -> i32; %2 = "x.r"(%1) : (i32) -> i32; "x.use"(%2) : (i32) -> ()'  # fmt: skip
SIZES = '"x.r"() : () -> (); "x.r"(%a) : (i32) -> (); "x.r"(%a, %c) : (i32, f32) -> (); "x.r"(%a, %b, %c) : (i32, i32, f32) -> ()'  # fmt: skip
PAIR = '%0:2 = "x.d"() : () -> (i32, f32); "x.r"(%0#0, %0#1) : (i32, f32) -> (); "x.r"(%0#1) : (f32) -> (); "x.r"(%0#0) : (i32) -> ()'  # fmt: skip
USERS = '"x.u"(%a) {n = 1} : (i32) -> (); "x.u"(%a) {n = 2} : (i32) -> (); "x.r"(%a) : (i32) -> (); "x.r"(%b) : (i32) -> ()'  # fmt: skip
TYPED = "; ".join(
    f'"x.r"() {{k = {value}}} : () -> ()'
    for value in [
        "1 : i32",
        "1",
        '"s"',
        "i32",
        "[1]",
        "1.0 : f32",
        "dense<1> : tensor<i32>",
        "unit",
    ]
)


KEEP = "%z = results of %u; %zs = range %z:vs; "  # an op that nothing uses may not be matched


def swap(operands="", attributes="", first=""):
    return f'; rewrite %r {{ {first}%n = operation "new.op"{operands} {attributes}; replace %r with %n }}'


CASES = [
    (ANY + swap("(%xs:vs)"), CHAIN),
    ('%x = operand; %xs = operands; %r = operation "x.r"(%x:v, %xs:vs)' + swap("(%xs:vs, %x:v)"), SIZES),
    ('%x = operand; %xs = operands; %r = operation "x.r"(%xs:vs, %x:v)' + swap("(%x:v, %xs:vs)"), SIZES),
    ('%ys = operands; %xs = operands; %r = operation "x.r"(%xs:vs, %ys:vs)' + swap("(%ys:vs)"), SIZES),
    ('%ts = types : [i32, f32]; %xs = operands : %ts; %r = operation "x.r"(%xs:vs)' + swap(), SIZES),
    ('%t = type; %x = operand : %t; %y = operand : %t; %zs = operands; %r = operation "x.r"(%x:v, %y:v, %zs:vs)' + swap("(%y:v)"), SIZES),
    ('%ts = types; %d = operation "x.d" -> (%ts:ts); %xs = results of %d; %r = operation "x.r"(%xs:vs)' + swap(), PAIR),
    ('%ts = types; %d = operation "x.d" -> (%ts:ts); %x = result 1 of %d; %r = operation "x.r"(%x:v)' + swap("(%x:v)"), PAIR),
    ('%ts = types; %d = operation -> (%ts:ts); %x = results 1 of %d -> !pdl.value; %r = operation "x.r"(%x:v)' + swap("(%x:v)"), PAIR),
    ('%t = type; %k = attribute : %t; %r = operation "x.r" {"k" = %k}' + swap("", '{"j" = %k}'), TYPED),
    ('%t = type : i32; %k = attribute : %t; %r = operation "x.r" {"k" = %k}' + swap(), TYPED),
    ('%t = type : none; %k = attribute : %t; %r = operation "x.r" {"k" = %k}' + swap(), TYPED),
    ('%k = attribute = 1; %r = operation {"k" = %k}' + swap(), TYPED),
    # Overlapping matches
    ('%t = type; %x = operand; %d = operation "x.r"(%x:v) -> (%t:t); %y = result 0 of %d; %r = operation "x.r"(%y:v) -> (%t:t)' + swap("(%x:v)"), CHAIN),
    # Through users, with and without a given root
    ('%x = operand; %k = attribute; %u = operation "x.u"(%x:v) {"n" = %k}; %r = operation "x.r"(%x:v)' + swap("", '{"n" = %k}', KEEP), USERS),
    ('%x = operand; %r = operation "x.r"(%x:v); %u = operation "x.u"(%x:v); rewrite { %n = operation "new.op"; erase %u; erase %r }', USERS),
    ('%x = operand; %u = operation "x.u"(%x:v); %r = operation "x.r"(%x:v); rewrite { %z = results of %u; %zs = range %z:vs; erase %r; %n = operation "new.op" }', USERS),
    ('%ts = types; %r = operation "x.d" -> (%ts:ts); %xs = results of %r; %u = operation "x.r"(%xs:vs)' + swap(first=KEEP), PAIR),
    # Ops made after the root has gone, ranges, and types bound by an earlier op
    ('%r = operation "x.r"; rewrite %r { erase %r; %m = operation "new.a"; %n = operation "new.b" }', SIZES),
    (ANY + '; rewrite %r { %t = type : f32; %us = range %ts:ts, %t:t; %n = operation "new.op" -> (%us:ts); %y = result 0 of %n; replace %r with (%y:v) }', CHAIN),
    (ANY + '; rewrite %r { %us = types; %n = operation "new.op"(%xs:vs) -> (%us:ts); %m = operation "new.b" -> (%us:ts); replace %r with %n }', CHAIN),
    # Registered ops: inference, properties and segments
    ('%x = operand; %t = type; %r = operation "x.r"(%x:v) -> (%t:t); rewrite %r { %k = attribute = 2; %n = operation "arith.cmpi"(%x:v, %x:v) {"predicate" = %k}; %m = operation "arith.muli"(%x:v, %x:v); %y = result 0 of %m; %o = operation "new.op"(%y:v); replace %r with %m }', CHAIN),
    ('%k = attribute = 2; %xs = operands; %t = type; %r = operation "arith.cmpi"(%xs:vs) {"predicate" = %k} -> (%t:t)' + swap("(%xs:vs)"), '%0 = arith.cmpi slt, %a, %b : i32; %1 = arith.cmpi eq, %a, %b : i32; "x.use"(%0, %1) : (i1, i1) -> ()'),
    ('%xs = operands; %ys = operands; %t = type; %r = operation "memref.alloc"(%xs:vs, %ys:vs) -> (%t:t)' + swap("(%ys:vs, %xs:vs)"), '%i = "x.i"() : () -> index; %j = "x.i"() : () -> index; %0 = memref.alloc(%i)[%j] : memref<?xf32, strided<[1], offset: ?>>; "x.use"(%0) : (memref<?xf32, strided<[1], offset: ?>>) -> ()'),
]  # fmt: skip


def test_written_patterns():
    texts = [side_by_side(pattern(body), function(payload)) for body, payload in CASES]
    assert agree(texts) == len(CASES)


def random_case(rng):
    """Two patterns that trade `x.` ops for `new.` ones, so that they end."""
    lines, values = [], ["%a", "%b"]
    for n in range(14):
        used, count = rng.choices(values[-4:], k=rng.randrange(4)), rng.choice([1, 1, 2])
        signature = f"({', '.join(['i32'] * len(used))}) -> ({', '.join(['i32'] * count)})"
        head = f'"x.{rng.choice("pq")}"({", ".join(used)}) {{k = {rng.randrange(2)}}}'
        lines.append(f"%v{n}:{count} = {head} : {signature}")
        values += [f"%v{n}#{index}" for index in range(count)]

    def one(benefit):
        body, known = ["%k = attribute"], []

        def op(name, depth, shared=()):
            used = list(shared)
            for index in range(rng.randrange(3) - len(used)):
                own, kind = f"%{name}{index}", rng.random()
                if kind < 0.15 and known:
                    used.append(rng.choice(known))
                    continue
                if kind < 0.45 and depth:
                    op(f"{name}{index}o", depth - 1)
                    body.append(f"{own} = result {rng.choice([0, 0, 1])} of {own}o")
                else:
                    body.append(f"{own} = operand{'s' * (kind > 0.75)}")
                used.append(f"{own}:v{'s' * (kind > 0.75)}")
                known.append(used[-1])
            listed = f"({', '.join(used)})" if used else ""
            key = '{"k" = %k}' if name == "r" or rng.random() < 0.3 else ""
            called = f'"x.{rng.choice("pq")}"' if name == "r" or rng.random() < 0.6 else ""
            body.append(f"%{name}t = types")
            body.append(f"%{name} = operation {called}{listed} {key} -> (%{name}t:ts)")

        op("r", 2)
        kept = rng.sample(known, min(len(known), 2))
        first = ""
        if (singles := [each for each in known if each.endswith(":v")]) and rng.random() < 0.3:
            op("u", 0, [rng.choice(singles)])
            first = KEEP
        rewrite = swap(f"({', '.join(kept)})" if kept else "", '{"k" = %k}', first)
        return pattern("; ".join(body) + rewrite.replace("new.op", f"new.op{benefit}"), "", benefit)

    return side_by_side(one(1) + one(2), function("; ".join(lines)))


def test_random_patterns():
    count = 50  # among hundreds, some crash mlir-opt 22
    assert agree([random_case(random.Random(seed)) for seed in range(count)]) > count / 2


def test_patterns_from_pdll():
    source = """
    Pattern Twice with benefit(2) => replace op<x.r>(op<x.r>(x: Value)) with op<new.two>(x);
    Pattern Rest { let r = op<x.r>(x: Value, xs: ValueRange) -> (ts: TypeRange);
      rewrite r with { let n = op<new.one>(xs, x) {tag = attr<"1 : i8">} -> (ts); replace r with n; };
    }"""
    command = [tool("mlir-pdll"), "-x", "mlir"]
    made = subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout
    patterns = mlir_opt(made).strip().removeprefix("module {").removesuffix("}")
    assert agree([side_by_side(patterns, function(each)) for each in (CHAIN, SIZES)]) == 2


def corpus_texts():
    return [corpus_file(each.values[0]).read_text("utf-8") for each in corpus("pdl")]


def test_the_corpus_loads_and_agrees_with_its_oracle():
    assert all(pdl.load(text).members for text in corpus_texts())
    inputs = sorted(Path(os.environ["STRATAGEM_CORPUS"], "pdl/oracle").glob("*.in.mlir"))
    ours = each_of(applied(path.read_text("utf-8")) for path in inputs)
    for path, mine in zip(inputs, ours, strict=True):
        expected = path.with_name(path.name.replace(".in.", ".out."))
        assert mine.strip() == expected.read_text("utf-8").strip()


def test_both_syntaxes_round_trip():
    extra = [
        '%x = operand {a}; %k = attribute attributes {b}; %r = operation(%x:v) {"k" = %k} {c}; '
        '%t = apply_native_constraint "f"(%x:v) : !pdl.type {isNegated = true}; '
        'rewrite %r with "g"(%t:t) attributes {d}',
        '%r = operation; rewrite %r { %e = range : !pdl.range<value>; %o = apply_native_rewrite "f" : !pdl.operation }',
    ]
    texts = corpus_texts() + [pattern(body) for body in [*extra, *(body for body, _ in CASES)]]
    generic, custom = each_of(texts, "--mlir-print-op-generic"), each_of(texts)
    for source in texts, generic:
        printed = [to_text(parse(text)) for text in source]
        assert not any('"pdl.' in each for each in printed)
        assert each_of(printed, "--mlir-print-op-generic") == generic
    for text in custom[-len(CASES) :]:
        assert to_text(parse(text)).strip() == text.strip()


INVALID = {
    'expected a bindable user': '%x = operand; %r = operation; rewrite %r with "f"',
    "at least one `pdl.operation`": 'rewrite with "f"',
    "only `pdl` operations": '"x.y"() : () -> (); %r = operation; rewrite %r with "f"',
    "connected component": '%r = operation; %s = operation; rewrite %r with "f"(%s:o)',
    "must have an operation name": "%r = operation; rewrite %r { %n = operation }",
    "expected constant value": "%r = operation; rewrite %r { %n = attribute }",
    "only one of": '%t = type; %k = attribute : %t = 1; %r = operation {"k" = %k}; rewrite %r with "f"',
    "inferable or constrained": '%r = operation; rewrite %r { %n = operation "arith.extsi" }',
    "was not constrained": '%r = operation; rewrite %r { %t = type; %n = operation "arith.extsi" -> (%t:t) }',
    "non-empty if external": "%r = operation; rewrite %r",
    "empty when rewrite is external": '%r = operation; rewrite %r with "f" { erase %r }',
    "operation from a constraint": '%r = operation; %o = apply_native_constraint "f"(%r:o) : !pdl.operation; rewrite %r with "f"',
    "argument or result": '%r = operation; rewrite %r { apply_native_rewrite "f" }',
    "element type": "%t = type; %x = operand : %t; %r = operation(%x:v); rewrite %r { %n = range %x:v, %t:t }",
    "no replacement values": "%x = operand; %r = operation(%x:v); rewrite %r { replace %r with (%x:v) %r }",
    "expects parent op": '%r = operation; erase %r; rewrite %r with "f"',
}  # fmt: skip


def test_the_verifier_refuses_what_mlir_does():
    # mlir-opt knows arith's ops only once it has met one.
    texts = [pattern(body) + "%0 = arith.constant 0 : i8\n" for body in INVALID.values()]
    theirs = run_mlir_opt(SPLIT.join(texts), "--split-input-file").stderr.decode()
    for message, text in zip(INVALID, texts):
        assert message in theirs
        with pytest.raises(VerifyError, match=message):
            verify(parse(text))

"""Seeded slips in the project's own MLIR files."""

import re

from paths import ROOT

FILES = sorted([*ROOT.glob("tests/**/*.mlir"), *ROOT.glob("examples/**/*.mlir")])

_TOKEN = re.compile(r'"[^"\n]*"|[%^@#!]?[\w.$]+|->|\S')
_KINDS = [
    re.compile(pattern)
    for pattern in (
        r"%\w+",
        r"\^\w+",
        r"@\w+",
        r"\b(?:[if]\d+|index)\b",
        r"\b(?:tensor|memref|vector)<[^<>]*>",
        r"(?<![\w%^#.])\d+|\?",
        r"\b(?:arith|math|cf|scf|func|memref|tensor|builtin|demo)\.\w+",
        r'"\w+"',
    )
]
_ODD = ["-1", "0", "9" * 30, "0x", "1e999", "?", "*", "()", "[]", "{}", "<>", '""', "none", "i0"]
_ODD += ["unit", "loc(unknown)", "tensor<*xf32>", "memref<*xi1>", "array<i64>", "\0", "é", "\\"]
_TYPE = re.compile(r"\b(?:(?:tensor|memref|vector)<(?:[^<>]|<[^<>]*>)*>|[if]\d+\b|index\b)")
_TYPES = ["i1", "ui8", "index", "bf16", "none", "complex<f32>", "vector<[4]xi32>", "vector<f32>"]
_TYPES += [
    f"{container}<{shape}f32>"
    for container in ("tensor", "memref")
    for shape in ("", "*x", "?x", "0x4x", "2x?x3x")
]
_TYPES += ["memref<4xf32, strided<[?], offset: ?>, 1>", "memref<4xf32, affine_map<(d) -> (d * 2)>>"]
_FIRST_OPERAND = re.compile(
    r'"\((%[\w#]+)(?:, )?(.*\) *[^:\n]*(?:<\{.*\}>)? : \()([^,()\n]+)(?:, )?'
)


def programs(path):
    """The file's parts without comments, cut at top-level functions where it is long."""
    for part in path.read_text("utf-8").split("// -----"):
        text = re.sub(r"(?m)^\s*//.*\n", "", part)
        aliases = "".join(re.findall(r"(?m)^[#!].*\n", text))
        pieces = re.split(r"(?m)^(?=func\.func)", text) if len(text) > 2000 else [text]
        yield from (each if aliases in each else aliases + each for each in pieces if each.strip())


def plausible(text, random):
    """A slip that often still parses: a misplaced line, a lost operand, a wrong name or type."""
    if random.random() < 0.3:
        lines = text.split("\n")
        line = lines[at := random.randrange(len(lines))]
        if random.random() < 0.8:
            del lines[at]
        if random.random() < 0.7:
            lines.insert(max(0, at + random.randint(-4, 4)), line)
        return "\n".join(lines)
    if random.random() < 0.15 and (types := _TYPE.findall(text)):
        old, new = random.choice(types), random.choice(_TYPES)
        return _TYPE.sub(lambda each: new if each[0] == old else each[0], text)
    if random.random() < 0.1 and (ops := list(_FIRST_OPERAND.finditer(text))):
        op = random.choice(ops)
        return f'{text[: op.start()]}"({op[2]}{text[op.end() :]}'
    found = list(random.choice(_KINDS).finditer(text))
    if not found:
        return plausible(text, random)
    old, new = random.choice(found), random.choice(found)[0]
    if random.random() < 0.3:
        return text.replace(old[0], new)
    return text[: old.start()] + new + text[old.end() :]


def wild(text, random):
    """Any token dropped, doubled, cut or exchanged, or the text cut short."""
    tokens = list(_TOKEN.finditer(text))
    if not tokens or random.random() < 0.3:
        return plausible(text, random)
    at = random.randrange(len(tokens))
    old, last = tokens[at], random.choice(tokens[at : at + random.choice([1, 1, 6])])
    if random.random() < 0.03:
        return text[: old.end() - 1]
    other = random.choice(tokens)[0]
    new = random.choice(["", old[0][:-1], f"{old[0]}, {old[0]}", other, random.choice(_ODD)])
    return text[: old.start()] + new + text[last.end() :]

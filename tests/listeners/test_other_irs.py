"""The listeners on an IR that is neither a tree nor MLIR: a list of stack machine instructions."""

import base64
import io
import json
import random
import re
import subprocess
import sys
import zlib

import pytest
from stratagem.ir import Handle
from stratagem.listeners import Report, Statistics, Trace, read_trace
from stratagem.strategies import normalize, rule


class Place(Handle):
    """An instruction by its index, or with None the whole list."""

    def __init__(self, code, index=None, version=None):
        super().__init__(version)
        self.code, self.index = tuple(code), index

    root = property(lambda self: self.code)
    ir_position = property(lambda self: self.index)
    ir_subject = property(lambda self: self.code if self.index is None else self.code[self.index])
    ir_key = property(lambda self: "code" if self.index is None else self.ir_subject.split()[0])

    @property
    def parent(self):
        return None if self.index is None else Place(self.code, None, self.ir_version)

    def children(self):
        for index in range(len(self.code) if self.index is None else 0):
            yield Place(self.code, index, self.ir_version)

    def ir_replace(self, new):
        if self.index is not None:
            new = *self.code[: self.index], *new, *self.code[self.index + 1 :]
        return self.ir_record(Place(new, self.index))

    def ir_revisit(self, later):
        return Place(later.code, self.index, later.ir_version)

    def ir_describe(self):
        return f"instruction {self.index}"

    def ir_text(self):
        return "\n".join(self.code)


@rule
def expand_double(instruction):
    return ["dup", "add"] if instruction == "double" else None


@rule
def expand_square(instruction):
    return ["dup", "mul"] if instruction == "square" else None


CODE = "push 3", "double", "square", "print"


def run(*listeners):
    return normalize(expand_double | expand_square)(Place(CODE), listeners=listeners)


def listings(report):
    """The lines that the page shows after each entry."""
    packed = re.search(r'octet-stream">([^<]*)<', report.html())[1]
    data = json.loads(zlib.decompress(base64.b64decode(packed)))
    lines = list(zip(*(data["lines"][name] for name in ("depth", "text", "since", "until"))))
    return [
        tuple("  " * depth + text for depth, text, since, until in lines if since <= 2 * n < until)
        for n in range(len(data["entries"]))
    ]


def test_a_trace_has_the_positions_and_the_changed_lines(tmp_path):
    stream = io.StringIO()
    with open(tmp_path / "run.jsonl", "w") as jsonl:
        run(trace := Trace(stream, jsonl=jsonl))
    assert [(e.rule, e.op, e.location, e.diff) for e in trace.entries()] == [
        ("expand_double", "double", "1", ("-double", "+dup", "+add")),
        ("expand_square", "square", "3", ("-square", "+dup", "+mul")),
    ]
    assert stream.getvalue() == f"{trace}\n"
    assert list(read_trace(tmp_path / "run.jsonl")) == list(trace.entries())


def test_filters_and_failed_attempts():
    run(trace := Trace(ops="square", failures=True))
    assert [(e.status, e.rule) for e in trace.entries()] == [
        ("failed", "expand_double"),
        ("kept", "expand_square"),
    ]


def test_at_and_blame_work_and_origin_is_refused():
    result = run(trace := Trace())
    assert (trace.at(0), trace.at(2)) == (CODE, result.root)
    blame = trace.blame(lambda code: "mul" not in code)
    assert (blame.step, blame.rule) == (2, "expand_square")
    assert "+ mul" in str(blame)
    with pytest.raises(TypeError, match=r"only trees and MLIR.*Place"):
        trace.origin(result)


def test_statistics_and_a_report():
    result = run(statistics := Statistics(), report := Report())
    assert {name: it.kept for name, it in statistics.rules.items()} == {
        "expand_double": 1,
        "expand_square": 1,
    }
    assert listings(report) == [CODE, ("push 3", "dup", "add", "square", "print"), result.root]


def test_a_report_follows_random_edits():
    rng = random.Random(0)
    versions = [tuple(rng.choices(["a", "b", "   b"], k=rng.randint(1, 9))) for _ in range(99)]
    place, report = Place(versions[0]), Report()
    for code in versions[1:]:
        place = rule(lambda _, code=code: code)(place, listeners=[report])
    assert listings(report) == versions


def test_one_change_among_many_equal_lines():
    code = ["nop"] * 300 + ["double"] + ["nop"] * 300
    normalize(expand_double)(Place(code), listeners=[trace := Trace()])
    assert [entry.diff for entry in trace.entries()] == [("-double", "+dup", "+add")]


def test_listeners_on_a_tree_load_no_mlir_module():
    code = """
import ast, sys
from stratagem.listeners import Report, Trace
from stratagem.strategies import normalize, rule

@rule(ast.UnaryOp)
def drop_plus(node):
    return node.operand

trace, report = Trace(failures=True), Report()
result = normalize(drop_plus)(ast.parse("f(+x)"), listeners=[trace, report])
print(trace, trace.origin(result), trace.blame(lambda it: "+" in ast.unparse(it)), report.html())
print([name for name in sys.modules if name.startswith("stratagem.ir.mlir")])
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "#1 drop_plus" in done.stdout
    assert done.stdout.splitlines()[-1] == "[]"

"""Notebooks and Graphviz."""

import json
import subprocess
from xml.etree import ElementTree

import pytest
from stratagem.ir import Cursor, parse, to_dot
from stratagem.strategies import Failure, rule

from languages import PROGRAM, Add, Neg, Var, X, find, function, tower
from oracle import program

NASTY = '</pre><script>"\\N&lt;'


@pytest.mark.parametrize(
    "thing",
    [
        Cursor(Neg(Var("</pre><b>&"))),
        parse('"x.op"() {a = "</pre><b>&"} : () -> ()'),
        rule(lambda e: Failure("</pre><b>&"))(X),
    ],
    ids=["tree", "op", "failure"],
)
def test_users_text_stays_text_in_a_notebook(thing):
    page = ElementTree.fromstring(thing._repr_html_().replace(" open>", ">", 1))
    assert "</pre><b>&" in page.find("pre").text


def test_a_large_tree_is_cut_short():
    assert Cursor(tower(50_000, X))._repr_html_().count("\n") == 200


def drawn(subject):
    """Each edge that Graphviz draws, as the texts of its two ends."""
    output = subprocess.check_output([program("dot"), "-Tjson"], input=to_dot(subject).encode())
    graph = json.loads(output)
    texts = {
        node["_gvid"]: " ".join(step["text"] for step in node.get("_ldraw_", ()) if "text" in step)
        for node in graph["objects"]
    }
    return sorted((texts[edge["tail"]], texts[edge["head"]]) for edge in graph["edges"])


def test_a_tree_as_a_graph():
    assert drawn(Add(X, Neg(X))) == [("Add", "Neg"), ("Add", "Var('x')"), ("Neg", "Var('x')")]
    assert drawn(Neg(Var(NASTY))) == [("Neg", f"Var({NASTY!r})")]


def test_dataflow_as_a_graph():
    edges = drawn(module := function(PROGRAM))
    assert len(edges) == sum(len(op.operands) for op in module.walk())
    assert ("%a: i32", "%sum = arith.addi") in edges
    assert ("%two = arith.constant value = 2 : i32", "%twice = arith.muli") in edges
    assert drawn(find(module, "func.return")) == [("%again", "func.return")]


def test_branches_are_drawn():
    assert ("cf.br", "block") in drawn(function("cf.br ^next\n^next:\nreturn %a : i32"))

import ast
import sys

import pytest
from stratagem.strategies import innermost, normalize, rule, try_all

pytestmark = pytest.mark.skipif(sys.version_info < (3, 14), reason="t-strings came with 3.14")


def replacing(text):
    new = ast.parse(text, mode="eval").body
    return rule(ast.Name)(lambda name: new if name.id == "old" else None)


@pytest.mark.parametrize("traversal", [innermost, normalize, try_all])
@pytest.mark.parametrize("new", ["new", "lambda: 1", "{1: 2}", "(x := 1)", "'\"'", "a if b else c"])
@pytest.mark.parametrize("text", ["t'a{@!r:>{@}}'", "t'{f(t\"{@}\")}'", "f'{t\"{[@]}\"}'"])
def test_the_text_of_a_field_follows_its_expression(traversal, new, text):
    result = traversal(replacing(new))(ast.parse(text.replace("@", "old"))).root
    expected = ast.parse(text.replace("@", f"({new})"))

    def without_text(tree):
        for node in ast.walk(tree):
            if isinstance(node, ast.Interpolation):
                node.str = None
        return ast.dump(tree)

    assert without_text(ast.parse(ast.unparse(result))) == without_text(expected)


def test_a_running_template_has_the_new_text_and_other_fields_keep_theirs():
    tree = innermost(replacing("1+2"))(ast.parse("t'{old}{3*4:{old}}'", mode="eval")).root
    fields = eval(compile(tree, "<test>", "eval")).interpolations
    assert [(each.value, each.expression) for each in fields] == [(3, "1 + 2"), (12, "3*4")]

"""Reading, printing and defining passes and pipelines."""

import pickle
import random
from importlib.metadata import EntryPoint
from typing import Literal

import pytest
from stratagem.drivers import canonicalize, cse, known_passes, pipeline, register_pass
from stratagem.ir import ParseError
from stratagem.strategies import identity, try_


@register_pass("sample", on="func.func")
def sample(
    on: bool = False,
    count: int = 1,
    ratio: float = 0.5,
    note: str | None = None,
    words: tuple[str, ...] = (),
    mode: Literal["a", "b"] = "a",
):
    """Do nothing, in many ways."""
    return identity


@pytest.mark.parametrize(
    "text, options",
    [
        ("", {}),
        ("on", {"on": True}),
        (" on=0  count=-3 ratio=2 ", {"count": -3, "ratio": 2.0}),
        ("note='a b' mode=b", {"note": "a b", "mode": "b"}),
        ('note="}"', {"note": "}"}),
        ("note={x(y, z) {w}}", {"note": "x(y, z) {w}"}),
        ("words=a,b words=c", {"words": ["a", "b", "c"]}),
        ("words={a, {b,c},'d e'}", {"words": ["a", "b,c", "d e"]}),
        ("count=2 count=3", {"count": 3}),
    ],
)
def test_options(text, options):
    assert pipeline(f"func.func(sample{{{text}}})") == pipeline("func.func", sample(**options))


def test_any_options_print_as_text_that_reads_back():
    rng = random.Random(0)

    def word():
        return "".join(rng.choices("ab ,{}()=" + rng.choice("'\""), k=rng.randrange(4)))

    for _ in range(500):
        stage = sample(note=word(), words=[word() for _ in range(rng.randrange(3))])
        made = pipeline("builtin.module", pipeline("any", stage, cse), "dce")
        assert pipeline(str(made)) == made == pickle.loads(pickle.dumps(made))


def test_pipelines_are_values():
    made = pipeline("builtin.module( func.func(canonicalize{top-down=false},\n cse) )")
    assert str(made) == "builtin.module(func.func(canonicalize,cse))"
    assert repr(made >> cse) == f"pipeline('{made}') >> cse"
    assert {made} == {pipeline("builtin.module", pipeline("func.func", canonicalize, cse))}
    assert made != pipeline("builtin.module(func.func(canonicalize{top-down},cse))")
    other = pipeline("any", try_(cse))
    assert pickle.loads(pickle.dumps(other)) == other


@pytest.mark.parametrize(
    "text, message",
    [
        ("^cse", "as in builtin.module(cse)"),
        ("^", "expected a pipeline"),
        ("any(^canonicalise)", "did you mean 'canonicalize'?"),
        ("any(canonicalize{^topdown=1})", "did you mean 'top-down'?"),
        ("any(cse{^x=1})", "options: none"),
        ("any(sample{count=^x})", "takes an integer, not 'x'"),
        ("any(sample{mode=^c})", "takes 'a' or 'b'"),
        ("any(sample{note=^'x})", "never closed"),
        ("any(sample{on^", "or '}'"),
        ("any(cse,^)", "expected the name of a pass"),
        ("any(cse ^dce)", "expected ','"),
        ("any(cse)^)", "the end"),
        ("any(^func.fun(cse))", "did you mean 'func.func'?"),
        ("^module(cse)", "did you mean 'builtin.module'?"),
        ("any(^scf.for(cse))", "not isolated from above"),
        ("builtin.module(^sample)", "put it in func.func(...)"),
        ("any(^apply-greedily)", "needs the option groups"),
        ("any(^apply-greedily{groups=arit})", "did you mean 'arith'?"),
        ("any(^canonicalize{enable-patterns=fol})", "did you mean 'fold'?"),
        ("any(^loop-unroll{factor=0})", "factor"),
        ("any(" * 65 + "^" + "any(" * 2000, "nest at most"),
    ],
    ids=lambda text: text[:30],
)
def test_errors_are_located(text, message):
    with pytest.raises(ParseError) as caught:
        pipeline(text.replace("^", ""))
    assert message in caught.value.message
    assert caught.value.column == text.index("^") + 1


def test_mistakes_in_python():
    with pytest.raises(TypeError, match="did you mean 'count'"):
        sample(cont=1)
    with pytest.raises(TypeError, match="takes an integer"):
        sample(count=True)
    with pytest.raises(TypeError, match="'size' of <lambda>"):
        register_pass("untyped")(lambda size: identity)
    with pytest.raises(ValueError, match=r"runs on 'func\.func'"):
        pipeline("builtin.module", sample)


def test_a_package_offers_a_pass(monkeypatch):
    entry = EntryPoint("tidy", "stratagem.drivers.mlir.pipelines.library:cse", "stratagem.passes")
    monkeypatch.setattr("importlib.metadata.entry_points", lambda group: [entry])
    assert pipeline("any(tidy)") == pipeline("any(cse)")


def test_the_list_has_options_and_summaries():
    found = {each.name: each for each in known_passes()}["sample"]
    assert found.summary == "Do nothing, in many ways."
    assert str(found) == "sample{on=false count=1 ratio=0.5 note=<str> words=<str>,... mode=a}"

"""Whatever is done to a text, it is a program or a `ParseError`; a program prints and is judged."""

from contextlib import suppress
from random import Random

import pytest
from stratagem.ir import ParseError, VerifyError, equivalent, parse, to_text, verify

from mutants import FILES, programs, wild


def sources():
    """Each program that parses, as it is written and in generic syntax."""
    found = []
    for path in FILES:
        for text in programs(path):
            with suppress(ParseError):
                found += [to_text(parse(text), generic=True), text]
    return found


def outcome(text):
    try:
        module = parse(text)
    except ParseError as error:
        assert 1 <= error.line <= text.count("\n") + 1
        return "unreadable"
    printed = to_text(module)
    assert equivalent(parse(to_text(module, generic=True)), module)
    try:
        verify(module)
    except VerifyError as error:
        assert "error: " in str(error)
        return "invalid"
    assert equivalent(parse(printed), module)
    return "valid"


def mutant(texts, random):
    text = random.choice(texts)
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        text = wild(text, random)
    return text


def test_mutants_of_our_own_files():
    texts, random, seen = sources(), Random(0), set()
    for _ in range(1500):
        text = mutant(texts, random)
        try:
            seen.add(outcome(text))
        except Exception as error:
            pytest.fail(f"{error!r} on:\n{text}")
    assert seen == {"unreadable", "invalid", "valid"}

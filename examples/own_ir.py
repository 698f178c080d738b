"""An IR of your own: arithmetic in prefix notation, stored as one flat tuple of tokens.

It has no node objects, so it is not a tree in Stratagem's sense. One subclass of `Handle` makes the
combinators, the drivers, listeners and the laws work on it. It needs the extra `laws`.
"""

from __future__ import annotations

from collections.abc import Iterator

from stratagem.drivers import greedy, one_shot
from stratagem.ir import Handle, Version
from stratagem.laws import check_laws
from stratagem.listeners import Trace
from stratagem.strategies import fail, identity, rule, topdown

Tokens = tuple[str, ...]
ARITY = {"+": 2, "*": 2, "neg": 1}


def end_of(tokens: Tokens, start: int) -> int:
    """The index just past the expression that begins at `start`."""
    missing = 1
    while missing:
        missing += ARITY.get(tokens[start], 0) - 1
        start += 1
    return start


class Prefix(Handle):
    """A subexpression. Its `path` lists which operand to take at each level."""

    def __init__(self, tokens: Tokens, path: tuple[int, ...] = (), version: Version | None = None):
        super().__init__(version)
        self.tokens, self.path, self.start = tokens, path, 0
        for operand in path:
            self.start += 1
            for _ in range(operand):
                self.start = end_of(tokens, self.start)

    def at(self, path: tuple[int, ...]) -> Prefix:
        return Prefix(self.tokens, path, self.ir_version)

    @property
    def root(self) -> str:
        return " ".join(self.tokens)

    @property
    def parent(self) -> Prefix | None:
        return self.at(self.path[:-1]) if self.path else None

    def children(self) -> Iterator[Prefix]:
        return (self.at((*self.path, n)) for n in range(ARITY.get(self.ir_key, 0)))

    @property
    def ir_position(self) -> tuple[int, ...]:
        return self.path

    @property
    def ir_key(self) -> str:
        """So that `@rule("+")` is tried only at additions."""
        return self.tokens[self.start]

    @property
    def ir_subject(self) -> Tokens:
        """A rule is called with the tokens of the subexpression, and returns new ones."""
        return self.tokens[self.start : end_of(self.tokens, self.start)]

    def ir_replace(self, new: Tokens) -> Prefix:
        before, after = self.tokens[: self.start], self.tokens[end_of(self.tokens, self.start) :]
        return self.ir_record(type(self)((*before, *new, *after), self.path))

    def ir_revisit(self, later: Prefix) -> Prefix:
        return later.at(self.path)

    def ir_describe(self) -> str:
        return f"token {self.start} ({' '.join(self.ir_subject)})"


def read(text: str) -> Prefix:
    return Prefix(tuple(text.split()))


@rule("+", "*")
def drop_unit(tokens: Tokens) -> Tokens | None:
    """+ 0 x => x, and * 1 x => x"""
    return tokens[2:] if tokens[:2] in (("+", "0"), ("*", "1")) else None


@rule("neg")
def double_negation(tokens: Tokens) -> Tokens | None:
    """neg neg x => x"""
    return tokens[2:] if tokens[1] == "neg" else None


if __name__ == "__main__":
    rules = [drop_unit, double_negation]
    program = read("+ neg * 1 neg x + 0 y")

    print("topdown: ", topdown(drop_unit)(program).unwrap().root)
    print("one_shot:", one_shot(rules, order="top_down")(program).unwrap().root)
    print("greedy:  ", greedy(rules)(program, listeners=[trace := Trace()]).unwrap().root)
    print(trace)
    assert (greedy(rules) >> fail | identity)(program) == program

    inputs = [program, read("neg neg + 0 x"), read("* * 1 x neg y"), read("x")]
    print(len(check_laws(rules, inputs, cases=10)), "laws hold")

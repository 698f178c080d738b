"""Terms as text: `λxs. map (λx. x * 2) xs`."""

from __future__ import annotations

from collections.abc import Iterator

from .terms import App, Lambda, Literal, Primitive, Term, Var, spine

_WIDTH, _BRIEF, _INDENT = 88, 72, "  "

# How tightly a form binds. It gets brackets in a place that asks for more.
_LAMBDA, _SUM, _PRODUCT, _APPLICATION, _ATOM = range(5)
_INFIX = {"add": ("+", _SUM), "sub": ("-", _SUM), "mul": ("*", _PRODUCT), "div": ("/", _PRODUCT)}


def show(term: Term) -> str:
    """The whole term. What does not fit on a line has its parts on indented lines."""
    lines: list[str] = []
    stack = [(term, _LAMBDA, "", "", "")]
    while stack:
        term, place, indent, before, after = stack.pop()
        room = max(_WIDTH - len(indent + before + after), _WIDTH // 3)
        text = _line(term, place, room)
        if len(text) <= room or not isinstance(term, App | Lambda):
            lines.append(indent + before + text + after)
            continue
        level, (first, *rest) = _form(term)
        if level < place:
            before, after = before + "(", ")" + after
        rows, lead = [], ""
        if isinstance(first, str):
            lines.append(indent + before + first.rstrip())
        else:
            rows.append((*first, indent, before, ""))
        for part in rest:
            if isinstance(part, str):
                lead = part.lstrip()
            else:
                rows.append((*part, indent + _INDENT, lead, ""))
        rows[-1] = (*rows[-1][:4], after)
        stack += reversed(rows)
    return "\n".join(lines)


def brief(term: Term) -> str:
    """The start of the term, on one short line."""
    text = _line(term, _LAMBDA, _BRIEF)
    return text if len(text) <= _BRIEF else text[: _BRIEF - 3] + "..."


def _line(term: Term, place: int, room: int) -> str:
    """The term on one line, given up as soon as that is longer than `room`."""
    text = ""
    for piece in _pieces(term, place):
        text += piece
        if len(text) > room and isinstance(term, App | Lambda):
            break
    return text


def _pieces(term: Term, place: int) -> Iterator[str]:
    stack: list[str | tuple[Term, int]] = [(term, place)]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            yield item
        else:
            level, parts = _form(item[0])
            stack += reversed(["(", *parts, ")"] if level < item[1] else parts)


def _form(term: Term) -> tuple[int, list[str | tuple[Term, int]]]:
    """How tightly the term binds, and its parts: text, or a subterm and what its place asks."""
    match term:
        case Var(name):
            return _ATOM, [str(name)]
        case Literal(value):
            text = repr(value).removesuffix(".0")
            return _SUM if text.startswith("-") else _ATOM, [text]
        case Primitive(name, sizes):
            return _APPLICATION if sizes else _ATOM, [" ".join([name, *map(str, sizes)])]
        case Lambda():
            binders = ""
            while isinstance(term, Lambda):
                binders, term = f"{binders}λ{term.parameter.name}. ", term.body
            return _LAMBDA, [binders, (term, _LAMBDA)]
    head, arguments = spine(term)
    if not arguments:  # a faulty rule may have put anything here, and its error must still print
        return _ATOM, [f"<{type(term).__name__}>"]
    if isinstance(head, Primitive) and head.name in _INFIX and len(arguments) == 2:
        sign, level = _INFIX[head.name]
        return level, [(arguments[0], level), f" {sign} ", (arguments[1], level + 1)]
    parts: list[str | tuple[Term, int]] = [(head, _APPLICATION)]
    for argument in arguments:
        parts += " ", (argument, _ATOM)
    return _APPLICATION, parts

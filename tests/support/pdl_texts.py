"""Patterns in a short notation, where `%x:v` is `%x` of type `!pdl.value`."""

import re

SORTS = {
    "v": "value",
    "t": "type",
    "a": "attribute",
    "o": "operation",
    "vs": "range<value>",
    "ts": "range<type>",
}


def pattern(body, name="", benefit=1):
    def typed(found):
        pairs = [each.split(":") for each in found[1].split(", ")]
        types = ", ".join(f"!pdl.{SORTS[sort]}" for _, sort in pairs)
        return f"{', '.join(value for value, _ in pairs)} : {types}"

    body = re.sub(r"(%\w+:\w+(?:, %\w+:\w+)*)", typed, body).replace("; ", "\n")
    return f"pdl.pattern {name and '@' + name} : benefit({benefit}) {{\n{body}\n}}\n"


def function(body):
    lines = body.replace("; ", "\n")
    return f"func.func @f(%a: i32, %b: i32, %c: f32, %p: i1) {{\n{lines}\nreturn\n}}\n"


def side_by_side(patterns, payload):
    return f"module @patterns {{\n{patterns}}}\nmodule @ir {{\n{payload}}}\n"

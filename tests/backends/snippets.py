"""Small programs for tests."""

from stratagem.backends import compile_module
from stratagem.ir import parse


def compiled(text, **options):
    return compile_module(parse(text, "in.mlir"), **options)


def op(text, inputs, output):
    """A function of one op on %a, %b and %c, which is on line 2."""
    taken = ", ".join(f"%{name}: {type_}" for name, type_ in zip("abc", inputs.split()))
    return compiled(
        f"func.func @f({taken}) -> {output} {{\n%r = {text}\nreturn %r : {output}\n}}"
    ).f

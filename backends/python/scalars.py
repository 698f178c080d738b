"""Translations of the arith, math, index and ub ops, each to one expression."""

from __future__ import annotations

import math
import re

from ...ir import Op, Value
from ...ir.mlir.attributes import FloatAttr, FloatType
from ..runtime.elementary import FUNCTIONS
from ..runtime.formats import ROUNDINGS
from .plan import attribute
from .writer import Writer, literal, translates

# In a template, {0} and {1} are operands, {t} is the type of {0}, and {r} the result type.

_EXACT = {"addi": "{0} + {1}", "subi": "{0} - {1}", "muli": "{0} * {1}", "trunci": "{0}"}
_EXACT["shli"] = "{t}.shifted({0}, {1})"
"""The ops that take overflow flags, with their results before wrapping."""

_REMAINDERS = {
    "divsi": "{t}.remsi({0}, {1})",
    "divui": "{t}.remui({0}, {1})",
    "shrsi": "{0} & {t}.shifted(1, {1}) - 1",
    "shrui": "{0} & {t}.shifted(1, {1}) - 1",
}
"""The expression that must be zero if the op has the `exact` flag."""

_TEMPLATES = {
    **{name: f"{{r}}.wrap({exact})" for name, exact in _EXACT.items()},
    "andi": "{0} & {1}",
    "ori": "{0} | {1}",
    "xori": "{0} ^ {1}",
    "extsi": "{0}",
    "extui": "{t}.unsigned({0})",
    "index_cast": "{r}.wrap({0})",
    "index_castui": "{r}.wrap({t}.unsigned({0}))",
    "bitcast": "{r}.from_bits({t}.bits({0}))",
    "fptosi": "{r}.fptosi({0})",
    "fptoui": "{r}.fptoui({0})",
    "sitofp": "{r}.convert({0})",
    "uitofp": "{r}.convert({t}.unsigned({0}))",
    "extf": "{r}.round({0})",
    "truncf": "{r}.round({0})",
    "addf": "{r}.round({0} + {1})",
    "subf": "{r}.round({0} - {1})",
    "mulf": "{r}.round({0} * {1})",
    "negf": "{r}.signed(-{0})",
    "absf": "abs({0})",
    "round": "{t}.round_away({0})",
}
_ON_DOUBLES = {"addf": "{0} + {1}", "subf": "{0} - {1}", "mulf": "{0} * {1}", "negf": "-{0}"}
_IDENTITIES = {"addf": "-0.0", "subf": "0.0", "mulf": "1.0", "divf": "1.0"}
"""The right identity of each op. It is stored as text because 0.0 == -0.0."""

_ARITH = """
    addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui andi ori xori shli shrsi
    shrui maxsi maxui minsi minui addui_extended mulsi_extended mului_extended addf subf mulf divf
    remf negf maximumf minimumf maxnumf minnumf extsi extui trunci index_cast index_castui bitcast
    fptosi fptoui sitofp uitofp extf truncf"""
_MATH = """
    absi ctlz cttz ctpop ipowi absf copysign clampf fma fpowi rsqrt sincos isnan isinf isfinite
    isnormal"""
_INDEX = """
    add sub mul divs divu ceildivs ceildivu floordivs rems remu maxs maxu mins minu shl shrs shru
    and or xor casts castu"""

_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
_CMPI = ["==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="]
_FIRST_UNSIGNED = 6
_ORDERED = [
    "({0} < {1}) & False",
    "{0} == {1}",
    "{0} > {1}",
    "{0} >= {1}",
    "{0} < {1}",
    "{0} <= {1}",
    "({0} < {1}) | ({0} > {1})",
    "({0} == {0}) & ({1} == {1})",
]
"""The first eight predicates of cmpf. Each of the others negates one of these."""


def expression(name: str, operands: list[str], t: str, r: str) -> str:
    """Translate an op without flags. An op with no template calls a method of its operand type."""
    template = (r == "f64" and _ON_DOUBLES.get(name)) or _TEMPLATES.get(name)
    if template is None:
        return f"{t}.{name}({', '.join(operands)})"
    return template.format(*operands, t=t, r=r)


def flags_of(op: Op, key: str) -> list[str]:
    flags = attribute(op, key)
    return re.findall(r"\w+", str(flags).partition("<")[2]) if flags is not None else []


def _set_results(w: Writer, op: Op, text: str) -> None:
    """Assign the results, which are poison if an `nnan` or `ninf` flag is violated."""
    w.emit(op.results, text)
    flags = flags_of(op, "fastmath")
    for flag in "nnan", "ninf":
        if flag in flags or "fast" in flags:
            for result in op.results:
                w.emit([result], f"{flag}({', '.join(w.names([result, *op.operands]))})")


def identity_operand(name: str, op: Op) -> Value | None:
    """Return the value that a float op trivially returns unchanged, if there is one.

    Computing it would quiet a signalling NaN, which neither native code nor `canonicalize` does.
    """
    if name == "truncf" and (wide := op.operands[0].op) and wide.name == "arith.extf":
        (x,) = wide.operands
        return x if x.type is op.type and str(wide.type) in ("f32", "f64") else None
    if name not in _IDENTITIES:
        return None
    x, y = op.operands
    if op.traits.commutative and _literal(y) is None:
        x, y = y, x
    return x if _literal(y) == _IDENTITIES[name] else None


def _literal(value: Value) -> str | None:
    op = value.op
    return repr(attribute(op, "value").value) if op and op.name == "arith.constant" else None


@translates("arith", _ARITH)
@translates("math", [*_MATH.split(), *FUNCTIONS])
def _scalar(w: Writer, op: Op) -> None:
    name, values = op.name.partition(".")[2], op.operands
    operands, t, r = w.names(values), w.kind(values[0].type), w.kind(op.head.types[0])
    text = expression(name, operands, t, r)
    flags = flags_of(op, "overflowFlags") if name in _EXACT else ()
    if "nsw" in flags:
        text = f"{r}.nsw({text}, {_EXACT[name].format(*operands, t=t)})"
    if "nuw" in flags:
        unsigned = [f"{t}.unsigned({operand})" for operand in operands]
        text = f"{r}.nuw({text}, {_EXACT[name].format(*unsigned, t=t)})"
    if name in _REMAINDERS and attribute(op, "isExact") is not None:
        text = f"{r}.exact({text}, {_REMAINDERS[name].format(*operands, t=t)})"
    if name == "truncf" and (mode := attribute(op, "roundingmode")) is not None:
        text = f"{r}.convert({operands[0]}, {list(ROUNDINGS)[mode.value]!r})"
    same = identity_operand(name, op)
    _set_results(w, op, text if same is None else w.name(same))


@translates("arith", "scaling_extf scaling_truncf")
def _scaling(w: Writer, op: Op) -> None:
    """The scale is first rounded to a power of two. The arithmetic is done in the wider type."""
    (x, scale), r = w.names(op.operands), w.kind(op.type)
    t, _ = (w.kind(operand.type) for operand in op.operands)
    scale = f"{w.kind(FloatType('f8E8M0FNU'))}.round({scale})"
    if op.name == "arith.scaling_extf":
        _set_results(w, op, f"{r}.round({x} * {r}.round({scale}))")
    else:
        mode = list(ROUNDINGS)[getattr(attribute(op, "roundingmode"), "value", 0)]
        _set_results(w, op, f"{r}.convert({t}.divf({x}, {t}.round({scale})), {mode!r})")


@translates("index", _INDEX)
def _index(w: Writer, op: Op) -> None:
    name, t = op.name.removeprefix("index."), w.kind(op.operands[0].type)
    name = {"casts": "index_cast", "castu": "index_castui"}.get(name, f"{name}i")
    w.emit(op.results, expression(name, w.names(op.operands), t, w.kind(op.type)))


@translates("index", "sizeof")
def _sizeof(w: Writer, op: Op) -> None:
    w.emit(op.results, f"{w.kind(op.type)}.width")


@translates("arith", "constant")
@translates("index", "constant bool.constant")
def _constant(w: Writer, op: Op) -> None:
    kind, value = w.kind(op.type), attribute(op, "value")
    if not isinstance(value, FloatAttr):
        w.emit(op.results, literal(value.value))
    elif math.isfinite(value.value):
        w.emit(op.results, repr(value.value))
    else:
        w.emit(op.results, f"{kind}.from_bits({value.bits:#x})")


@translates("arith", "cmpi")
@translates("index", "cmp")
def _cmpi(w: Writer, op: Op) -> None:
    is_index, kind = op.name == "index.cmp", w.kind(op.operands[0].type)
    predicate = _PREDICATES.index(op.pred) if is_index else attribute(op, "predicate").value
    a, b = w.names(op.operands)
    if predicate >= _FIRST_UNSIGNED:
        a, b = f"{kind}.unsigned({a})", f"{kind}.unsigned({b})"
    w.emit(op.results, f"-({a} {_CMPI[predicate]} {b})")


@translates("arith", "cmpf")
def _cmpf(w: Writer, op: Op) -> None:
    w.kind(op.operands[0].type)
    predicate = attribute(op, "predicate").value
    if predicate < 8:
        template = f"-({_ORDERED[predicate]})"
    else:  # `ueq` negates `one`, `ugt` negates `ole`, and so on
        template = f"({_ORDERED[(6, 5, 4, 3, 2, 1, 7, 0)[predicate - 8]]}) - 1"
    _set_results(w, op, template.format(*w.names(op.operands)))


@translates("arith", "select")
def _select(w: Writer, op: Op) -> None:
    w.kind(op.operands[0].type)
    w.emit(op.results, f"select({', '.join(w.names(op.operands))})")


@translates("ub", "poison")
def _poison(w: Writer, op: Op) -> None:
    w.kind(op.type)
    w.emit(op.results, "Poison('makes poison')")


@translates("ub", "unreachable")
def _unreachable(w: Writer, op: Op) -> None:
    w.line("raise undefined('was reached')")

"""Translating an op's ODS traits to `kit.Traits`, relations between types, and its parents."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from .names import call, literal
from .records import Record, unqualified

_FLAGS = {
    "HasRecursiveMemoryEffects": "recursive",
    "IsCommutative": "commutative",
    "IsTerminator": "terminator",
    "IsIsolatedFromAbove": "isolated",
    "HasOnlyGraphRegion": "graph",
    "LoopLikeOpInterface": "loop",
    "NoTerminator": "no_terminator",
    "SymbolOpInterface": "symbol",
    "SymbolTable": "symbol_table",
}
_EFFECTS = ("allocate", "free", "read", "write")
_NAMED = {
    "kit.Traits(effects=frozenset(), may_trap=False)": "kit.PURE",
    "kit.Traits(effects=frozenset())": "kit.PARTIAL",
    "kit.Traits(effects=frozenset(), may_trap=False, commutative=True)": "kit.COMMUTATIVE",
    "kit.Traits(effects=frozenset(), may_trap=False, terminator=True)": "kit.TERMINATOR",
    "kit.Traits(effects=frozenset(), may_trap=False, constant=True)": "kit.CONSTANT",
    "kit.Traits()": None,
}
_CONTAINER = r"(::)?(mlir::)?(Shaped|Vector|Complex|(Ranked)?Tensor|(Base)?MemRef)Type"
_TRANSFORMS = {
    r"\$_self|::llvm::cast<[\w:]*Type>\(\$_self\)": "kit.same_type",
    # The elements of a dialect's own type are not known.
    rf"[\w:]*cast<{_CONTAINER}>\(\$_self\)\.getElementType\(\)": "kit.element_type",
    r"[\w:]*getElementTypeOrSelf\(\$_self\)": "kit.element_type",
    r"[\w:]*getI1SameShape\(\$_self\)": "kit.mask_type",
}


class OpTraits:
    """The traits of one op, with those that lists and interfaces imply."""

    def __init__(self, op: Record) -> None:
        self.op = op
        self.records = list(_flattened(op["traits"]))
        self.by_name = {_name(each): each for each in self.records}

    def __contains__(self, name: str) -> bool:
        return name in self.by_name

    def source(self, decorators: list[Record], has_value: bool) -> str | None:
        """The source of its `kit.Traits`. `decorators` are those of its operands and results."""
        effects, named = self._effects(decorators), dict[str, str]()
        if effects is not None:
            named["effects"] = f"frozenset({{{', '.join(map(literal, effects))}}})".replace(
                "{}", ""
            )
        if "AlwaysSpeculatableImplTrait" in self or "RecursivelySpeculatableImplTrait" in self:
            named["may_trap"] = "False"
        named |= {flag: "True" for trait, flag in _FLAGS.items() if trait in self}
        if "ConstantLike" in self and has_value:
            named["constant"] = "True"
        source = call("kit.Traits", **named)
        return _NAMED.get(source, source)

    def _effects(self, decorators: list[Record]) -> list[str] | None:
        """None if nothing is said, or if some of its effects are given only in C++."""
        lists = [each for each in self.records if each.is_a("MemoryEffects")]
        listed = [effect for each in lists for effect in each["effects"]]
        listed += [each for each in decorators if each.is_a("SideEffect")]
        in_cpp = any(each["cppInterfaceName"] == "MemoryEffectOpInterface" for each in self.records)
        if in_cpp or not (lists or listed or "HasRecursiveMemoryEffects" in self):
            return None
        effects = sorted({unqualified(effect["effect"]).lower() for effect in listed})
        return effects if set(effects) <= set(_EFFECTS) else None

    def ops_named_by(self, trait: str) -> list[str]:
        """The ops that a trait such as `HasParent<ForOp, IfOp>` lists, if all of them are known."""
        found = re.search(r"<(.*)>", self.by_name[trait]["trait"]) if trait in self else None
        names = [self._op_name(each) for each in found[1].split(",")] if found else []
        return [name for name in names if name] if all(names) else []

    def _op_name(self, cpp_class: str) -> str | None:
        wanted = "::" + cpp_class.strip().removeprefix("::")
        found = [op for op in self.op.instances("Op") if _cpp_class(op).endswith(wanted)]
        found = [op for op in found if op["cppNamespace"] == self.op["cppNamespace"]] or found
        return op_name(found[0]) if len(found) == 1 else None

    def relations(
        self, values: Mapping[str, str], properties: Mapping[str, str], variadic: set[str]
    ) -> list[str]:
        """`values` has the Python names of its operands and results, by their names in ODS."""
        found = []

        def relate(function: str, *names: str) -> None:
            """Of two names, the first is inferred from the second."""
            if len(names) > 1 and all(name in values for name in names):
                found.append(call(function, *(literal(values[name]) for name in names)))
            elif function == "kit.same_type" and (typed := [n for n in names if n in properties]):
                source = literal(properties[typed[0]])
                targets = (literal(values[name]) for name in names if name in values)
                found.extend(call("kit.property_type", target, source) for target in targets)

        if "SameOperandsAndResultType" in self or "CompatibleOperandsAndResultType" in self:
            relate("kit.compatible_types", *values)
        elif "SameOperandsAndResultElementType" in self:
            relate("kit.same_element_type", *values)
        if "SameTypeOperands" in self:
            relate("kit.same_type", *(name for name, _ in self.op["arguments"] if name in values))
        if "FirstAttrDerivedResultType" in self:
            relate("kit.same_type", *list(properties)[:1], *values)
        for each in self.records:
            if each.is_a("AllTypesMatch") and set(each["values"]) <= variadic:
                first, *others = (literal(values[name]) for name in each["values"])
                summary = literal(f"{' and '.join(each['values'])} have the same types")
                found += (call("kit.derived", n, "tuple", first, summary=summary) for n in others)
            elif each.is_a("AllTypesMatch"):
                relate("kit.same_type", *each["values"])
            elif each.is_a("AllElementTypesMatch"):
                relate("kit.same_element_type", *each["values"])
            elif each.is_a("TypesMatchWith") and not each.is_a("RangedTypesMatchWith"):
                for pattern, function in _TRANSFORMS.items():
                    if re.fullmatch(pattern, "".join(each["transformer"].split())):
                        relate(function, each["rhs"], each["lhs"])
        return list(dict.fromkeys(found))


def op_name(op: Record) -> str:
    return f"{op['opDialect']['name']}.{op['opName']}"


def _cpp_class(op: Record) -> str:
    """As in ODS, the class is named by the record, without a prefix that ends in `_`."""
    return f"::{op['cppNamespace'].removeprefix('::')}::{op.name.split('_', 1)[-1]}"


def _flattened(traits: list[Record]) -> Iterator[Record]:
    for trait in traits:
        if trait.is_a("TraitList"):
            yield from _flattened(trait["traits"])
        else:
            yield trait
            yield from _flattened(trait["baseInterfaces"] or [])


def _name(trait: Record) -> str:
    return trait["cppInterfaceName"] or unqualified((trait["trait"] or "").partition("<")[0])

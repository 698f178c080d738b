"""The ops of the pdl dialect."""

from ....ir import Attribute, Op, Type
from ....ir.mlir import kit
from ....ir.mlir.attributes import ArrayAttr
from ....ir.mlir.kit import Mismatch, OpDef
from . import checks
from .syntax import DIRECTIVES, INDEX, NAMES, TYPE_LIST
from .types import (
    ANY,
    ATTRIBUTE,
    OPERATION,
    TYPE,
    TYPES,
    VALUE,
    VALUES,
    element_of,
    one_of,
    pdl_type,
    range_of,
)


class pattern(
    OpDef,
    name="pdl.pattern",
    traits=kit.Traits(isolated=True, symbol=True),
    syntax="($sym_name^)? `:` `benefit` `(` $benefit `)` attr-dict-with-keyword $body",
    default_dialect="pdl",
):
    """A rewrite pattern: the ops that describe the match, followed by a `pdl.rewrite`."""

    benefit: kit.Property[int] = kit.prop(kit.Integer("i16"))
    body: kit.Body = kit.region(single_block=True)
    sym_name: kit.Property[str] = kit.prop(kit.SYMBOL_NAME, default=None)

    @classmethod
    def verify(cls, op: Op) -> None:
        if op.benefit < 0:
            raise Mismatch("attribute 'benefit' failed to satisfy constraint: it is negative")
        *matched, last = op.children()
        if last.name != rewrite.op_name:
            note = last.location, "see terminator defined here"
            raise Mismatch("expected body to terminate with `pdl.rewrite`", notes=[note])
        for inner in op.walk():
            if not inner.name.startswith("pdl."):
                note = inner.location, "see non-`pdl` operation defined here"
                raise Mismatch(
                    "expected only `pdl` operations within the pattern body", notes=[note]
                )
        if all(each.name != operation.op_name for each in matched):
            raise Mismatch("the pattern must contain at least one `pdl.operation`")
        checks.check_connected(op)


class rewrite(
    OpDef,
    name="pdl.rewrite",
    traits=kit.Traits(terminator=True, no_terminator=True),
    syntax="($root_op^)? (`with` $native^ (`(` $inputs^ `:` type($inputs) `)`)?)? ($body^)? "
    "attr-dict-with-keyword",
    default_dialect="pdl",
    parents="pdl.pattern",
):
    """The rewrite of a pattern: either the ops of its region or a native function."""

    root_op: kit.Maybe = kit.optional_operand(one_of(OPERATION), default=None)
    native: kit.Property[str] = kit.prop(kit.STRING, key="name", default=None)
    inputs: kit.Many = kit.operands(ANY, default=())
    body: kit.Body = kit.region(default=())

    @classmethod
    def verify(cls, op: Op) -> None:
        blocks = op.body.blocks
        if len(blocks) > 1:
            raise Mismatch("expects region #0 to have 0 or 1 blocks")
        if blocks and blocks[0].arguments:
            raise Mismatch("region should have no arguments")
        if op.native is not None:
            if blocks:
                raise Mismatch("expected rewrite region to be empty when rewrite is external")
        elif not blocks:
            raise Mismatch(
                "expected rewrite region to be non-empty if external name is not specified"
            )
        elif op.inputs:
            raise Mismatch("expected no external arguments when the rewrite is specified inline")


class _Variable(OpDef):
    """The base class of ops that bind part of the match, unless a property fixes their value."""

    @classmethod
    def verify(cls, op: Op) -> None:
        if not op.properties:
            checks.check_bound(op)


class operand(
    _Variable, name="pdl.operand", syntax="(`:` $value_type^)? attr-dict", parents="pdl.pattern"
):
    """Matches any value, or one of the given type."""

    value_type: kit.Maybe = kit.optional_operand(one_of(TYPE), default=None)
    result = kit.result(one_of(VALUE))


class operands(
    _Variable, name="pdl.operands", syntax="(`:` $value_type^)? attr-dict", parents="pdl.pattern"
):
    """Matches any range of values, or one of the given types."""

    value_type: kit.Maybe = kit.optional_operand(one_of(TYPES), default=None)
    result = kit.result(one_of(VALUES))


class type_(_Variable, name="pdl.type", syntax="attr-dict (`:` $constant_type^)?"):
    """Matches any type, or the given one."""

    constant_type: kit.Property[Type] = kit.prop(
        kit.TypeOf(Type, "a type"), key="constantType", default=None
    )
    result = kit.result(one_of(TYPE))


class types(_Variable, name="pdl.types", syntax="attr-dict (`:` $constant_types^)?"):
    """Matches any range of types, or the given ones."""

    constant_types: kit.Property[ArrayAttr] = kit.prop(TYPE_LIST, key="constantTypes", default=None)
    result = kit.result(one_of(TYPES))


class attribute(
    OpDef, name="pdl.attribute", syntax="(`:` $value_type^)? (`=` $value^)? attr-dict-with-keyword"
):
    """Matches any attribute, one of the given type, or the given one."""

    value_type: kit.Maybe = kit.optional_operand(one_of(TYPE), default=None)
    value: kit.Property[Attribute] = kit.prop(default=None)
    result = kit.result(one_of(ATTRIBUTE))

    @classmethod
    def verify(cls, op: Op) -> None:
        if "value" not in op.properties:
            if checks.is_in(op, rewrite.op_name):
                raise Mismatch("expected constant value when specified within a `pdl.rewrite`")
            checks.check_bound(op)
        elif op.operands:
            raise Mismatch("expected only one of [`type`, `value`] to be set")


class operation(
    OpDef,
    name="pdl.operation",
    syntax="($made_name^)? (`(` $operand_values^ `:` type($operand_values) `)`)? "
    "custom<Attributes>($attribute_values, $attribute_names) "
    "(`->` `(` $type_values^ `:` type($type_values) `)`)? attr-dict",
    directives=DIRECTIVES,
):
    """Matches an op or, inside a rewrite, creates one."""

    made_name: kit.Property[str] = kit.prop(kit.STRING, key="opName", default=None)
    operand_values: kit.Many = kit.operands(one_of(VALUE, VALUES), default=())
    attribute_values: kit.Many = kit.operands(one_of(ATTRIBUTE), default=())
    attribute_names: kit.Property[ArrayAttr] = kit.prop(
        NAMES, key="attributeValueNames", default=()
    )
    type_values: kit.Many = kit.operands(one_of(TYPE, TYPES), default=())
    result = kit.result(one_of(OPERATION))

    @classmethod
    def printable(cls, op: Op) -> bool:
        if not super().printable(op) or len(op.attribute_names) != len(op.attribute_values):
            return False
        # MLIR would read a dictionary that comes first as the attributes to match.
        return bool(op.attribute_names or op.type_values or not op.attributes)

    @classmethod
    def verify(cls, op: Op) -> None:
        is_made = checks.is_in(op, rewrite.op_name)
        if is_made and op.made_name is None:
            raise Mismatch("must have an operation name when nested within a `pdl.rewrite`")
        if (names := len(op.attribute_names)) != (values := len(op.attribute_values)):
            raise Mismatch(
                "expected the same number of attribute values and attribute names, "
                f"got {names} names and {values} values"
            )
        if is_made:
            checks.check_result_types(op)
        checks.check_bound(op)


class result(OpDef, name="pdl.result", traits=kit.PURE, syntax="$position `of` $source attr-dict"):
    """One result of an op."""

    source: kit.Single = kit.operand(one_of(OPERATION))
    position: kit.Property[int] = kit.prop(INDEX, key="index")
    result = kit.result(one_of(VALUE))


class results(
    OpDef,
    name="pdl.results",
    traits=kit.PURE,
    syntax="($position^)? `of` $source "
    "custom<ResultsType>(ref($position), type($result)) attr-dict",
    directives=DIRECTIVES,
):
    """All of an op's results, or one group of them."""

    source: kit.Single = kit.operand(one_of(OPERATION))
    result: kit.Result = kit.result(one_of(VALUE, VALUES))
    position: kit.Property[int] = kit.prop(INDEX, key="index", default=None)

    @classmethod
    def printable(cls, op: Op) -> bool:
        return super().printable(op) and (op.position is not None or op.type is VALUES)

    @classmethod
    def verify(cls, op: Op) -> None:
        if op.position is None and pdl_type(op.type) is VALUE:
            raise Mismatch(
                "expected `pdl.range<value>` result type when no index is specified, "
                f"but got: '{op.type}'"
            )


class range_(
    OpDef,
    name="pdl.range",
    traits=kit.PURE,
    syntax="($inputs^ `:` type($inputs))? "
    "custom<RangeType>(ref(type($inputs)), type($result)) attr-dict",
    directives=DIRECTIVES,
    parents="pdl.rewrite",
):
    """Concatenates values or types, and ranges of them, into one range."""

    inputs: kit.Many = kit.operands(ANY)
    result: kit.Result = kit.result(one_of(TYPES, VALUES))

    @classmethod
    def printable(cls, op: Op) -> bool:
        return super().printable(op) and all(range_of(v.type) is op.type for v in op.operands)

    @classmethod
    def verify(cls, op: Op) -> None:
        for value in op.operands:
            if (found := element_of(value.type)) is not (wanted := element_of(op.type)):
                raise Mismatch(
                    f"expected operand to have element type '{wanted}', but got '{found}'"
                )


class replace(
    OpDef,
    name="pdl.replace",
    syntax="$replaced `with` (`(` $new_values^ `:` type($new_values) `)`)? ($new_op^)? attr-dict",
    parents="pdl.rewrite",
):
    """Replaces an op with another op, or with values."""

    replaced: kit.Single = kit.operand(one_of(OPERATION))
    new_op: kit.Maybe = kit.optional_operand(one_of(OPERATION), default=None)
    new_values: kit.Many = kit.operands(one_of(VALUE, VALUES), default=())

    @classmethod
    def verify(cls, op: Op) -> None:
        if op.new_op is not None and op.new_values:
            raise Mismatch(
                "expected no replacement values to be provided when the replacement operation "
                "is present"
            )


class erase(OpDef, name="pdl.erase", syntax="$erased attr-dict", parents="pdl.rewrite"):
    """Erases an op, whose results must be unused."""

    erased: kit.Single = kit.operand(one_of(OPERATION))


class _Native(OpDef):
    native: kit.Property[str] = kit.prop(kit.STRING, key="name")
    inputs: kit.Many = kit.operands(ANY)
    outputs: kit.Results = kit.results(ANY, default=())


class apply_native_constraint(
    _Native,
    name="pdl.apply_native_constraint",
    syntax="$native `(` $inputs `:` type($inputs) `)` (`:` type($outputs)^)? attr-dict",
    parents="pdl.pattern",
):
    """Matches only if a Python function returns true (or false, if `negated`)."""

    negated: kit.Property[int] = kit.prop(kit.Integer("i1"), key="isNegated", default=False)

    @classmethod
    def verify(cls, op: Op) -> None:
        if not op.operands:
            raise Mismatch("expected at least one argument")
        if any(pdl_type(each.type) is OPERATION for each in op.results):
            raise Mismatch("returning an operation from a constraint is not supported")


class apply_native_rewrite(
    _Native,
    name="pdl.apply_native_rewrite",
    syntax="$native (`(` $inputs^ `:` type($inputs) `)`)? (`:` type($outputs)^)? attr-dict",
    parents="pdl.rewrite",
):
    """Calls a Python function during a rewrite."""

    @classmethod
    def verify(cls, op: Op) -> None:
        if not op.operands and not op.results:
            raise Mismatch("expected at least one argument or result")

from .axes import (
    KINDED_TENSOR as KINDED_TENSOR,
    AxisKind as AxisKind,
    axis_kinds as axis_kinds,
    broadcast_type as broadcast_type,
    resized_type as resized_type,
    with_axis_kinds as with_axis_kinds,
)
from .builder import type_of as type_of
from .constraints import (
    ANY_INTEGER as ANY_INTEGER,
    ANY_TYPE as ANY_TYPE,
    BOOL as BOOL,
    COMPLEX as COMPLEX,
    FLOAT as FLOAT,
    INDEX as INDEX,
    INTEGER as INTEGER,
    MEMREF as MEMREF,
    POSITIVE_EXTENTS as POSITIVE_EXTENTS,
    SHAPED as SHAPED,
    STATIC_SHAPE as STATIC_SHAPE,
    TENSOR as TENSOR,
    VECTOR as VECTOR,
    Constraint as Constraint,
    dialect_type as dialect_type,
    elementwise as elementwise,
    exactly as exactly,
    instance_of as instance_of,
    memref_of as memref_of,
    shapes_agree as shapes_agree,
)
from .directives import Directive as Directive
from .enums import DialectEnum as DialectEnum, Enum as Enum, Flags as Flags
from .errors import DeclarationError as DeclarationError, Mismatch as Mismatch
from .fields import (
    Bodies as Bodies,
    Body as Body,
    Many as Many,
    Maybe as Maybe,
    MaybeResult as MaybeResult,
    Property as Property,
    Result as Result,
    Results as Results,
    Single as Single,
    Target as Target,
    Targets as Targets,
    operand as operand,
    operands as operands,
    optional_operand as optional_operand,
    optional_result as optional_result,
    prop as prop,
    region as region,
    regions as regions,
    result as result,
    results as results,
    successor as successor,
    successors as successors,
)
from .generated import GeneratedOp as GeneratedOp, attach as attach
from .kinds import (
    ANY_ATTRIBUTE as ANY_ATTRIBUTE,
    ANY_TYPE_ATTRIBUTE as ANY_TYPE_ATTRIBUTE,
    BOOL_ARRAY as BOOL_ARRAY,
    I32_ARRAY as I32_ARRAY,
    I64_ARRAY as I64_ARRAY,
    STRING as STRING,
    SYMBOL_NAME as SYMBOL_NAME,
    SYMBOL_REF as SYMBOL_REF,
    UNIT as UNIT,
    ArrayOf as ArrayOf,
    AttributeOf as AttributeOf,
    DenseArray as DenseArray,
    Float as Float,
    Integer as Integer,
    Kind as Kind,
    ListOf as ListOf,
    TypeOf as TypeOf,
)
from .opdef import OpDef as OpDef
from .parametric import (
    AttrDef as AttrDef,
    DialectAttr as DialectAttr,
    TypeDef as TypeDef,
    parameter as parameter,
)
from .relations import (
    Relation as Relation,
    compatible_types as compatible_types,
    derived as derived,
    element_type as element_type,
    inferred as inferred,
    mask_type as mask_type,
    property_type as property_type,
    require as require,
    same_element_type as same_element_type,
    same_shape as same_shape,
    same_type as same_type,
)
from .syntax import (
    ParsedArgument as ParsedArgument,
    ParsedOp as ParsedOp,
    Parser as Parser,
    Printer as Printer,
)
from .traits import (
    COMMUTATIVE as COMMUTATIVE,
    CONSTANT as CONSTANT,
    PARTIAL as PARTIAL,
    PURE as PURE,
    TERMINATOR as TERMINATOR,
    Traits as Traits,
    declare_pure as declare_pure,
)
from .typedef import ShapedTypeDef as ShapedTypeDef

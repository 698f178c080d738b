"""MLIR's types, attributes and locations: immutable values whose `str` is their text.

Those that `__all__` leaves out are for the library itself.
"""

from .base import Attribute as Attribute, Type as Type, as_type as as_type
from .containers import ArrayAttr, DictionaryAttr, as_attribute as as_attribute
from .dense import DenseArrayAttr, DenseElementsAttr, ElementsAttr as ElementsAttr
from .layouts import (
    AffineMapAttr as AffineMapAttr,
    IntegerSetAttr as IntegerSetAttr,
    StridedLayoutAttr,
)
from .locations import (
    UNKNOWN_LOCATION as UNKNOWN_LOCATION,
    CallSiteLocation as CallSiteLocation,
    FileLocation as FileLocation,
    FusedLocation as FusedLocation,
    Location as Location,
    NameLocation as NameLocation,
    fuse as fuse,
)
from .scalars import (
    DistinctAttr as DistinctAttr,
    FloatAttr,
    IntegerAttr,
    LocationAttr as LocationAttr,
    OpaqueAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
    UnitAttr,
)
from .shaped import MemRefType, ShapedType, TensorType, VectorType
from .types import (
    ComplexType,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    NoneType as NoneType,
    OpaqueType,
    TupleType,
    bf16,
    f16,
    f32,
    f64,
    i1,
    i8,
    i16,
    i32,
    i64,
    index,
)

__all__ = [
    "ArrayAttr",
    "ComplexType",
    "DenseArrayAttr",
    "DenseElementsAttr",
    "DictionaryAttr",
    "FloatAttr",
    "FloatType",
    "FunctionType",
    "IndexType",
    "IntegerAttr",
    "IntegerType",
    "MemRefType",
    "OpaqueAttr",
    "OpaqueType",
    "ShapedType",
    "StridedLayoutAttr",
    "StringAttr",
    "SymbolRefAttr",
    "TensorType",
    "TupleType",
    "TypeAttr",
    "UnitAttr",
    "VectorType",
    "bf16",
    "f16",
    "f32",
    "f64",
    "i1",
    "i8",
    "i16",
    "i32",
    "i64",
    "index",
]

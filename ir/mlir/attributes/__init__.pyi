from .affine import (
    AffineBinary as AffineBinary,
    AffineConstant as AffineConstant,
    AffineDim as AffineDim,
    AffineExpr as AffineExpr,
    AffineSymbol as AffineSymbol,
)
from .affine_maps import AffineMapAttr as AffineMapAttr, IntegerSetAttr as IntegerSetAttr
from .base import Attribute as Attribute, Type as Type, as_type as as_type
from .containers import (
    ArrayAttr as ArrayAttr,
    DictionaryAttr as DictionaryAttr,
    as_attribute as as_attribute,
)
from .dense import (
    DenseArrayAttr as DenseArrayAttr,
    DenseElementsAttr as DenseElementsAttr,
    ElementsAttr as ElementsAttr,
)
from .layouts import StridedLayoutAttr as StridedLayoutAttr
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
    FloatAttr as FloatAttr,
    IntegerAttr as IntegerAttr,
    LocationAttr as LocationAttr,
    OpaqueAttr as OpaqueAttr,
    StringAttr as StringAttr,
    SymbolRefAttr as SymbolRefAttr,
    TypeAttr as TypeAttr,
    UnitAttr as UnitAttr,
)
from .shaped import (
    MemRefType as MemRefType,
    ShapedType as ShapedType,
    TensorType as TensorType,
    VectorType as VectorType,
)
from .types import (
    ComplexType as ComplexType,
    FloatType as FloatType,
    FunctionType as FunctionType,
    IndexType as IndexType,
    IntegerType as IntegerType,
    NoneType as NoneType,
    OpaqueType as OpaqueType,
    TupleType as TupleType,
    bf16 as bf16,
    f16 as f16,
    f32 as f32,
    f64 as f64,
    i1 as i1,
    i8 as i8,
    i16 as i16,
    i32 as i32,
    i64 as i64,
    index as index,
)

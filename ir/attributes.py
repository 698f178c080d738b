"""MLIR's types and attributes: immutable values whose `str` is their MLIR text."""

# The first release also let programs import the names that `__all__` leaves out.
from .mlir.attributes import *  # noqa: F403

# ruff: noqa: F405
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

"""Recognising one type or attribute of another dialect in different spellings.

Its text is kept as written. For a dialect that mlir-opt parses, spacing and aliases make no
difference, so within a file every spelling is replaced by the first. mlir-opt compares the text of
any other dialect exactly.
"""

from ..attributes import Attribute, LocationAttr, Type
from ..attributes.regexes import regex
from .scanner import NAME

_UPSTREAM = frozenset(
    """
    acc affine amdgpu amx arm_neon arm_sme arm_sve async bufferization complex dlti emitc gpu index
    irdl linalg llvm ml_program mpi nvgpu nvvm omp pdl_interp ptr quant rocdl shape shard smt
    sparse_tensor spirv tosa transform ub vector wasmssa x86vector xegpu xevm
    """.split()  # noqa: SIM905
)
_TOKEN = regex(rf'"(?:[^"\\]++|\\.)*+"|//.*|[#!@%](?:{NAME})|[0-9]+|(?<=[0-9?])x|[\w$.]+|\S')
_MAX_KEY = 4096
"""A longer alias is compared by name, since aliases of aliases can grow exponentially."""


def differ_only_in_spacing(first: Type, second: Type) -> bool:
    """Whether two types have the same tokens. Any real dialect's parser would read them as one."""
    return _TOKEN.findall(str(first)) == _TOKEN.findall(str(second))


class Spellings:
    """The first spelling of each opaque type and attribute in one file."""

    def __init__(self) -> None:
        self._alias_keys: dict[str, str] = {}
        self._first: dict[tuple[str, str], str] = {}
        """By dialect and key. Each body is a key too, so that it is tokenised only once."""

    def add_alias(self, name: str, value: Attribute | Type) -> None:
        if isinstance(value, LocationAttr) or len(str(value)) > _MAX_KEY:
            return
        if len(key := self._key(str(value))) <= _MAX_KEY:
            self._alias_keys[name] = key

    def first(self, dialect: str, body: str) -> str:
        """The first body in this file that means the same as `body`."""
        if dialect not in _UPSTREAM or len(body) > _MAX_KEY:
            return body
        if (dialect, body) not in self._first:
            self._first[dialect, body] = self._first.setdefault((dialect, self._key(body)), body)
        return self._first[dialect, body]

    def _key(self, text: str) -> str:
        """The tokens of `text` with one space between them, and with aliases expanded."""
        return " ".join(self._alias_keys.get(token, token) for token in _TOKEN.findall(text))

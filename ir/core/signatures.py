"""Reading the parameters of users' functions, whose annotations may name anything at all.

Since Python 3.14, `inspect.signature` evaluates them, and fails on a name that is not yet defined.
"""

import inspect
import sys
from collections.abc import Callable
from functools import cache
from types import FunctionType, MethodType
from typing import Any

if sys.version_info >= (3, 14):
    from annotationlib import Format

    _AS_TEXT = {"annotation_format": Format.STRING}
    _DEFERRED = {"format": Format.FORWARDREF}
else:
    _AS_TEXT: dict[str, Any] = {}
    _DEFERRED: dict[str, Any] = {}


def signature(function: Callable[..., Any]) -> inspect.Signature:
    """`inspect.signature`, for callers that do not read the annotations."""
    inner = inspect.unwrap(function, stop=_has_own_signature)
    if type(inner) is FunctionType and not _has_own_signature(inner):
        code = inner.__code__
        if code.co_argcount == 1 and _is_plain(inner):  # as most rules are
            return _unary(code.co_varnames[0])
        # Even `Format.STRING` runs the annotations and ignores errors. This copy has none.
        function = FunctionType(code, {}, None, inner.__defaults__, inner.__closure__)
        function.__kwdefaults__ = inner.__kwdefaults__
    return inspect.signature(function, **_AS_TEXT)


def annotations_of(owner: Callable[..., Any]) -> dict[str, Any]:
    """The annotations of a function or class. Each may be a string or contain a `ForwardRef`."""
    return inspect.get_annotations(owner, **_DEFERRED)


def _is_plain(function: FunctionType) -> bool:
    """Whether each parameter is required, and may be given by position or by name."""
    code = function.__code__
    has_stars = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    has_markers = code.co_posonlyargcount or code.co_kwonlyargcount
    return not (has_stars or has_markers or function.__defaults__)


@cache
def _unary(name: str) -> inspect.Signature:
    return inspect.Signature([inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD)])


def _has_own_signature(function: Any) -> bool:
    return hasattr(function, "__signature__") or isinstance(function, MethodType)

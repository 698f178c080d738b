"""`from_jax`: a JAX function as a module."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...ir import Op, parse
from ...ir.mlir.attributes import DictionaryAttr
from ...ir.mlir.ssa.pickling import flatten, restore
from ...ir.mlir.store.nodes import OpNode, ValueNode
from ...ir.mlir.store.version import Preamble
from . import require_jax


def from_jax(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Op:
    """Trace `function(*args, **kwargs)` with JAX, and return its StableHLO module.

    Only the shapes and dtypes of the arguments matter, so a `jax.ShapeDtypeStruct` will do. `@main`
    takes `jax.tree.leaves((args, kwargs))`, used or not, except for the static arguments of a
    jitted function, and returns the leaves of the result. Arrays that the function closes over
    become constants. The location of an op is the Python code that made it.
    """
    jax = require_jax()
    if isinstance(function, jax.stages.Wrapped):
        # Lowering it would drop unused arguments, and jitting it again would trace static ones.
        from jax.extend.core import jaxpr_as_fun

        traced = function.trace(*args, **kwargs)
        function, args, kwargs = jaxpr_as_fun(traced.jaxpr), traced.jaxpr.in_avals, {}
        function = jax.named_call(function, name=traced.fun_name)
        function.__name__ = traced.fun_name
    module = jax.jit(function, keep_unused=True).lower(*args, **kwargs).compiler_ir("stablehlo")
    # Generic syntax, since JAX also uses dialects that are not built in, such as sdy.
    text = module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
    return _tidied(parse(text, "<jax>"))


def _tidied(module: Op) -> Op:
    """Forget what only generic syntax has: its numbering of values, and empty `arg_attrs`."""
    nodes, preamble, root = flatten(module)
    for node in nodes:
        if isinstance(node, OpNode | ValueNode):
            node.name = None
        if isinstance(node, OpNode) and node.head.name == "func.func":
            properties: Any = node.head.properties
            lists = ("arg_attrs", "res_attrs")
            kept = {key: each for key, each in properties.items() if key not in lists or any(each)}
            node.head = node.head._replace(properties=DictionaryAttr(kept))
    return restore(nodes, Preamble(metadata=preamble.metadata), root)

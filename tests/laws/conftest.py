"""Keeps the trees that these tests generate the same, whichever other tests have run."""

from stratagem.laws import tree_generator

_subclasses = tree_generator._subclasses


def _unless_shared(cls):
    """`trees` finds subclasses, and tests elsewhere derive some from the shared classes."""
    return [] if cls.__module__ == "languages" else _subclasses(cls)


tree_generator._subclasses = _unless_shared

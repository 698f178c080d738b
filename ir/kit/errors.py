"""What can go wrong in declaring an op, and in matching one against its declaration."""


class DeclarationError(TypeError):
    """An op's class contradicts itself. Raised by the `class` statement."""


class Mismatch(ValueError):
    """An op does not fit its declaration. The message reads on from "'d.name' op "."""

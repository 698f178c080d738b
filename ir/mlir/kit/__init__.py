"""The kit for defining dialects. One class per op provides its builder, pattern and syntax."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

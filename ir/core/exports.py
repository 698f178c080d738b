"""A package lists its names in `__init__.pyi`, and each is imported when it is first used."""

from collections.abc import Callable
from typing import Any

import lazy_loader  # type: ignore[import-untyped]


def attach_stub(
    package: str, path: str
) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """The `__getattr__`, `__dir__` and `__all__` of the package whose `__init__.py` is at `path`.

    It is `lazy_loader.attach_stub` for stubs that have only `from .module import x as x`, and is
    several times as fast because it does not parse them as Python.
    """
    with open(f"{path.rpartition('.')[0]}.pyi", encoding="utf-8") as stub:
        _, *statements = f"\n{stub.read()}".split("\nfrom .")
    names: dict[str, list[str]] = {}
    for statement in statements:
        module, _, imported = statement.partition(" import ")
        for rest in imported.split(" as ")[1:]:
            names.setdefault(module, []).append(rest.split(maxsplit=1)[0].rstrip(","))
    return lazy_loader.attach(package, names.pop("", []), names)  # type: ignore[no-any-return]

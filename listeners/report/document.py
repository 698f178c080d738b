"""Packing the data and the files of `page/` into one HTML document."""

import json
import zlib
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

_SCRIPTS = "elements", "words", "tokens", "comparison", "diff", "steps", "chart", "main"


def document(data: dict[str, Any]) -> str:
    """Build the page. Users' text is only in `data`, which is base64 and so needs no escaping."""
    style, script = _read("page.css"), "\n".join(_read(f"{name}.js") for name in _SCRIPTS)
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    packed = b64encode(zlib.compress(json.dumps(data, separators=(",", ":")).encode())).decode()
    page = Template(_read("page.html"))
    return page.substitute(policy=policy, style=style, script=script, data=packed)


def _read(name: str) -> str:
    return (files(__package__) / "page" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"

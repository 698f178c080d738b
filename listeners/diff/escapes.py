"""Undoing MLIR's escapes for non-ASCII text."""

import re

_ESCAPES = re.compile(r"\\\\|((?:\\[89A-F][0-9A-F])+)")


def unescape(text: str) -> str:
    """Show non-ASCII characters in strings as themselves. MLIR prints their bytes as escapes."""
    if "\\" not in text:
        return text

    def decoded(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        characters = bytes.fromhex(match[1].replace("\\", "")).decode(errors="surrogateescape")
        return "".join(each if each.isprintable() else escaped(each) for each in characters)

    def escaped(character: str) -> str:
        return "".join(f"\\{byte:02X}" for byte in character.encode(errors="surrogateescape"))

    return _ESCAPES.sub(decoded, text)

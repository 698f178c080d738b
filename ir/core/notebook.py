"""How handles and failures look in a notebook."""

MAX_LINES, _WIDTH = 200, 300


def as_html(title: str, text: str) -> str:
    """Text under a title, as unstyled HTML that takes the notebook's own colours."""
    from html import escape  # late, since it is slow to import

    lines = text.splitlines()
    shown = [line if len(line) <= _WIDTH else f"{line[:_WIDTH]}..." for line in lines[:MAX_LINES]]
    shown += ["..."] * (len(lines) > MAX_LINES)
    body = escape("\n".join(shown))
    return (
        f"<details open><summary><code>{escape(title)}</code></summary><pre>{body}</pre></details>"
    )

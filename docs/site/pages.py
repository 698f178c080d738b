"""A MkDocs hook that makes a site of pages that are written to be read in the repository."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[2]
OUTSIDE = {
    "README.md": "index.md",
    "CONTRIBUTING.md": "contributing.md",
    "THIRD_PARTY.md": "credits.md",
}
"""The pages that are not in docs/, and their names on the site."""
UNSEARCHED = "---\nsearch: {exclude: true}\n---\n"
LINK = re.compile(r"(?<=\]\()[\w./-]+(?=[#)])")


def on_config(config):
    """The navigation is the README's table of pages."""
    rows = re.findall(r"^\| \[(.+?)\]\(([\w/-]+\.md)\) \|", _read("README.md"), re.M)
    rows = [("Home", "README.md"), *rows, ("Credits", "THIRD_PARTY.md")]
    config.nav = [{title: _on_site(path)} for title, path in rows]


def on_files(files, config):
    """Add the pages outside docs/, and a page for each source file that the manual links to."""
    for path, name in OUTSIDE.items():
        files.append(File.generated(config, name, content=_read(path)))
    linked = {
        _target(file, link)
        for file in files.documentation_pages()
        for link in LINK.findall(file.content_string)
    }
    for path in sorted(linked - set(OUTSIDE)):
        if not path.startswith("docs/") and (ROOT / path).is_file():
            text = f"{UNSEARCHED}# {path}\n\n````{Path(path).suffix[1:]}\n{_read(path)}````\n"
            unlisted = InclusionLevel.NOT_IN_NAV
            files.append(File.generated(config, _on_site(path), content=text, inclusion=unlisted))


def on_page_markdown(markdown, page, **_):
    if "/" in page.file.src_uri:  # generated
        return markdown
    # The theme has its own table of contents.
    markdown = re.sub(r"(?m)^(\[[^]]+\]\(#[\w-]+\) ·\s)+\[[^]]+\]\(#[\w-]+\)$", "", markdown)
    return LINK.sub(lambda link: _on_site(_target(page.file, link[0])), markdown)


def on_page_content(html, **_):
    """GitHub needs `\\|` for a bar in a table, even in code, where Python-Markdown keeps both."""
    return re.sub(r"<td.*?</td>", lambda cell: cell[0].replace("\\|", "|"), html)


def _read(path):
    return (ROOT / path).read_text("utf-8")


def _target(file, link):
    """The path in the repository that a link on a page leads to."""
    return link if file.src_uri in OUTSIDE.values() else posixpath.normpath(f"docs/{link}")


def _on_site(path):
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return OUTSIDE.get(path, f"source/{path}.md")

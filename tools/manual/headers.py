"""A Sphinx extension that adds the public C headers to the reference, an entry for each name."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[2] / "api/include/geodet"
PAGE = "reference/c"
_SCAFFOLDING = re.compile(
    r"^#ifdef __cplusplus\n.*?#endif\n|^#(ifndef|define) GEODET_\w+_H\n|^#include.*?\n|#endif\n\Z",
    re.MULTILINE | re.DOTALL,
)
_NAMES = (
    r"#define (\w+)",
    r"^} (\w+);",
    r"^typedef [^(]*?(\w+)(?:;|\()",
    r"(\w+)\(",
    r"(GEODET_\w+)",
)


def prose(comment: str) -> str:
    """As Markdown that shows every character as it is. Indented lines are formulas."""
    text = re.sub(r"^(/\*| \*)( |$)", "", comment.removesuffix("*/").rstrip(), flags=re.MULTILINE)
    paragraphs = []
    for paragraph in text.split("\n\n"):
        if re.search(r"^  ", paragraph, re.MULTILINE):
            paragraphs.append(f"```text\n{paragraph}\n```")
            continue
        parts = re.split(r"(`[^`]+`)", paragraph)
        parts[::2] = [re.sub(r"([^\w\s]|_)", r"\\\1", part) for part in parts[::2]]
        paragraphs.append("".join(parts))
    return "\n\n".join(paragraphs)


def entries(header: Path) -> Iterator[str]:
    text = _SCAFFOLDING.sub("", header.read_text())
    # A blank line ends an entry, unless it is inside a struct.
    for block in re.split(r"\n\n+(?=\S)", text.strip()):
        found = re.fullmatch(r"(/\*.*?\*/)?\s*(.*)", block, re.DOTALL)
        assert found
        comment, code = found.groups()
        bare = re.sub(r"/\*.*?\*/", "", code, flags=re.DOTALL)
        names = (re.search(pattern, bare, re.MULTILINE) for pattern in _NAMES)
        if name := next(filter(None, names), None):
            yield f"### `{name[1]}`"
        if code:
            yield f"```c\n{code}\n```"
        if comment:
            yield prose(comment)


def add_headers(_: Any, name: str, source: list[str]) -> None:
    if name != PAGE:
        return
    for header in sorted(set(FOLDER.glob("*.h")) - {FOLDER / "geodet.h"}):
        source[0] += "\n\n".join(["", f"## `geodet/{header.name}`", *entries(header)])


def setup(app: Any) -> None:
    app.connect("source-read", add_headers)

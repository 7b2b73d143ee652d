"""Programs that find a package often go on to ask importlib.metadata for its version."""

from collections.abc import Iterator
from importlib.machinery import PathFinder
from importlib.metadata import Distribution
from pathlib import Path
from typing import Any


class _Supplied(Distribution):
    def __init__(self, name: str, version: str) -> None:
        self._text = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"

    def read_text(self, filename: str) -> str | None:
        return self._text if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Path:
        return Path(__file__).parent / str(path)


def unless_installed(name: str, version: str, context: Any) -> Iterator[Distribution]:
    if not any(True for _ in PathFinder.find_distributions(context)):
        yield _Supplied(name, version)

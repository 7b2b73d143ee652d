"""Files that appear whole or not at all."""

import contextlib
import logging
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

RESULT = "segger_segmentation.parquet"
_CELLS = "segger_anndata.h5ad"  # not in every run, and it must not pass for part of a later one


@contextlib.contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """A hidden folder, whose files move into `folder` once all are written, the result last."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as name:
        yield Path(name)
        files = [path for path in Path(name).iterdir() if path.is_file()]
        for path in files:
            with path.open("rb") as file:
                os.fsync(file.fileno())
        if (folder / _CELLS).exists() and not Path(name, _CELLS).exists():
            earlier = (folder / _CELLS).replace(folder / f"earlier_{_CELLS}")
            logging.getLogger("segger").warning("an earlier run's cells are now %s", earlier)
        for path in sorted(files, key=lambda path: path.name == RESULT):
            path.replace(folder / path.name)

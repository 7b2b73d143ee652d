"""Finds what a slide lacks, before any long work, and names it."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from geodet.compat.segger.errors import SlideError

_LEAST_INSIDE = 0.1  # a sound slide has nearly all, and files that do not match have nearly none
_XENIUM_NOTES = "experiment.xenium"
_OUTLINE = ("cell_id", "vertex_x", "vertex_y")
_TRANSCRIPT = ("x_location", "y_location", "feature_name", "cell_id", "overlaps_nucleus", "qv")
_NUMBERS = {"x_location", "y_location", "qv", "vertex_x", "vertex_y", "x_global_px", "y_global_px"}
# For each platform, its files' patterns and the tables' columns.
_PLATFORMS = {
    "Xenium": {
        "transcripts.parquet": _TRANSCRIPT,
        "cell_boundaries.parquet": _OUTLINE,
        "nucleus_boundaries.parquet": _OUTLINE,
        _XENIUM_NOTES: (),
    },
    "CosMx": {
        "*_tx_file.csv": ("x_global_px", "y_global_px", "target", "cell", "CellComp"),
        "*fov_positions_file.csv": ("FOV", "X_mm", "Y_mm"),
        "CellLabels": (),
        "CompartmentLabels": (),
    },
}


def _check_table(path: Path, columns: Collection[str]) -> None:
    try:
        table = (pl.scan_parquet if path.suffix == ".parquet" else pl.scan_csv)(path, glob=False)
        present = table.collect_schema()
        empty = table.head(1).collect().is_empty()
    except (pl.exceptions.PolarsError, OSError) as error:
        raise SlideError(f"{path} cannot be read: {error}") from None
    if missing := [column for column in columns if column not in present]:
        raise SlideError(f"{path} has no column {', '.join(missing)}; it has {', '.join(present)}")
    if empty:
        raise SlideError(f"{path} has no {'cells' if columns == _OUTLINE else 'rows'}")
    for column in _NUMBERS.intersection(columns):
        if not present[column].is_numeric():
            raise SlideError(f"{path} has {present[column]} in {column}, expected numbers")
    if columns == _OUTLINE:
        whole = pl.col("cell_id").is_not_null() & _finite("vertex_x", "vertex_y")
        if broken := table.filter(~whole).select(pl.len()).collect().item():
            raise SlideError(f"{path} has {broken} rows with no cell_id or no finite vertex")
        _check_rings(path, table)


def _check_rings(path: Path, table: pl.LazyFrame) -> None:
    """A cell's rows may be in several places only as whole rings, which can be put together."""
    x, y = pl.col("vertex_x"), pl.col("vertex_y")
    runs = table.group_by(pl.col("cell_id").rle_id().alias("run"), maintain_order=True).agg(
        pl.col("cell_id").first(),
        rows=pl.len(),
        closed=(x.first() == x.last()) & (y.first() == y.last()) & (pl.len() > 3),
    )
    apart = pl.len().over("cell_id") > 1
    for cell in runs.filter(apart & ~pl.col("closed")).head(1).collect()["cell_id"]:
        raise SlideError(
            f"{path} has the outline of cell {cell!r} in scattered rows, expected its vertices in "
            "order; was the file sorted?"
        )
    for cell in runs.filter(pl.col("rows") < 3).head(1).collect()["cell_id"]:
        raise SlideError(f"{path} has fewer than 3 vertices for cell {cell!r}")


def _finite(*columns: str) -> pl.Expr:
    numbers = pl.col(*columns).cast(pl.Float64, strict=False)
    return pl.all_horizontal(numbers.is_finite().fill_null(False))


def _check_notes(path: Path) -> None:
    try:
        notes = json.loads(path.read_bytes())
    except (ValueError, OSError) as error:
        raise SlideError(f"{path} cannot be read as JSON: {error}") from None
    version = notes.get("analysis_sw_version") if isinstance(notes, dict) else None
    if not isinstance(version, str) or not re.fullmatch(r"(.*-)?[1-9]\d*(\.\d+)*", version):
        raise SlideError(
            f"{path} has analysis_sw_version {version!r}, expected one such as 'xenium-3.0.0'"
        )


def check_files(folder: Path, required: bool = True) -> None:
    """Of the platform that the folder has most of. Unless `required`, it may be of another."""
    if not folder.is_dir():
        raise SlideError(f"{folder} is not a folder")
    found = {
        platform: {pattern: list(folder.glob(pattern)) for pattern in files}
        for platform, files in _PLATFORMS.items()
    }
    platform = max(found, key=lambda name: sum(map(bool, found[name].values())))
    missing = [pattern for pattern, paths in found[platform].items() if not paths]
    if missing and not required:
        return
    if len(missing) == len(found[platform]):
        kinds = " or ".join(f"{name} ({', '.join(files)})" for name, files in _PLATFORMS.items())
        raise SlideError(f"{folder} has none of the files that Segger reads, from {kinds}")
    if missing:
        raise SlideError(f"{folder} has no {', '.join(missing)}, which a {platform} slide needs")
    for pattern, paths in found[platform].items():
        if len(paths) > 1:
            raise SlideError(f"{folder} has {len(paths)} files like {pattern}, expected one")
        if pattern == _XENIUM_NOTES:
            _check_notes(paths[0])
        elif columns := _PLATFORMS[platform][pattern]:
            _check_table(paths[0], columns)


def check_positions(transcripts: pl.DataFrame) -> None:
    """Of a table with Segger's names for the columns."""
    broken = transcripts.filter(~_finite("x", "y"))
    if len(broken):
        raise SlideError(
            f"{len(broken)} transcripts have no finite position, the first in row "
            f"{broken['row_index'][0]}"
        )


def check_candidates(owned: Any, candidates: Any, transcripts: int) -> None:
    """Both are `[2, edges]`, from transcripts to their nucleus' cell and to those around them."""
    owners = np.full(transcripts, -1, np.int32)
    owners[owned[0]] = owned[1]
    inside = np.count_nonzero(owners[candidates[0]] == candidates[1])
    if inside < _LEAST_INSIDE * owned.shape[1]:
        raise SlideError(
            f"only {inside} of {owned.shape[1]} nuclear transcripts lie in their own cell's "
            "outline; the boundaries need the transcripts' cell ids and units"
        )


def check_cells(
    cells: pl.Series, genes: pl.Series, outlined: Collection[str], per_cell: int, per_gene: int
) -> None:
    """Of the transcripts to train on. Segger drops genes, and then cells, below those counts."""
    table = pl.DataFrame({"cell": cells, "gene": genes}).drop_nulls()
    if table.is_empty():
        raise SlideError(
            "the slide has no cells: no transcript that passes Segger's filters (on Xenium, a qv "
            "of 20 or more) has a cell and lies in its nucleus"
        )
    if strays := sorted(set(table["cell"].unique().cast(pl.String)).difference(outlined)):
        raise SlideError(
            f"{len(strays)} cells have transcripts to train on but no outline around them, such as "
            f"{strays[0]!r}"
        )
    counts = table["gene"].value_counts()
    common = counts.filter(pl.col("count") >= per_gene)
    if len(common) < 2:
        raise SlideError(
            f"{len(common)} of the slide's {len(counts)} genes have {per_gene} or more transcripts "
            "in nuclei, and Segger needs at least 2 such genes"
        )
    counts = table.join(common, on="gene", how="semi")["cell"].value_counts()
    full = (counts["count"] >= per_cell).sum()
    if full < 2:
        raise SlideError(
            f"{full} of the slide's cells have {per_cell} or more transcripts in their nucleus, "
            "and Segger needs at least 2 such cells; see --cells-min-counts"
        )

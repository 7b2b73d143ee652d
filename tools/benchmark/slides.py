"""Made-up Xenium slides, with the files and columns that Segger reads."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

PITCH = 14.0  # um between cells
CORNERS = 24
NUCLEUS = 0.6  # of a cell's width
TYPES = 20


def write_slide(
    folder: Path, transcripts: pl.DataFrame, cells: pl.DataFrame, nuclei: pl.DataFrame
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    transcripts.write_parquet(folder / "transcripts.parquet")
    cells.write_parquet(folder / "cell_boundaries.parquet")
    nuclei.write_parquet(folder / "nucleus_boundaries.parquet")
    (folder / "experiment.xenium").write_text(json.dumps({"analysis_sw_version": "xenium-3.0.0"}))


def outline_table(names: pl.Series, rings: NDArray[Any]) -> pl.DataFrame:
    """Of closed rings, `[cells, vertices, 2]`."""
    x, y = rings.astype(np.float32).reshape(-1, 2).T
    owners = names.gather(np.arange(len(rings)).repeat(rings.shape[1]))
    return pl.DataFrame({"cell_id": owners, "vertex_x": x, "vertex_y": y})


def draw_genes(random: np.random.Generator, types: NDArray[Any], genes: int) -> pl.Series:
    """A gene for each transcript, by the type of its cell. Each type favours some genes."""
    shares = random.gamma(0.5, size=(types.max() + 1, genes)) + 0.05
    urns = np.stack([random.choice(genes, 1 << 14, p=row / row.sum()) for row in shares])
    drawn = urns[types, random.integers(urns.shape[1], size=len(types))]
    return pl.Series([f"gene{number}" for number in range(genes)]).gather(drawn)


def make_slide(folder: Path, transcripts: int, cells: int, genes: int, seed: int = 0) -> None:
    """Wavy cells on a shaken grid. 29% of the transcripts are in nuclei, and 20% in no cell."""
    random = np.random.default_rng(seed)
    places = np.stack(np.divmod(np.arange(cells), int(np.ceil(np.sqrt(cells)))), 1)
    centres = PITCH * (places + 1 + random.uniform(-0.08, 0.08, (cells, 2)))
    radii = PITCH * random.uniform(0.36, 0.46, cells)
    angles = np.arange(CORNERS + 1) % CORNERS * 2 * np.pi / CORNERS
    waves = 1 + 0.08 * np.sin(5 * angles + random.uniform(0, 2 * np.pi, (cells, 1)))
    spokes = (radii[:, None] * waves)[..., None] * np.stack([np.cos(angles), np.sin(angles)], 1)
    names = pl.Series([f"cell{number}-1" for number in range(cells)])

    owners = random.integers(cells, size=transcripts, dtype=np.int32)
    # Along a spoke, so that this fraction of the way to the outline is known exactly.
    reach = np.sqrt(random.random(transcripts, np.float32) * 1.25)
    sides, along = (
        random.integers(CORNERS, size=transcripts),
        random.random(transcripts, np.float32),
    )
    starts, spokes32 = owners * (CORNERS + 1) + sides, spokes.astype(np.float32).reshape(-1, 2)
    rim = spokes32.take(starts, 0) * (1 - along[:, None])
    rim += spokes32.take(starts + 1, 0) * along[:, None]
    x, y = (centres.astype(np.float32).take(owners, 0) + reach[:, None] * rim).T
    table = pl.DataFrame(
        {
            "x_location": x,
            "y_location": y,
            "feature_name": draw_genes(random, random.integers(TYPES, size=cells)[owners], genes),
            "cell_id": pl.concat([names, pl.Series(["UNASSIGNED"])]).gather(
                np.where(reach < 1, owners, cells)
            ),
            "overlaps_nucleus": (reach < NUCLEUS).astype(np.uint8),
            "qv": np.full(transcripts, 40, np.float32),
        }
    )
    outlines = (outline_table(names, centres[:, None] + size * spokes) for size in (1, NUCLEUS))
    write_slide(folder, table, *outlines)

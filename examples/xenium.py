"""Reading a Xenium slide, and drawing which cell each transcript went to."""

import colorsys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray
from PIL import Image, ImageDraw

PICTURE_SIDE = 1400
BACKGROUND = 255, 255, 255
UNASSIGNED = 200, 200, 200
OUTLINE = 40, 40, 40
TILE = 90, 130, 220


@dataclass(frozen=True)
class Slide:
    transcripts: NDArray[np.float32]
    vertices: NDArray[np.float32]
    ring_offsets: NDArray[np.int64]
    cell_ids: Any
    """An Arrow array with one for each ring."""


def read_table(folder: Path, stem: str, columns: list[str]) -> Any:
    for suffix in ".parquet", ".csv", ".csv.gz":
        path = folder / (stem + suffix)
        if path.exists() and suffix == ".parquet":
            return pyarrow.parquet.read_table(path, columns=columns)
        if path.exists():
            options = pyarrow.csv.ConvertOptions(include_columns=columns)
            return pyarrow.csv.read_csv(path, convert_options=options)
    raise FileNotFoundError(f"{folder} has no {stem}.parquet, {stem}.csv or {stem}.csv.gz")


def coordinates(table: Any, columns: list[str]) -> NDArray[np.float32]:
    return np.stack([table[name].to_numpy().astype(np.float32) for name in columns], axis=1)


def read_slide(folder: Path, outlines: str) -> Slide:
    """`outlines` is "nucleus" or "cell". An outline is a run of rows with one cell_id."""
    places, corners = ["x_location", "y_location"], ["vertex_x", "vertex_y"]
    boundaries = read_table(folder, f"{outlines}_boundaries", ["cell_id", *corners])
    ids = boundaries["cell_id"].to_numpy()
    starts = np.flatnonzero(np.concatenate([[len(ids) > 0], ids[1:] != ids[:-1]]))
    return Slide(
        coordinates(read_table(folder, "transcripts", places), places),
        coordinates(boundaries, corners),
        np.append(starts, len(ids)),
        boundaries["cell_id"].take(starts),
    )


def write_assignment(path: Path, slide: Slide, cells: NDArray[np.int64]) -> None:
    """One row for each transcript, in the slide's order. An unassigned one has no cell_id."""
    ids = slide.cell_ids.take(pa.array(cells, mask=cells < 0))
    pyarrow.parquet.write_table(pa.table({"cell": cells, "cell_id": ids}), path)


def draw(path: Path, slide: Slide, tiles: NDArray[np.float64], cells: NDArray[np.int64]) -> None:
    origin = np.nanmin(slide.transcripts, axis=0)
    extent = np.nanmax(slide.transcripts, axis=0) - origin
    scale = (PICTURE_SIDE - 1) / max(extent.max(), 1)

    def pixels(places: NDArray[Any]) -> NDArray[np.int64]:
        return np.asarray((places.reshape(-1, 2) - origin) * scale).astype(np.int64)

    width, height = pixels(origin + extent)[0] + 1
    dot = int(np.clip(0.4 * scale, 1, 5))  # about 0.4 um wide
    canvas = np.full((height + dot, width + dot, 3), BACKGROUND, np.uint8)
    hues = np.arange(len(slide.cell_ids)) * 0.618 % 1  # so that neighbours in the file differ
    palette = np.array(
        [*(colorsys.hsv_to_rgb(hue, 0.9, 210) for hue in hues), UNASSIGNED], np.uint8
    )
    for shown in (cells < 0) & np.isfinite(slide.transcripts).all(axis=1), cells >= 0:
        x, y = pixels(slide.transcripts[shown]).T
        for down, across in np.ndindex(dot, dot):
            canvas[y + down, x + across] = palette[cells[shown]]

    picture = Image.fromarray(canvas[dot // 2 :, dot // 2 :])
    pen = ImageDraw.Draw(picture)
    for tile in tiles:
        pen.rectangle(pixels(tile).ravel().tolist(), outline=TILE)
    if dot > 1:  # at a smaller scale the outlines would hide the transcripts
        for ring in np.split(pixels(slide.vertices), slide.ring_offsets[1:])[:-1]:
            pen.polygon(ring.ravel().tolist(), outline=OUTLINE)
    picture.save(path)

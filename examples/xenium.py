"""Reading a Xenium slide, and drawing which cell each transcript went to."""

import colorsys
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray
from PIL import Image, ImageDraw

PICTURE_SIDE = 1400
BACKGROUND = 255, 255, 255
UNASSIGNED = 200, 200, 200
OUTLINE = 40, 40, 40
TILE = 90, 130, 220
PLACES = ["x_location", "y_location"]
CORNERS = ["vertex_x", "vertex_y"]
CSV_FORM = "expected UTF-8, the names on the first line, and the marks of --delimiter and --decimal"


class SlideError(ValueError):
    """A table that cannot be read. The message names the file and the cause."""


@dataclass(frozen=True)
class Dialect:
    """Of CSV files. The default is Xenium's."""

    delimiter: str = ","
    decimal: str = "."


XENIUM = Dialect()


@dataclass(frozen=True)
class Slide:
    transcripts: NDArray[np.float32]
    vertices: NDArray[np.float32]
    ring_offsets: NDArray[np.int64]
    cell_ids: Any
    """An Arrow array with one for each ring. Rings can share one, or have none."""


def find_table(folder: Path, stem: str) -> Path:
    for suffix in ".parquet", ".csv", ".csv.gz":
        if (path := folder / (stem + suffix)).exists():
            return path
    raise FileNotFoundError(f"{folder} has no {stem}.parquet, {stem}.csv or {stem}.csv.gz")


def read_columns(path: Path, required: list[str], optional: list[str], dialect: Dialect) -> Any:
    parsing = pyarrow.csv.ParseOptions(delimiter=dialect.delimiter)
    if path.suffix == ".parquet":
        spelled = pyarrow.parquet.read_schema(path).names
    else:
        spelled = pyarrow.csv.open_csv(path, parse_options=parsing).schema.names
    names = [name.strip().lower() for name in spelled]
    wanted = required + [name for name in optional if name in names]
    for name in wanted:
        if names.count(name) != 1:
            raise ValueError(f"expected one column {name}, but the columns are {spelled}")
    columns = {name: spelled[names.index(name)] for name in wanted}
    if path.suffix == ".parquet":
        table = pyarrow.parquet.read_table(path, columns=list(columns.values()))
    else:
        converting = pyarrow.csv.ConvertOptions(
            include_columns=list(columns.values()),
            column_types={
                columns[name]: pa.float64() for name in wanted if name in PLACES + CORNERS
            },
            null_values=[""],
            strings_can_be_null=True,
            decimal_point=dialect.decimal,
        )
        table = pyarrow.csv.read_csv(path, parse_options=parsing, convert_options=converting)
    return table.rename_columns(wanted)


def read_table(path: Path, required: list[str], optional: list[str], dialect: Dialect) -> Any:
    """Without the empty rows that a spreadsheet leaves. Only a transcript may be at NaN."""
    try:
        table = read_columns(path, required, optional, dialect)
        filled = functools.reduce(pc.or_, (column.is_valid() for column in table.columns))
        for name in (name for name in required if name in PLACES + CORNERS):
            column = table[name].cast(pa.float64())
            bad = pc.or_kleene(column.is_null(nan_is_null=name in CORNERS), pc.is_inf(column))
            if (row := pc.index(pc.and_(filled, bad), True).as_py()) >= 0:
                raise SlideError(f"{path}: row {row + 1} below the names has no finite {name}")
    except SlideError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        advice = "" if path.suffix == ".parquet" else f"; {CSV_FORM}"
        raise SlideError(f"{path}: {error!s:.500}{advice}") from error
    return table.filter(filled)


def coordinates(table: Any, columns: list[str]) -> NDArray[np.float32]:
    return np.stack([table[name].to_numpy().astype(np.float32) for name in columns], axis=1)


def codes(column: Any) -> NDArray[np.int64]:
    """A number for each distinct value, and -1 for none."""
    if pa.types.is_null(column.type):
        return np.full(len(column), -1)
    texts = pc.utf8_trim_whitespace(column.cast(pa.string()))
    numbers = pc.if_else(pc.equal(texts, ""), None, texts).combine_chunks().dictionary_encode()
    return np.asarray(numbers.indices.fill_null(-1), np.int64)


def closed_rings(corners: list[list[float]]) -> list[int]:
    """Where each starts, or nothing if the last is open. Xenium repeats a ring's first vertex."""
    starts, has_left = [0], False
    for row, corner in enumerate(corners):
        is_first = corner == corners[starts[-1]]
        if has_left and is_first and corners[row + 1 : row + 2] != [corner]:
            starts.append(row + 1)
        has_left = (has_left or not is_first) and starts[-1] <= row
    return starts[:-1] if starts[-1] == len(corners) else []


def find_rings(path: Path, boundaries: Any, vertices: NDArray[np.float32]) -> NDArray[np.int64]:
    """The offsets of the runs of rows with one cell_id and, on slides that have it, label_id."""
    absent = pa.nulls(len(boundaries))
    labels = boundaries["label_id"] if "label_id" in boundaries.column_names else absent
    keys = np.stack([codes(boundaries["cell_id"]), codes(labels)], axis=1)
    starts = np.flatnonzero(np.diff(keys, axis=0, prepend=-2).any(axis=1))
    ends = np.append(starts, len(keys))[1:]
    nameless = keys[starts].max(axis=1) < 0
    _, key, runs = np.unique(keys[starts], axis=0, return_inverse=True, return_counts=True)
    is_open = (vertices[starts] != vertices[ends - 1]).any(axis=1)
    for row in starts[((runs[key.ravel()] > 1) & is_open | (ends - starts == 1)) & ~nameless][:1]:
        raise SlideError(
            f"{path}: row {row + 1}, of cell {boundaries['cell_id'][row]}, starts no whole "
            "outline; was the table sorted, or a row added?"
        )

    # With no label_id, a run that goes on after it has closed holds several outlines.
    run = np.repeat(np.arange(len(starts)), ends - starts)
    at_first = (vertices == vertices[starts[run]]).all(axis=1)
    departures = np.bincount(run[:-1][at_first[:-1] & ~at_first[1:]], minlength=len(starts))
    doubtful = nameless | (keys[starts, 1] < 0) & (departures > 1)
    offsets = [*starts, len(keys)]
    for start, end, needed in zip(
        starts[doubtful], ends[doubtful], nameless[doubtful], strict=True
    ):
        rings = closed_rings(vertices[start:end].tolist())
        if needed and not rings:
            raise SlideError(
                f"{path}: row {start + 1} has no cell_id or label_id, and its outline does not "
                "return to its first vertex"
            )
        offsets += [start + ring for ring in rings[1:]]
    return np.sort(np.array(offsets, np.int64))


def refuse_shuffled(
    path: Path, boundaries: Any, vertices: NDArray[np.float32], offsets: NDArray[np.int64]
) -> None:
    """An outline that repeats a vertex but does not end on its first was closed, then sorted."""
    is_open = (vertices[offsets[:-1]] != vertices[offsets[1:] - 1]).any(axis=1)
    ring = np.repeat(np.arange(len(is_open)), np.diff(offsets))
    corners = np.column_stack([ring, vertices])[is_open[ring]]
    distinct, repeats = np.unique(corners, axis=0, return_counts=True)
    for row in offsets[distinct[repeats > 1, 0][:1].astype(np.int64)]:
        raise SlideError(
            f"{path}: the outline at row {row + 1}, of cell {boundaries['cell_id'][row]}, repeats "
            "a vertex but does not end on its first; was the table sorted?"
        )


def read_slide(folder: Path, outlines: str, dialect: Dialect = XENIUM) -> Slide:
    """`outlines` is "nucleus" or "cell"."""
    path = find_table(folder, f"{outlines}_boundaries")
    boundaries = read_table(path, ["cell_id", *CORNERS], ["label_id"], dialect)
    vertices = coordinates(boundaries, CORNERS)
    offsets = find_rings(path, boundaries, vertices)
    refuse_shuffled(path, boundaries, vertices, offsets)
    transcripts = read_table(find_table(folder, "transcripts"), PLACES, [], dialect)
    ids = boundaries["cell_id"].take(offsets[:-1])
    return Slide(coordinates(transcripts, PLACES), vertices, offsets, ids)


def write_assignment(path: Path, slide: Slide, cells: NDArray[np.int64]) -> None:
    """One row for each transcript, in the slide's order. `cell` counts the outlines, or is -1."""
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
            pen.line([*ring.ravel().tolist(), *ring[0].tolist()], fill=OUTLINE)
    picture.save(path)

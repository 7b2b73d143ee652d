"""The Xenium example assigns transcripts alike on one rank and two, whatever the tiles."""

import re
from pathlib import Path

import numpy as np
import pytest

import ranks
from geodet import points, polygons
from plane_cases import stars, xenium_folder

pa = pytest.importorskip("pyarrow")
csv = pytest.importorskip("pyarrow.csv")
parquet = pytest.importorskip("pyarrow.parquet")
image = pytest.importorskip("PIL.Image")
xenium = pytest.importorskip("xenium")

EXAMPLE = Path(xenium.__file__).with_name("segment_xenium.py")


def slide_tables():
    """The real slide if there is one, and else a made-up one."""
    if xenium_folder():
        return {path.stem: csv.read_csv(path) for path in xenium_folder().glob("*.csv")}
    random = np.random.default_rng(0)
    x, y = random.uniform(0, 150, (2, 10_000))
    corners = stars(random, 130, 13, 150).reshape(-1, 2)
    ids = [f"cell-{row // 13}" for row in range(len(corners))]
    return {
        "transcripts": pa.table({"x_location": x, "y_location": y}),
        "nucleus_boundaries": pa.table(
            {"cell_id": ids, "vertex_x": corners[:, 0], "vertex_y": corners[:, 1]}
        ),
    }


def expected_cells(slide):
    """With no tiles, no PyTorch and no segments."""
    outlines = slide.vertices, slide.ring_offsets
    areas, centroids, _ = polygons.measure(*outlines)
    rows, cells = polygons.join(slide.transcripts, *outlines, grow=0.05 * np.sqrt(areas / np.pi))
    neighbours, _ = points.knn(slide.transcripts, 5, max_distance=5)
    best = np.full(len(slide.transcripts), -1)
    least = np.full(len(best), np.inf)
    for row, cell in zip(rows, cells, strict=True):
        around = slide.transcripts[neighbours[row][neighbours[row] >= 0]]
        cost = ((sum(around) / np.float32(len(around)) - centroids[cell]) ** 2).sum() / areas[cell]
        if cost < least[row]:
            best[row], least[row] = cell, cost
    assert len(rows) > (best >= 0).sum() > 1000  # some have a choice
    return best, (neighbours >= 0).sum(), len(rows)


def test_one_rank_and_two_agree(device, tmp_path):
    results = []
    for count, tile_size, suffix in (1, 50_000, "parquet"), (2, 1500, "csv"):
        folder = tmp_path / suffix
        folder.mkdir()
        write = parquet.write_table if suffix == "parquet" else csv.write_csv
        for stem, table in slide_tables().items():
            write(table, folder / f"{stem}.{suffix}")
        nodes, per_node = ranks.layout(device, count)
        command = [EXAMPLE, folder, "--nodes", nodes, "--devices", per_node]
        command += ["--tile-size", tile_size, "--output", folder / "assignment"]
        outputs = ranks.launch(command, device, count)

        slide = xenium.read_slide(folder, "nucleus")
        cells, edges, candidates = expected_cells(slide)
        transport = "nccl" if device == "cuda" else "gloo"
        totals = f"{edges} edges, {candidates} candidates, {(cells >= 0).sum()} assigned"
        assert f"{totals}, over {transport}" in outputs[0], outputs[0]
        order = rf"(?s)cut (\d+) tiles on {device}.*takes (\d+) tiles on {device}"
        cut, taken = np.array([re.search(order, it).groups() for it in outputs], int).T
        assert taken.min() > 0 and (cut == taken.sum()).all()

        results.append(parquet.read_table(folder / "assignment.parquet"))
        assert np.array_equal(results[-1]["cell"], cells)
        assert results[-1]["cell_id"].null_count == (cells < 0).sum()
        with image.open(folder / "assignment.png") as picture:
            assert len(picture.getcolors(1000)) > 100
    assert results[0].equals(results[1])


def test_a_slide_with_no_outline_is_read(tmp_path):
    (tmp_path / "transcripts.csv").write_text("x_location,y_location\n1,2\n")
    (tmp_path / "nucleus_boundaries.csv").write_text("cell_id,vertex_x,vertex_y\n")
    slide = xenium.read_slide(tmp_path, "nucleus")
    assert slide.vertices.shape == (0, 2)
    assert slide.ring_offsets.tolist() == [0]
    assert polygons.count(slide.transcripts, slide.vertices, slide.ring_offsets) == 0


def read_outlines(folder, text):
    (folder / "transcripts.csv").write_text("x_location,y_location\n1,2\n,\n")
    (folder / "nucleus_boundaries.csv").write_text(text)
    return xenium.read_slide(folder, "nucleus")


def triangles(*rings):
    """Closed, and side by side. Each is its cell_id, and what follows the coordinates."""
    return "".join(
        f"{cell},{10 * ring + x},{y}{rest}\n"
        for ring, (cell, rest) in enumerate(rings)
        for x, y in [(0, 0), (2, 0), (0, 2), (0, 0)]
    )


@pytest.mark.parametrize(
    ("more_names", "rings"),
    [
        (",label_id", [("a-1", ",1"), ("a-1", ",2"), ("", ",3"), ("", ",4")]),
        ("", [("a-1", ""), ("", ""), ("", ""), ("a-1", "")]),
        ("", [("7", ""), ("", ""), ("", ""), ("8", "")]),
        ("", [("", "")] * 4),
        ("", [("a-1", "")] * 4),
    ],
)
def test_each_nucleus_is_a_ring(tmp_path, more_names, rings):
    text = f"cell_id,vertex_x,vertex_y{more_names}\n{triangles(*rings)}"
    from_csv = read_outlines(tmp_path, text)
    table = csv.read_csv(tmp_path / "nucleus_boundaries.csv")
    parquet.write_table(table, tmp_path / "nucleus_boundaries.parquet")
    for slide in from_csv, xenium.read_slide(tmp_path, "nucleus"):
        assert polygons.measure(slide.vertices, slide.ring_offsets)[0].tolist() == [2] * 4
        assert [str(cell or "") for cell in slide.cell_ids.to_pylist()] == [c for c, _ in rings]
        assert slide.transcripts.tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("cell_id;vertex_x;vertex_y\na;1;2\n", "expected one column cell_id.*--delimiter"),
        ('cell_id,vertex_x,vertex_y\na,"1,5",2\n', "'1,5'.*--decimal"),
        ("cell_id,vertex_x,vertex_y\na,1,2\na,,2\n", "row 2 .* has no finite vertex_x"),
        ("cell_id,vertex_x,vertex_y\na,1,2\nb,2,2\na,3,2\n", "of cell a, .* sorted"),
        (
            "cell_id,vertex_x,vertex_y\na,1,2\na,1,3\n,2,2\n,3,3\n",
            "row 3 has no cell_id or label_id",
        ),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, words):
    with pytest.raises(xenium.SlideError, match=f"nucleus_boundaries.csv: .*{words}"):
        read_outlines(tmp_path, text)


@pytest.mark.parametrize("order", [[1, 0, 3, 2], [0, 3, 2, 1], [0, 1, 3, 2]])
def test_a_shuffled_outline_is_refused(tmp_path, order):
    rows = triangles(("a", ""), ("b", "")).splitlines()
    lines = ["cell_id,vertex_x,vertex_y", *rows[:4], *(rows[4 + row] for row in order)]
    with pytest.raises(xenium.SlideError, match=r"row 5, of cell b, .* sorted"):
        read_outlines(tmp_path, "\n".join(lines))


def test_another_dialect(tmp_path):
    (tmp_path / "transcripts.csv").write_text("X_Location ;y_location\n1,5;2\n")
    (tmp_path / "cell_boundaries.csv").write_text("CELL_ID;vertex_x;vertex_y\na;0,5;1\na;2;1\n")
    slide = xenium.read_slide(tmp_path, "cell", xenium.Dialect(";", ","))
    assert slide.transcripts.tolist() == [[1.5, 2]]
    assert slide.vertices.tolist() == [[0.5, 1], [2, 1]]

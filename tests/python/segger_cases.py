"""The Xenium sample, made into a slide that Segger reads."""

import numpy as np
import polars as pl
import pytest
import shapely

from plane_cases import xenium_folder
from tools.benchmark.slides import draw_genes, write_slide


def sample_slide(folder):
    """The sample has positions, qualities and nuclei. Its genes and cell outlines are made up.

    A cell is its nucleus grown by 3 um, so that cells overlap and the network has to choose.
    """
    if not xenium_folder():
        pytest.skip("GEODET_TEST_DATA is unset")
    transcripts, nuclei = (
        pl.read_csv(xenium_folder() / name).cast({pl.Float64: pl.Float32})
        for name in ("transcripts.csv", "nucleus_boundaries.csv")
    )
    rings = nuclei.partition_by("cell_id")
    names = np.array([ring["cell_id"][0] for ring in rings])
    outlines = np.array(
        [shapely.Polygon(ring["vertex_x", "vertex_y"].to_numpy()) for ring in rings]
    )
    spots = shapely.points(transcripts["x_location", "y_location"].to_numpy())
    nearest = shapely.STRtree(outlines).nearest(spots)
    random = np.random.default_rng(0)
    transcripts = transcripts.with_columns(
        feature_name=draw_genes(random, random.integers(4, size=len(names))[nearest], 12),
        cell_id=np.where(
            shapely.dwithin(outlines[nearest], spots, 3), names[nearest], "UNASSIGNED"
        ),
        overlaps_nucleus=shapely.contains(outlines[nearest], spots).astype(np.uint8),
    )
    grown = shapely.get_exterior_ring(shapely.buffer(outlines, 3, quad_segs=2))
    vertices, owners = shapely.get_coordinates(grown, return_index=True)
    x, y = vertices.astype(np.float32).T
    cells = pl.DataFrame({"cell_id": names[owners], "vertex_x": x, "vertex_y": y})
    write_slide(folder, transcripts, cells, nuclei)
    return folder

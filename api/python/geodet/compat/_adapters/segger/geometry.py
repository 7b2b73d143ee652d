"""Segger's joins, tiles and graphs."""

from typing import Any

import numpy as np
import pandas as pd
import torch

from geodet._errors import UnsupportedError
from geodet.compat._adapters.segger.changing import replaces, wraps
from geodet.compat._redirect.replacing import Function
from geodet.compat.segger import clusters, graphs, joins, launch, tiles


def conversion(module: Any) -> None:
    # Segger's own send even a tensor on the host through CuPy.
    module.points_to_coords.register(torch.Tensor, lambda data: data.numpy(force=True))
    module.polygons_to_parts.register(
        torch.Tensor, lambda data: (data.values().numpy(force=True), data.offsets().cpu().numpy())
    )


def outlines(module: Any) -> None:
    @wraps(module)
    def contours_to_polygons(theirs: Function, x: Any, y: Any, ids: Any) -> Any:
        # If a cell's rings are apart, Segger gives all later cells another's outline.
        rows = np.argsort(pd.factorize(np.asarray(ids))[0], kind="stable")
        return theirs(*(np.asarray(column)[rows] for column in (x, y, ids)))


def query(module: Any) -> None:
    @replaces(module)
    def points_in_polygons(
        points: Any, polygons: Any, predicate: Any = "intersects", *_: Any, **_tuning: Any
    ) -> Any:
        rows, owners = joins.join(points, polygons, predicate, launch.own_device()).numpy()
        return pd.DataFrame({"index_query": rows, "index_match": owners})


def tiling(module: Any) -> None:
    @replaces(module.QuadTreeTiling)
    def __init__(self: Any, positions: torch.Tensor, max_tile_size: int) -> None:
        boxes = tiles.quadtree(positions, max_tile_size, launch.own_device())
        self._tiles = module.gpd.GeoSeries(boxes)

    @wraps(module.Tiling)
    def _query_tiles(
        theirs: Function,
        self: Any,
        geometry: torch.Tensor,
        inclusive: bool = True,
        margin: float = 0.0,
    ) -> Any:
        if geometry.shape[1:] != (2,) or margin < 0:  # polygons, or a mistake that Segger names
            return theirs(self, geometry, inclusive, margin)
        boxes = tiles.interiors(self.tiles, margin) if margin else self.tiles
        return tiles.label(geometry, boxes, inclusive, launch.own_device())


def neighbors(module: Any) -> None:
    @replaces(module)
    def phenograph_rapids(
        X: Any, n_neighbors: int, min_size: int = -1, resolution: float = 1.0
    ) -> Any:
        return clusters.phenograph(
            X, n_neighbors, resolution, min_size, launch.seed(), launch.own_device()
        )

    @replaces(module)
    def kdtree_neighbors(
        points: Any, max_k: int, max_dist: float, chunk_size: int = 0, query: Any = None
    ) -> tuple[torch.Tensor, None]:
        return graphs.nearest(points, max_k, max_dist, query, launch.own_device()), None

    @wraps(module)
    def setup_segmentation_graph(theirs: Function, tx: Any, segmentation_mask: Any) -> Any:
        # Xenium can mark a transcript as nuclear and give it no cell.
        return theirs(tx, module.pl.col("cell_encoding").is_not_null() & segmentation_mask)

    @replaces(module)
    def setup_prediction_graph(
        tx: Any, bd: Any, max_k: int, buffer_ratio: float, mode: str = "cell"
    ) -> torch.Tensor:
        if mode == "uniform":
            raise UnsupportedError("Segger's uniform mode fails with or without geodet")
        # By cell and not by row, so that a cell with no such outline does not shift the others.
        cells = pd.factorize(bd["cell_id"])[0]
        chosen = np.asarray(bd["boundary_type"] == mode)
        return graphs.candidates(
            tx["x", "y"].to_numpy(order="c"),
            bd.geometry[chosen],
            cells[chosen],
            buffer_ratio,
            launch.own_device(),
        )

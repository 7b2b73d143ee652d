"""Segger's tables of cells and genes, and the graph that it makes of them."""

import inspect
from types import SimpleNamespace
from typing import Any

import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

from geodet.compat._adapters.segger.changing import wraps
from geodet.compat._redirect.replacing import Function
from geodet.compat._redirect.tally import count
from geodet.compat.segger import components, imports, slides, tables


class _CellPCA(components.PCA):
    """As cuML's of a sparse matrix: by the covariance, with a result that is fetched by `get`."""

    def __init__(self, n_components: int, random_state: int) -> None:
        super().__init__(n_components, random_state, "covariance_eigh")

    def transform(self, rows: Any) -> Any:
        scores = super().transform(rows)
        count("segger.data.utils.anndata.cuml.PCA")
        return SimpleNamespace(get=lambda: scores)


def libraries() -> dict[str, Any]:
    """What `setup_anndata` imports, so that the rest of that long function stays Segger's."""
    return {
        "cuml": imports.absent("cuml", PCA=_CellPCA),
        "cupyx": imports.absent("cupyx", scipy=SimpleNamespace(sparse=sparse)),
        "sklearn": SimpleNamespace(decomposition=SimpleNamespace(PCA=components.PCA)),
    }


def _arguments(function: Function, arguments: Any, keywords: Any) -> dict[str, Any]:
    """By name. Xenium 1 numbers its cells, and Segger makes text of only the transcripts' ones."""
    given = inspect.signature(function).bind(*arguments, **keywords).arguments
    given["boundaries"] = given["boundaries"].astype({"cell_id": str})
    return given


def anndata(module: Any) -> None:
    @wraps(module)
    def setup_anndata(theirs: Function, *arguments: Any, **keywords: Any) -> Any:
        given = _arguments(theirs, arguments, keywords)
        slides.check_cells(
            given["transcripts"][given["cell_column"]],
            given["transcripts"]["feature_name"],
            given["boundaries"]["cell_id"],
            given["cells_min_counts"],
            given["genes_min_counts"],
        )
        # Some Polars take the cells' centres in float32, in an order that changes between runs.
        given["transcripts"] = given["transcripts"].cast({"x": pl.Float64, "y": pl.Float64})
        # One thread, for the genes' correlations to have the same bits on every rank.
        with tables.in_order(), threadpool_limits(1, "blas"):
            return theirs(**given)


def heterodata(module: Any) -> None:
    @wraps(module)
    def setup_heterodata(theirs: Function, *arguments: Any, **keywords: Any) -> Any:
        given = _arguments(theirs, arguments, keywords)
        slides.check_positions(given["transcripts"])
        with tables.in_order():
            data = theirs(**given)
        edges = [
            data["tx", kind, "bd"].edge_index.cpu().numpy() for kind in ("belongs", "neighbors")
        ]
        slides.check_candidates(edges[0], edges[1], data["tx"].num_nodes)
        return data

"""Principal components, by scikit-learn."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import decomposition
from threadpoolctl import threadpool_limits

_CHUNK_ROWS = 1 << 14


def _dense(rows: Any) -> NDArray[np.float64]:
    return np.asarray(rows.toarray() if sparse.issparse(rows) else rows, np.float64)


class PCA:
    """Always gives `n_components` columns. Those beyond what the rows can have are zeros.

    It works on one thread, since the last bits of a product depend on their number, and a
    launcher changes that.
    """

    def __init__(self, n_components: int, random_state: int = 0, solver: str = "auto") -> None:
        self._width, self._seed, self._solver = n_components, random_state, solver

    def _model_for(self, rows: Any) -> Any:
        # Centring takes one dimension from the rows, and any further axis would be arbitrary.
        kept = min(self._width, max(rows.shape[0] - 1, 1), rows.shape[1])
        self._model = decomposition.PCA(kept, svd_solver=self._solver, random_state=self._seed)
        return self._model

    def _widened(self, scores: NDArray[Any]) -> NDArray[Any]:
        return np.pad(scores, [(0, 0), (0, self._width - scores.shape[1])])

    def fit(self, rows: Any) -> "PCA":
        # Rows that are all alike have no variance to divide by.
        with threadpool_limits(1, "blas"), np.errstate(invalid="ignore", divide="ignore"):
            self._model_for(rows).fit(_dense(rows))
        return self

    def fit_transform(self, rows: Any) -> NDArray[np.float64]:
        with threadpool_limits(1, "blas"), np.errstate(invalid="ignore", divide="ignore"):
            return self._widened(self._model_for(rows).fit_transform(_dense(rows)))

    def transform(self, rows: Any) -> NDArray[np.float32]:
        """In float32, as cuML's of Segger's counts is."""
        with threadpool_limits(1, "blas"):
            scores = [
                self._model.transform(_dense(rows[first : first + _CHUNK_ROWS])).astype(np.float32)
                for first in range(0, rows.shape[0], _CHUNK_ROWS)
            ]
        return self._widened(np.concatenate(scores))

"""PhenoGraph's clustering: nearest neighbours, Jaccard weights, and then Louvain's method."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from sknetwork.clustering import Louvain

from geodet import points

_CHUNK_EDGES = 1 << 18


def neighbours(embedding: Any, k: int, device: torch.device | str = "cpu") -> NDArray[np.int32]:
    """`[rows, k]`, each row among its own. With fewer rows than k, all of them."""
    rows = torch.tensor(np.asarray(embedding), device=device)
    table: NDArray[np.int32] = (
        points.knn(rows, min(k, len(rows)), index_dtype="int32")[0].cpu().numpy()
    )
    return table


def jaccard(table: NDArray[np.int32]) -> Any:
    """The table's graph without directions, as CSR.

    An edge's weight is the neighbours that its ends share, over those that either has.
    """
    count, k = table.shape
    starts = np.arange(count + 1) * k
    directed = sparse.csr_matrix((np.ones(table.size, bool), table.flatten(), starts), (count,) * 2)
    graph = directed + directed.T
    graph.sum_duplicates()
    degrees, upper = np.diff(graph.indptr), sparse.triu(graph, format="coo")
    # Many dimensions make hubs, so the end with fewer neighbours looks them up in the other.
    swapped = degrees[upper.row] > degrees[upper.col]
    few, many = np.where(swapped, [upper.col, upper.row], [upper.row, upper.col])
    shared = np.empty(upper.nnz)
    for first in range(0, upper.nnz, _CHUNK_EDGES):
        part = slice(first, first + _CHUNK_EDGES)
        walked = graph[few[part]]
        hits = np.asarray(graph[many[part].repeat(degrees[few[part]]), walked.indices]).ravel()
        shared[part] = np.add.reduceat(hits, walked.indptr[:-1], dtype=np.int64)
    weights = shared / (degrees[few] + degrees[many] - shared)
    half = sparse.csr_matrix((weights, (upper.row, upper.col)), graph.shape)
    return half.maximum(half.T)


def louvain(graph: Any, resolution: float, seed: int) -> NDArray[np.int64]:
    """Each node's cluster. The seed gives the order in which the nodes are visited."""
    method = Louvain(
        resolution,
        modularity="newman",
        shuffle_nodes=True,
        random_state=seed,
        sort_clusters=False,
        return_probs=False,
        return_aggregate=False,
    )
    return np.asarray(method.fit_predict(graph), np.int64)


def by_size(labels: NDArray[np.int64], min_size: int) -> NDArray[np.int64]:
    """Numbers the clusters from the largest down. Those of at most `min_size` become -1."""
    _, firsts, clusters, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    numbers = np.lexsort([firsts, -sizes]).argsort()
    return np.where(sizes > min_size, numbers, -1)[clusters]


def phenograph(
    embedding: Any,
    k: int,
    resolution: float = 1.0,
    min_size: int = -1,
    seed: int = 0,
    device: torch.device | str = "cpu",
) -> NDArray[np.int64]:
    """Each row's cluster, which is the same on any device and number of threads."""
    return by_size(louvain(jaccard(neighbours(embedding, k, device)), resolution, seed), min_size)

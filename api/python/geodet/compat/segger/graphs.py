"""The edges among transcripts, and from transcripts to the cells that they may belong to."""

from typing import Any

import torch

from geodet import points
from geodet.compat.segger import joins


def nearest(
    rows: Any, k: int, max_distance: float, queries: Any = None, device: joins.Device = "cpu"
) -> torch.Tensor:
    """`[2, edges]` on the host, from each query to its k nearest rows below `max_distance`.

    Distances are in float64, as SciPy's are. Without queries, a row is its own neighbour.
    """
    rows = joins.as_points(rows).to(device).double()
    queries = rows if queries is None else joins.as_points(queries)
    index = points.Index(rows)
    # Pages that stay unwritten cost nothing, where joining pieces would hold the edges twice.
    room = torch.empty(2 * k * len(queries), dtype=torch.int64)
    tables, edges = [], 0
    for first in range(0, len(queries), joins.CHUNK_ROWS):
        chunk = queries[first : first + joins.CHUNK_ROWS].to(device).double()
        table, _ = index.knn(k, queries=chunk, max_distance=max_distance, index_dtype="int32")
        found = table >= 0
        sources = found.nonzero()[:, 0] + first
        room[edges : edges + len(sources)] = sources
        tables.append(table[found].cpu())
        edges += len(sources)
    result = room[: 2 * edges].view(2, edges)
    parts = torch.split(result[1], [len(table) for table in tables])
    for part, table in zip(parts, tables, strict=True):
        part.copy_(table)
    return result


def candidates(
    transcripts: Any, outlines: Any, cells: Any, ratio: float, device: joins.Device = "cpu"
) -> torch.Tensor:
    """`[2, edges]` in int32, from each transcript to the `cells` of its grown outlines."""
    edges = joins.join(transcripts, joins.grown(outlines, ratio), "contains", device).int()
    edges[1] = torch.tensor(cells, dtype=torch.int32)[edges[1]]
    return edges

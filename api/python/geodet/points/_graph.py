"""The neighbour graph, as a list of edges."""

from functools import partial
from typing import Any

from geodet._arrays import Array
from geodet._context import context_for
from geodet._library import check, declare
from geodet._pairs import Place, check_index_dtype, count_pairs
from geodet.points._clouds import framework_of
from geodet.points._search import IndexDtype, knn

_count = declare("geodet_graph_count", "ppppp")
_edges = declare("geodet_graph_edges", "pppppp")


def graph(
    points: Array,
    k: int,
    *,
    offsets: Any = None,
    queries: Array = None,
    query_offsets: Any = None,
    max_distance: float | None = None,
    include_self: bool = True,
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> Array:
    """The edges `[2, edges]` from each query to its neighbours, as its row and theirs.

    They are what `knn` finds, in its order, without the missing ones. Their number depends on the
    data, so this waits for the stream.
    """
    check_index_dtype(index_dtype)
    index = knn(
        points,
        k,
        offsets=offsets,
        queries=queries,
        query_offsets=query_offsets,
        max_distance=max_distance,
        include_self=include_self,
        index_dtype="int32",
        backend=backend,
    )[0]
    place = Place(*framework_of("index", index))
    known = context_for(backend).handle, place.describe(index)
    starts, total = count_pairs(place, index.shape[0], partial(_count, *known))
    edges = place.empty((2, total), index_dtype)
    check(_edges(*known, *map(place.describe, (starts, edges[0], edges[1])), place.call()))
    return edges

"""A search structure that outlives a call."""

import ctypes
import weakref
from typing import Any

from geodet._arrays import Array, is_tensor
from geodet._context import context_for
from geodet._library import check, declare, pack_call
from geodet.points._clouds import Clouds, Site
from geodet.points._search import IndexDtype, search

_create = declare("geodet_point_index_create", "pppp")
_destroy = declare("geodet_point_index_destroy", "p", "")
_knn = declare("geodet_point_index_knn", "pppppp")


class Structure:
    """The C library's index."""

    def __init__(self, points: Array, offsets: Any, backend: str | None) -> None:
        clouds = Clouds("points", points, offsets)
        self._site = site = Site(clouds, context_for(backend))
        self._handle = ctypes.c_void_p()
        call = pack_call(site.framework.stream(site.device))
        check(_create(site.context.handle, clouds.packed, call, ctypes.byref(self._handle)))
        weakref.finalize(self, _destroy, self._handle)

    def knn(self, queries: Array, query_offsets: Any, k: int, *options: Any) -> tuple[Array, Array]:
        def run(*rest: Any) -> Any:
            return _knn(self._handle, *rest)

        return search(self._site, run, k, queries, query_offsets, *options)


class Index:
    """A search structure, built once and searched often. It has its own copy of the points."""

    def __init__(self, points: Array, *, offsets: Any = None, backend: str | None = None) -> None:
        self._structure: Structure | None = None
        if is_tensor(points):
            import geodet.torch._search_ops as operators

            self._backend = backend
            self._tensors = operators.build_index(points, offsets, backend)
        else:
            self._structure = Structure(points, offsets, backend)

    def __reduce__(self) -> str:
        raise TypeError("an Index cannot be copied or pickled; build another from the points")

    def knn(
        self,
        k: int,
        *,
        queries: Array = None,
        query_offsets: Any = None,
        max_distance: float | None = None,
        include_self: bool = True,
        index_dtype: IndexDtype = "int64",
    ) -> tuple[Array, Array]:
        """As `geodet.points.knn`."""
        arguments = queries, query_offsets, k, max_distance, include_self, index_dtype
        if self._structure is not None:
            return self._structure.knn(*arguments)
        import geodet.torch._search_ops as operators

        found: tuple[Array, Array] = operators.index_knn(self._backend, *self._tensors, *arguments)
        return found

"""Searching and sampling as PyTorch operators. Distances get their derivatives afterwards."""

from typing import Any

import torch
from torch import Tensor

from geodet._arrays import coordinate_dtype
from geodet._errors import ArgumentError
from geodet._library import choose, real_number
from geodet._tensors import TORCH
from geodet.points._index import Structure
from geodet.points._search import INDEX_DTYPES, run_farthest, run_knn
from geodet.torch import _tickets
from geodet.torch._grouping_ops import with_derivatives
from geodet.torch._operators import _LIBRARY, _are_plain, define


def _fake_knn(
    points: Tensor, _offsets: Any, queries: Tensor | None, _query_offsets: Any, k: int, *rest: Any
) -> tuple[Tensor, Tensor]:
    shape = (*(points if queries is None else queries).shape[:1], k)
    precision = coordinate_dtype("points", TORCH.dtype(points))
    return TORCH.empty(shape, rest[2], points), TORCH.empty(shape, precision, points)


def _fake_farthest(
    points: Tensor, _offsets: Any, _count: Any, _start: Any, total: Any, index_dtype: str, _: Any
) -> Any:
    size: Any = torch.library.get_ctx().new_dynamic_size() if total is None else total
    return TORCH.empty((size,), index_dtype, points)


def _run_build(points: Tensor, offsets: Any, backend: str | None) -> Tensor:
    return _tickets.issue(Structure(points, offsets, backend))


def _refuse_vmap(*_: Any) -> Any:
    raise ArgumentError("an Index cannot be built under vmap; join the clouds, and give offsets")


def _run_index_knn(_like: Tensor, ticket: Tensor, *arguments: Any) -> Any:
    return _tickets.redeem(ticket).knn(*arguments)


def _define(schema: str, kernel: Any, fake: Any, *, waits: bool = False) -> Any:
    name = schema.partition("(")[0]
    define(schema, waits=waits)
    for key in ("CPU", "CUDA"):
        _LIBRARY.impl(name, kernel, key)
    torch.library.register_fake(f"geodet::{name}", fake, lib=_LIBRARY)
    return getattr(torch.ops.geodet, name).default


_knn = _define(
    "points_knn(Tensor points, Tensor? offsets, Tensor? queries, Tensor? query_offsets, SymInt k, "
    "float? max_distance, bool include_self, str index_dtype, str? backend) -> (Tensor, Tensor)",
    run_knn,
    _fake_knn,
)
_build_index = _define(
    "points_index(Tensor points, Tensor? offsets, str? backend) -> Tensor",
    _run_build,
    lambda *_: _tickets.fake(),
    waits=True,
)
torch.library.register_vmap("geodet::points_index", _refuse_vmap, lib=_LIBRARY)
# `like` is a copy of the points.
_index_knn = _define(
    "points_index_knn(Tensor like, Tensor ticket, Tensor? queries, Tensor? query_offsets, "
    "SymInt k, float? max_distance, bool include_self, str index_dtype) -> (Tensor, Tensor)",
    _run_index_knn,
    _fake_knn,
    waits=True,  # a replay would not read the ticket, and so search the index that was captured
)
# `total` is the length of the result, if that is known without reading `count`.
_farthest = _define(
    "points_farthest(Tensor points, Tensor? offsets, Tensor count, Tensor? start, SymInt? total, "
    "str index_dtype, str? backend) -> Tensor",
    lambda *arguments: run_farthest(*arguments[:4], *arguments[5:]),
    _fake_farthest,
    waits=True,  # for `count`
)


def _run_directly(*values: Any) -> bool:
    return _are_plain(tuple(it for it in values if isinstance(it, Tensor)))


def _as_tensor(numbers: Any) -> Tensor | None:
    if numbers is None or isinstance(numbers, Tensor):
        return numbers
    return torch.tensor(numbers, device="cpu")


def _search(operator: Any, kernel: Any, *arguments: Any) -> Any:
    if _run_directly(*arguments[:4]):
        return kernel(*arguments)
    points, offsets, queries, query_offsets, k, limit, include_self, index_dtype, *rest = arguments
    choose("index_dtype", index_dtype, INDEX_DTYPES)
    return operator(
        points.detach(),
        _as_tensor(offsets),
        None if queries is None else queries.detach(),
        _as_tensor(query_offsets),
        k,
        None if limit is None else real_number("max_distance", limit),
        include_self,
        index_dtype,
        *rest,
    )


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def knn(*arguments: Any) -> Any:
    index, distance = _search(_knn, run_knn, *arguments)
    return index, with_derivatives(distance, index, arguments[0], arguments[2], arguments[-1])


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def build_index(points: Tensor, offsets: Any, backend: str | None) -> Any:
    """The tensors that `index_knn` takes."""
    if _run_directly(points, offsets):
        ticket = _run_build(points, offsets, backend)
    else:
        ticket = _build_index(points.detach(), _as_tensor(offsets), backend)
    return points.clone(), ticket


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def index_knn(backend: str | None, *arguments: Any) -> Any:
    index, distance = _search(_index_knn, _run_index_knn, *arguments)
    return index, with_derivatives(distance, index, arguments[0], arguments[2], backend)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def farthest(points: Tensor, offsets: Any, count: Any, start: Any, *options: Any) -> Any:
    if _run_directly(points, offsets, count, start):
        return run_farthest(points, offsets, count, start, *options)
    choose("index_dtype", options[0], INDEX_DTYPES)
    lists = [_as_tensor(it) for it in (offsets, count, start)]
    total: Any = None
    if isinstance(count, list | tuple):
        total = sum(count)
    elif isinstance(count, int | torch.SymInt):
        total = count * (1 if lists[0] is None else lists[0].shape[0] - 1)
    return _farthest(points.detach(), *lists, total, *options)

"""The reductions as operators with PyTorch's schemas."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from geodet import ranks
from geodet._frameworks.entry import eager_entry
from geodet._frameworks.torch_private import keep_in_order
from geodet.compat._redirect.replacing import Function
from geodet.compat._redirect.tally import count, count_left
from geodet.compat.symm_mem._memory import group_of

IN_GRAPHS: dict[str, Function] = {}
"""PyTorch's own. A CUDA graph can capture those, and not an eager call of ours."""

_LIBRARY: Any = torch.library.Library("geodet_symm_mem", "DEF")  # type: ignore[no-untyped-call]


@eager_entry
def _reduce(
    name: str, tiles: Sequence[Tensor], out: Tensor, roots: Sequence[int], group_name: str, op: Any
) -> None:
    with torch.no_grad():
        ranks.multi_root_tile_reduce(tiles, out, roots, group_of(group_name), op=op)
    count(f"symm_mem.{name}")


def _reduced(name: str, tiles: Sequence[Tensor], out: Tensor, *others: Any) -> Tensor:
    """What `out` is to hold, on roots and other ranks alike, since they may share compiled code."""
    result = out.clone(memory_format=torch.contiguous_format)
    _reduce(name, tiles, result, *others)
    return result


def _run(name: str, tiles: Sequence[Tensor], out: Tensor, *others: Any) -> None:
    if type(out) in (Tensor, torch.nn.Parameter):
        _reduce(name, tiles, out, *others)
        return
    # A compiler is tracing. It would drop a call that only writes to `out` on a rank that never
    # reads that, and the other ranks would wait for ever.
    with torch.no_grad():
        out.copy_(torch.ops.geodet_symm_mem.reduced(name, tiles, out, *others))


def _is_left(name: str, out: Tensor, *arguments: Any) -> bool:
    if not (name in IN_GRAPHS and out.is_cuda and type(out) is Tensor):
        return False
    if not torch.cuda.is_current_stream_capturing():
        return False
    count_left(f"symm_mem.{name}")
    IN_GRAPHS[name](*arguments)
    return True


def tile_reduce(tile: Tensor, out: Tensor, root: int, group_name: str, op: str = "sum") -> None:
    if not _is_left("tile_reduce", out, tile, out, root, group_name, op):
        _run("tile_reduce", [tile], out, [root], group_name, op)


def multi_root_tile_reduce(
    tiles: Sequence[Tensor], out: Tensor, roots: Sequence[int], group_name: str, op: str = "sum"
) -> None:
    if not _is_left("multi_root_tile_reduce", out, tiles, out, roots, group_name, op):
        _run("multi_root_tile_reduce", tiles, out, roots, group_name, op)


_LAST = 'str group_name, str reduce_op="sum") -> ()'
_LIBRARY.define(f"tile_reduce(Tensor in_tile, Tensor(a!) out_tile, int root, {_LAST}")
_LIBRARY.define(
    f"multi_root_tile_reduce(Tensor[] in_tiles, Tensor(a!) out_tile, int[] roots, {_LAST}"
)
# Compilers see through these two, so Inductor never moves their tiles into symmetric memory.
for _function in (tile_reduce, multi_root_tile_reduce):
    _LIBRARY.impl(_function.__name__, _function, "CompositeImplicitAutograd")

_LIBRARY.define(
    "reduced(str name, Tensor[] tiles, Tensor out, int[] roots, str group_name, str op) -> Tensor",
    tags=(torch.Tag.cudagraph_unsafe,) if hasattr(torch.Tag, "cudagraph_unsafe") else (),
)
_LIBRARY.impl("reduced", _reduced, "CompositeExplicitAutograd")
torch.library.register_fake(
    "geodet_symm_mem::reduced", lambda name, tiles, out, *_: out.new_empty(out.shape), lib=_LIBRARY
)
keep_in_order(torch.ops.geodet_symm_mem.reduced.default)

"""PyTorch's tile reductions without NVLink SHARP: `from geodet.compat import symm_mem`.

They take any CPU or CUDA tensors, over any process group, and are exact. docs/symm_mem.md lists
what differs.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

import geodet.compat.symm_mem._operators  # noqa: F401
from geodet.compat.symm_mem._memory import empty, rendezvous, set_backend

__all__ = ["empty", "multi_root_tile_reduce", "rendezvous", "set_backend", "tile_reduce"]


def tile_reduce(
    in_tile: Tensor, out_tile: Tensor, root: int, group_name: str, reduce_op: str = "sum"
) -> None:
    """Reduces `in_tile` of every rank of the group into `out_tile` on rank `root`."""
    torch.ops.geodet_symm_mem.tile_reduce(in_tile, out_tile, root, group_name, reduce_op)


def multi_root_tile_reduce(
    in_tiles: Sequence[Tensor],
    out_tile: Tensor,
    roots: Sequence[int],
    group_name: str,
    reduce_op: str = "sum",
) -> None:
    """Reduces `in_tiles[i]` of every rank of the group into `out_tile` on rank `roots[i]`."""
    operator = torch.ops.geodet_symm_mem.multi_root_tile_reduce
    operator(in_tiles, out_tile, roots, group_name, reduce_op)

"""Tile reductions that the ranks agree on once."""

import ctypes
from collections.abc import Sequence

import torch
from torch import Tensor

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._abi.loader import Handle
from geodet._errors import ArgumentError
from geodet.ranks._communicators import Group, communicator_for
from geodet.ranks._tile_arguments import (
    Arguments,
    Mode,
    Reduction,
    first_tile,
    own_timeout,
    pack_options,
)


class TilePlan:
    """A tile reduction that the ranks agree on once, and then run by calling the plan.

    Its calls do not wait, and have no gradient. Over NCCL a CUDA graph can capture one, after a
    first call outside the graph. The communicator then stays until the process ends.

    Args:
        tiles: Tiles with the shapes, dtype and device of those to come.
        roots: The rank in the group that receives each tile. No rank may come twice.
        group: A `torch.distributed` group. By default it is the whole world.
        op: "sum", "mean", "min" or "max".
        mode: "exact", or over NCCL "fast", which lets NCCL choose the order.
        timeout: How many seconds to wait for the other ranks.
    """

    def __init__(
        self,
        tiles: Sequence[Tensor],
        roots: Sequence[int],
        group: Group = None,
        *,
        op: Reduction = "sum",
        mode: Mode = "exact",
        timeout: float | None = None,
    ) -> None:
        self._on = communicator_for(group, first_tile(tiles))
        with self._on.calling("TilePlan"):
            self._create(tiles, roots, op, mode, timeout)

    def _create(
        self,
        tiles: Sequence[Tensor],
        roots: Sequence[int],
        op: str,
        mode: str,
        timeout: float | None,
    ) -> None:
        on = self._on
        with on.sharing_errors(own_timeout(timeout)):
            options = pack_options(op, mode, timeout)
            given = Arguments(tiles, None, roots, on)
            context = context_for(None)
        self._roots = given.roots
        tasks = (
            given.packed_tiles,
            given.packed_roots,
            len(given.roots),
            options,
            given.call.options(),
        )
        self._plan = Handle(c.tile_plan_create, c.tile_plan_destroy, context, on.handle, *tasks)
        self._workspace_bytes = ctypes.c_int64()
        c.tile_plan_workspace_bytes(self._plan, self._workspace_bytes)

    def __call__(self, tiles: Sequence[Tensor], out: Tensor | None = None) -> Tensor:
        """Reduces every rank's tiles to the plan's roots.

        A root gets its result. Any other rank leaves `out` alone, and gets an empty tensor. A bad
        argument here aborts the communicator.

        Args:
            tiles: This rank's tiles, which are matrices or windows of matrices.
            out: Where a root writes its result, which may be its own tile. None makes a new tensor.
        """
        with self._on.calling("TilePlan"):
            return self._run(tiles, out)

    def _run(self, tiles: Sequence[Tensor], out: Tensor | None) -> Tensor:
        try:
            given = Arguments(tiles, out, self._roots, self._on)
            if torch.is_grad_enabled() and any(tile.requires_grad for tile in tiles):
                raise ArgumentError("a plan has no gradient, but a tile requires one")
            call = given.call.options(self._workspace_bytes.value)
        except Exception:
            self._on.abort()
            raise
        self._on.keep_if_captured()
        c.tile_plan_run(self._plan, given.packed_tiles, given.packed_out, call)
        return given.finish()

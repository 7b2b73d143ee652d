"""Tile reductions that the ranks agree on once."""

import ctypes
import weakref
from collections.abc import Sequence

import torch
from torch import Tensor

from geodet._context import context_for
from geodet._errors import ArgumentError
from geodet._library import (
    HOST,
    check,
    declare,
    pack_call,
)
from geodet._tensors import TORCH
from geodet.ranks._communicators import Group, communicator_for
from geodet.ranks._tile_arguments import (
    Arguments,
    Mode,
    Reduction,
    first_tile,
    own_timeout,
    pack_options,
)

_plan_create = declare("geodet_tile_plan_create", "pppplppp")
_plan_destroy = declare("geodet_tile_plan_destroy", "p", "")
_plan_workspace = declare("geodet_tile_plan_workspace_bytes", "pp")
_plan_run = declare("geodet_tile_plan_run", "pppp")


class TilePlan:
    """A reduction that the ranks agree on once. Its calls do not wait, and have no gradient.

    Over NCCL a CUDA graph can capture one, after a first call outside the graph.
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
            it = Arguments(tiles, None, roots, on)
            context = context_for(None)
        self._roots = it.roots
        self._handle = ctypes.c_void_p()
        check(
            _plan_create(
                context.handle,
                on.handle,
                it.packed_tiles,
                it.packed_roots,
                len(it.roots),
                options,
                pack_call(it.stream),
                ctypes.byref(self._handle),
            )
        )
        weakref.finalize(self, _plan_destroy, self._handle)
        size = ctypes.c_int64()
        check(_plan_workspace(self._handle, ctypes.byref(size)))
        self._workspace_bytes = 0 if TORCH.device(it.tiles[0]) == HOST else size.value

    def __call__(self, tiles: Sequence[Tensor], out: Tensor | None = None) -> Tensor:
        """As `multi_root_tile_reduce`. A bad argument here aborts the communicator."""
        with self._on.calling("TilePlan"):
            return self._run(tiles, out)

    def _run(self, tiles: Sequence[Tensor], out: Tensor | None) -> Tensor:
        try:
            it = Arguments(tiles, out, self._roots, self._on)
            if torch.is_grad_enabled() and any(tile.requires_grad for tile in tiles):
                raise ArgumentError("a plan has no gradient, but a tile requires one")
            workspace = TORCH.empty((self._workspace_bytes,), "uint8", it.tiles[0])
        except Exception:
            self._on.abort()
            raise
        self._on.keep_if_captured()
        call = pack_call(it.stream, workspace.data_ptr(), self._workspace_bytes)
        check(_plan_run(self._handle, it.packed_tiles, it.packed_out, call))
        return it.finish()

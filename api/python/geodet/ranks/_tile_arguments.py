"""Checking and packing the arguments of a tile reduction."""

import contextlib
import ctypes
from collections.abc import Sequence
from typing import Literal, get_args

import torch
from torch import Tensor

from geodet._abi import c
from geodet._checks import choose, whole_number
from geodet._errors import ArgumentError
from geodet._frameworks.torch import TORCH, with_memory
from geodet._ops.call import Call, descriptor
from geodet.ranks._communicators import Communicator, seconds

Reduction = Literal["sum", "mean", "min", "max"]
Mode = Literal["exact", "fast"]

_REDUCTIONS = {name: c.REDUCTION[name] for name in get_args(Reduction)}
_DTYPES = dict.fromkeys(("float32", "float64", "float16", "bfloat16", "int32", "int64"), 0)


def _is_window(tile: Tensor) -> bool:
    rows, columns = tile.shape
    return not tile.is_neg() and (
        tile.numel() == 0
        or ((columns == 1 or tile.stride(1) == 1) and (rows == 1 or tile.stride(0) >= columns))
    )


def _checked(name: str, tile: object) -> Tensor:
    if not isinstance(tile, Tensor) or not (tile.is_cpu or tile.is_cuda):
        raise ArgumentError(f"{name} is a {type(tile).__name__}, expected a CPU or CUDA tensor")
    if tile.ndim != 2:
        raise ArgumentError(f"{name} has shape {tuple(tile.shape)}, expected rows and columns")
    choose(f"the dtype of {name}", TORCH.dtype(tile), _DTYPES)
    return with_memory(name, tile)


def _pack(tile: Tensor) -> c.Tile:
    array = descriptor(tile.data_ptr(), TORCH.dtype(tile), TORCH.device(tile), tile.shape)
    return c.Tile(array, max(tile.stride(0), tile.shape[1]))


class Arguments:
    """One rank's tiles and output as the C library takes them."""

    def __init__(
        self, tiles: Sequence[Tensor], out: Tensor | None, roots: Sequence[int], on: Communicator
    ) -> None:
        if not isinstance(tiles, Sequence):
            raise ArgumentError(f"tiles is a {type(tiles).__name__}, expected a list or tuple")
        self.roots = [whole_number("a root", root) for root in roots]
        if len(tiles) != len(self.roots) or not self.roots:
            raise ArgumentError(
                f"got {len(tiles)} tiles and {len(self.roots)} roots, expected as many, above 0"
            )
        if max(self.roots) >= on.ranks:
            raise ArgumentError(f"a root is {max(self.roots)}, but the group has {on.ranks} ranks")
        checked = [_checked(f"tile {i}", tile) for i, tile in enumerate(tiles)]
        self.tiles = [x if _is_window(x) else x.resolve_neg().contiguous() for x in checked]
        self.out = self.written = None
        if on.rank in self.roots:
            own = self.tiles[self.roots.index(on.rank)]
            self.out = own.new_empty(own.shape) if out is None else _checked("out", out)
            if (
                any(
                    step == 0 and size > 1
                    for step, size in zip(self.out.stride(), self.out.shape, strict=True)
                )
                and self.out.numel()
            ):
                raise ArgumentError("out is an expanded tensor, whose elements share memory")
            self.written = self.out if _is_window(self.out) else self.out.new_empty(self.out.shape)
        self.packed_tiles = (c.Tile * len(tiles))(*map(_pack, self.tiles))
        self.packed_out = None if self.written is None else _pack(self.written)
        self.packed_roots = (ctypes.c_int32 * len(tiles))(*self.roots)
        self.call = Call(TORCH, self.tiles[0])

    def finish(self) -> Tensor:
        if self.out is None or self.written is None:
            return self.tiles[0].new_empty((0, 0))
        if self.written is not self.out:
            return self.out.copy_(self.written)
        if not self.out.is_inference():
            torch.autograd.graph.increment_version(self.out)
        return self.out


def pack_options(op: str, mode: str, timeout: float | None) -> c.TileOptions:
    kinds = {"reduction": choose("op", op, _REDUCTIONS), "mode": choose("mode", mode, c.MODE)}
    return c.TileOptions.new(**kinds, timeout=seconds(timeout))


def own_timeout(timeout: float | None) -> float:
    """For reporting an error, which may be about the timeout itself."""
    with contextlib.suppress(ArgumentError):
        return seconds(timeout)
    return -1


def first_tile(tiles: object) -> object:
    return tiles[0] if isinstance(tiles, Sequence) and tiles else None

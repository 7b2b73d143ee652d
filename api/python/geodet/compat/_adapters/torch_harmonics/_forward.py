"""geodet's transform for a module, from the sizes that torch-harmonics has given it."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from geodet._errors import ArgumentError
from geodet._frameworks.torch_private import FakeTensor
from geodet.compat._adapters.torch_harmonics._blocks import Split, on_whole_fields
from geodet.compat._dense import DenseTransform, latlon_grid

# Another subclass, such as a sharded tensor, has rules for torch-harmonics' steps and not for ours.
_TENSORS = (Tensor, torch.nn.Parameter, FakeTensor)


class Kind(NamedTuple):
    inverse: bool
    vector: bool
    distributed: bool = False
    version: tuple[int, ...] = ()


def _sizes(module: Any) -> tuple[int, ...]:
    """torch-harmonics reads these at each call, so a program may change them."""
    return module.nlat, module.nlon, module.lmax, module.mmax


class Transform(DenseTransform):
    def __init__(self, module: Any, kind: Kind) -> None:
        """Raises ArgumentError if geodet has no transform with the module's numbers."""
        if kind.vector and module.norm == "schmidt" and kind.version < (0, 9):
            raise ArgumentError("these versions give one term the norm of the next degree")
        grid = latlon_grid(module.grid, module.nlat, module.nlon)
        # Its own random fields ask for "backward".
        norm = module.norm if module.norm in ("ortho", "schmidt") else "four-pi"
        super().__init__(grid, module.lmax, module.mmax, norm, module.csphase)
        self._spin, self._inverse = int(kind.vector), kind.inverse
        self._sizes = _sizes(module)
        self._default_dtype = torch.get_default_dtype()
        self._splits: tuple[Split, Split] | None = None
        shape = (self.lmax, self.mmax) if kind.inverse else grid.shape
        if kind.distributed:
            maps = Split(tuple(module.lat_shapes), tuple(module.lon_shapes))
            sets = Split(tuple(module.l_shapes), tuple(module.m_shapes))
            self._splits = given, _ = (sets, maps) if kind.inverse else (maps, sets)
            shape = given.rows[module.comm_rank_polar], given.columns[module.comm_rank_azimuth]
        self._shape = (2, *shape) if kind.vector else tuple(shape)

    def takes(self, x: Any, module: Any) -> bool:
        dtypes = (
            (torch.complex64, torch.complex128) if self._inverse else (torch.float, torch.double)
        )
        return (
            (torch.compiler.is_compiling() or type(x) in _TENSORS)
            and _sizes(module) == self._sizes
            and x.dtype in dtypes
            and x.device.type in ("cpu", "cuda", "meta")
            and x.shape[-len(self._shape) :] == self._shape
        )

    def _as_rounded(self, sets: Tensor) -> Tensor:
        """torch-harmonics rounds 1 / (l (l + 1)) to the default dtype, which shows in float64."""
        degrees = torch.arange(self.lmax, device=sets.device).clamp(min=1)
        rounded = 1.0 / degrees.to(self._default_dtype) / (degrees + 1)
        ratios = rounded.double() * (degrees * (degrees + 1))
        return sets * ratios[:, None]

    def _on_one_rank(self, x: Tensor) -> Tensor:
        if self._inverse:
            return self._synthesise(x)
        sets = self._analyse(x)
        return self._as_rounded(sets) if self._spin and x.dtype == torch.double else sets

    def forward(self, x: Tensor) -> Tensor:
        if self._splits is None:
            return self._on_one_rank(x)
        result: Tensor = on_whole_fields(self._on_one_rank, x, len(self._shape), *self._splits)
        return result

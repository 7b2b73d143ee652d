"""cuHPX's spectral regridding."""

from typing import Any

import torch
from torch import Tensor

from geodet import sphere
from geodet._checks import choose
from geodet._errors import ArgumentError
from geodet.compat._dense import NORMS, DenseTransform, latlon_grid


class Grid:
    """`grid_size` is an nside for "healpix", and otherwise `(nlat, nlon)`."""

    def __init__(
        self, grid: str, grid_size: Any, norm: str = "ortho", csphase: bool = True
    ) -> None:
        choose("norm", norm, NORMS)
        self.grid, self.norm, self.csphase = grid, norm, csphase
        self.nside = self.nlat = self.nlon = None
        if grid == "healpix":
            self._own: sphere.Grid = sphere.Healpix(grid_size)
            self.nside = grid_size
            self._counts = (2 * grid_size + 1,) * 2
            return
        if not isinstance(grid_size, tuple | list) or len(grid_size) != 2:
            raise ArgumentError(f"grid_size is {grid_size!r}, expected (nlat, nlon) for {grid!r}")
        self._own = latlon_grid(grid, *grid_size)
        self.nlat, self.nlon = grid_size
        self._counts = (grid_size[0], grid_size[1] // 2 + 1)


class Regridding:
    """Analysis on one grid and synthesis on another. `lmax` and `mmax` are counts.

    Each call runs where its input is, so `device` and `enable_cuda` change no result.
    """

    def __init__(
        self,
        src_grid: Grid,
        dest_grid: Grid,
        lmax: int | None = None,
        mmax: int | None = None,
        device: torch.device | str | int | None = None,
        enable_cuda: bool = True,
    ) -> None:
        if dest_grid.norm != src_grid.norm:
            raise ArgumentError(
                f"dest_grid has norm {dest_grid.norm!r}, expected {src_grid.norm!r} like src_grid"
            )
        self.lmax = lmax or min(src_grid._counts[0], dest_grid._counts[0])
        self.mmax = mmax or min(src_grid._counts[1], dest_grid._counts[1])
        self.device, self.enable_cuda = device, enable_cuda
        self._on_healpix = src_grid.grid == "healpix"
        # A norm or a phase that both sides share cancels.
        self._source, self._target = (
            DenseTransform(grid._own, self.lmax, self.mmax, "ortho", True)
            for grid in (src_grid, dest_grid)
        )

    def execute(self, f: Tensor) -> Tensor:
        sets = self._source._analyse(f, "ring" if self._on_healpix else "default")
        return self._target._synthesise(sets)

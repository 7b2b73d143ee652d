"""torch-harmonics' real transforms: `from geodet.compat.torch_harmonics import RealSHT`.

As in its version 0.9, `lmax` and `mmax` are counts and are both cut to the smaller. Maps are
`[..., nlat, nlon]` and coefficients `[..., lmax, mmax]`. Vectors have an axis of 2 before those:
southward and eastward, or spheroidal and toroidal. docs/torch_harmonics.md has the differences.
"""

from torch import Tensor

from geodet._checks import whole_number
from geodet.compat._dense import DenseTransform, latlon_grid

__all__ = ["InverseRealSHT", "InverseRealVectorSHT", "RealSHT", "RealVectorSHT"]


class _Transform(DenseTransform):
    def __init__(
        self,
        nlat: int,
        nlon: int,
        lmax: int | None = None,
        mmax: int | None = None,
        grid: str = "equiangular",
        norm: str = "ortho",
        csphase: bool = True,
    ) -> None:
        own = latlon_grid(grid, nlat, nlon)
        count = min(
            whole_number("lmax", lmax or own.lmax + 1, 1),
            whole_number("mmax", mmax or nlon // 2 + 1, 1),
        )
        super().__init__(own, count, count, norm, csphase)
        self.nlat, self.nlon = own.shape
        self.grid = grid
        self.csphase = csphase


class RealSHT(_Transform):
    """Turns real maps `[..., nlat, nlon]` into coefficients `[..., lmax, mmax]`.

    It has torch-harmonics' arguments. The grid is `nlat` by `nlon`, and `lmax` and `mmax` are
    counts.
    """

    def forward(self, x: Tensor) -> Tensor:
        return self._analyse(x)


class InverseRealSHT(_Transform):
    """Turns coefficients `[..., lmax, mmax]` into real maps `[..., nlat, nlon]`.

    It has torch-harmonics' arguments. The grid is `nlat` by `nlon`, and `lmax` and `mmax` are
    counts.
    """

    def forward(self, x: Tensor) -> Tensor:
        return self._synthesise(x)


class RealVectorSHT(_Transform):
    """Turns southward and eastward maps into spheroidal and toroidal coefficients.

    It has torch-harmonics' arguments. The grid is `nlat` by `nlon`, and `lmax` and `mmax` are
    counts.
    """

    _spin = 1

    def forward(self, x: Tensor) -> Tensor:
        return self._analyse(x)


class InverseRealVectorSHT(_Transform):
    """Turns spheroidal and toroidal coefficients into southward and eastward maps.

    It has torch-harmonics' arguments. The grid is `nlat` by `nlon`, and `lmax` and `mmax` are
    counts.
    """

    _spin = 1

    def forward(self, x: Tensor) -> Tensor:
        return self._synthesise(x)

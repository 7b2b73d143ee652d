"""cuHPX's scalar and vector transforms."""

import warnings

from torch import Tensor

from geodet import sphere
from geodet._checks import choose
from geodet.compat._dense import NORMS, DenseTransform


class _Transform(DenseTransform):
    def __init__(
        self, nside: int, lmax: int | None, mmax: int | None, grid: str, norm: str, csphase: bool
    ) -> None:
        choose("grid", grid, {"healpix": 0})
        own = sphere.Healpix(nside)
        phase = csphase and self._spin > 0
        super().__init__(own, lmax or own.rings, mmax or 2 * own.nside + 1, norm, phase)
        self.nside, self.nlat, self.nlon = own.nside, own.rings, 4 * own.nside
        self.grid = grid
        self.csphase = csphase


def _orthonormal(norm: str) -> str:
    """cuHPX's CUDA classes ignore `norm`, and trained models depend on that."""
    if choose("norm", norm, NORMS):
        warnings.warn(
            f"as in cuHPX, this class is orthonormal whatever norm={norm!r} says; SHT and iSHT "
            "honour it, and are as fast",
            stacklevel=3,
        )
    return "ortho"


class SHT(_Transform):
    """Real maps `[..., 12 nside^2]` in RING order to coefficients `[..., lmax, mmax]`."""

    def __init__(
        self,
        nside: int,
        lmax: int | None = None,
        mmax: int | None = None,
        grid: str = "healpix",
        quad_weights: str | None = "ring",
        norm: str = "ortho",
        csphase: bool = True,
        use_bluestein: bool = False,
    ) -> None:
        super().__init__(nside, lmax, mmax, grid, norm, csphase)
        self.quad_weights = quad_weights
        self.use_bluestein = use_bluestein

    def forward(self, x: Tensor) -> Tensor:
        return self._analyse(x, "ring" if self.quad_weights == "ring" else "default")


class iSHT(_Transform):
    """Coefficients `[..., lmax, mmax]` to real maps `[..., 12 nside^2]` in RING order."""

    def __init__(
        self,
        nside: int,
        lmax: int | None = None,
        mmax: int | None = None,
        grid: str = "healpix",
        norm: str = "ortho",
        csphase: bool = True,
        use_bluestein: bool = False,
    ) -> None:
        super().__init__(nside, lmax, mmax, grid, norm, csphase)
        self.use_bluestein = use_bluestein

    def forward(self, x: Tensor) -> Tensor:
        return self._synthesise(x)


class VectorSHT(SHT):
    """Southward and eastward maps `[..., 2, 12 nside^2]` to s and t, `[..., 2, lmax, mmax]`."""

    _spin = 1


class VectoriSHT(iSHT):
    """Coefficients s and t to southward and eastward maps."""

    _spin = 1


class SHTCUDA(SHT):
    """`SHT` under the signature of cuHPX's CUDA class."""

    def __init__(
        self,
        nside: int,
        lmax: int | None = None,
        mmax: int | None = None,
        quad_weights: str | None = "ring",
        norm: str = "ortho",
        csphase: bool = True,
    ) -> None:
        super().__init__(nside, lmax, mmax, "healpix", quad_weights, _orthonormal(norm), csphase)


class iSHTCUDA(iSHT):
    """`iSHT` under the signature of cuHPX's CUDA class. Synthesis has no use for the weights."""

    def __init__(
        self,
        nside: int,
        lmax: int | None = None,
        mmax: int | None = None,
        quad_weights: str | None = "ring",
        norm: str = "ortho",
        csphase: bool = True,
    ) -> None:
        super().__init__(nside, lmax, mmax, "healpix", _orthonormal(norm), csphase)
        self.quad_weights = quad_weights

"""cuHPX's scalar transforms: `from geodet.compat.cuhpx import SHTCUDA, iSHTCUDA`.

As in cuHPX, `lmax` and `mmax` are counts, coefficients are dense `[..., lmax, mmax]`, analysis uses
ring weights and no iteration, and there is no Condon-Shortley phase whatever `csphase` says. Every
class runs on CPU and CUDA tensors. docs/cuhpx.md lists where the results differ.
"""

import math
import warnings

import torch
from torch import Tensor

import geodet.torch  # noqa: F401  (a loaded or exported model needs the operators)
from geodet import sphere
from geodet._errors import ArgumentError
from geodet._library import choose, whole_number

__all__ = ["SHT", "SHTCUDA", "iSHT", "iSHTCUDA"]

_NORMS = {"ortho": 0, "four-pi": 1, "schmidt": 2}


class _Transform(torch.nn.Module):
    def __init__(
        self, nside: int, lmax: int | None, mmax: int | None, grid: str, norm: str, csphase: bool
    ) -> None:
        super().__init__()
        choose("grid", grid, {"healpix": 0})
        choose("norm", norm, _NORMS)
        self.nside = whole_number("nside", nside, 1)
        self.nlat = 4 * self.nside - 1
        self.nlon = 4 * self.nside
        self.lmax = whole_number("lmax", lmax or self.nlat, 1)
        self.mmax = whole_number("mmax", mmax or self.nlon // 2 + 1, 1)
        self.grid = grid
        self.norm = norm
        self.csphase = csphase

    def extra_repr(self) -> str:
        return f"nside={self.nside}, lmax={self.lmax}, mmax={self.mmax}, norm={self.norm!r}"

    def _norm_factor(self, like: Tensor) -> Tensor | float:
        """A coefficient over its orthonormal value."""
        if self.norm == "four-pi":
            return math.sqrt(4 * math.pi)
        dtype = torch.float64 if like.dtype == torch.complex128 else torch.float32
        degree = torch.arange(self.lmax, dtype=dtype, device=like.device)[:, None]
        return torch.sqrt(4 * math.pi / (2 * degree + 1))


def _orthonormal(norm: str) -> str:
    """cuHPX's CUDA classes ignore `norm`, and trained models depend on that."""
    if choose("norm", norm, _NORMS):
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
        orders = min(self.mmax, self.lmax)
        result: Tensor = sphere.analysis(
            x,
            self.nside,
            lmax=self.lmax - 1,
            mmax=orders - 1,
            iterations=0,
            weights="ring" if self.quad_weights == "ring" else "default",
            layout="dense",
            condon_shortley=False,
        )
        if self.norm != "ortho":
            result = result * self._norm_factor(result)
        if orders < self.mmax:
            result = torch.nn.functional.pad(result, (0, self.mmax - orders))
        return result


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
        if x.shape[-2:] != (self.lmax, self.mmax):
            raise ArgumentError(
                f"x has shape {tuple(x.shape)}, expected one that ends in {(self.lmax, self.mmax)}"
            )
        if self.mmax > self.lmax:
            x = x[..., : self.lmax]
        if self.norm != "ortho":
            x = x / self._norm_factor(x)
        maps: Tensor = sphere.synthesis(x, self.nside, layout="dense", condon_shortley=False)
        return maps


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

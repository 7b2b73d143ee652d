"""The transform that cuHPX and torch-harmonics share: dense, sized by counts, never iterated."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

import geodet.torch  # noqa: F401  (a loaded or exported model needs the operators)
from geodet import sphere
from geodet._checks import choose, whole_number
from geodet._errors import ArgumentError
from geodet.sphere._settings import Weights

NORMS = {"ortho": 0, "four-pi": 1, "schmidt": 2}
_LATITUDES: dict[str, Callable[[int, int], sphere.Grid]] = {
    "equiangular": sphere.Equiangular,
    "legendre-gauss": sphere.Gauss,
    "lobatto": sphere.Lobatto,
}


def latlon_grid(grid: str, nlat: int, nlon: int) -> sphere.Grid:
    choose("grid", grid, dict.fromkeys(_LATITUDES, 0))
    return _LATITUDES[grid](whole_number("nlat", nlat, 1), whole_number("nlon", nlon, 1))


class DenseTransform(torch.nn.Module):
    """Coefficients are `[..., lmax, mmax]`, or for vectors `[..., 2, lmax, mmax]`: s, then t."""

    _spin = 0

    def __init__(self, grid: sphere.Grid, lmax: int, mmax: int, norm: str, phase: bool) -> None:
        super().__init__()
        choose("norm", norm, NORMS)
        self.lmax = whole_number("lmax", lmax, 1)
        self.mmax = whole_number("mmax", mmax, 1)
        self.norm = norm
        self._grid, self._phase = grid, phase
        self._orders = min(self.lmax, self.mmax)

    def extra_repr(self) -> str:
        return f"{self._grid}, lmax={self.lmax}, mmax={self.mmax}, norm={self.norm!r}"

    def _converted(self, sets: Tensor, power: int) -> Tensor:
        """From our coefficients to the peer's, or back if `power` is -1."""
        if self.norm == "ortho" and not self._spin:
            return sets
        # In few steps, since on a GPU their launches can take longer than the transform.
        shape = (2, self.lmax) if self._spin else (self.lmax,)
        narrow = sets.dtype == torch.complex64 and self.norm != "schmidt"
        factors = torch.ones(
            shape, dtype=torch.float32 if narrow else torch.float64, device=sets.device
        )
        if self.norm == "schmidt":
            factors = (2 * factors.cumsum(-1) - 1) ** (-power / 2)
        if self._spin:
            factors[1].neg_()
        scale = 1.0 if self.norm == "ortho" else (4 * math.pi) ** (power / 2)
        converted: Tensor = sphere.filter(
            sets, factors, scale=scale, root_power=-power * self._spin, layout="dense"
        )
        return converted

    def _analyse(self, x: Tensor, weights: Weights = "default") -> Tensor:
        sets = sphere.analysis(
            x,
            self._grid,
            spin=self._spin,
            lmax=self.lmax - 1,
            mmax=self._orders - 1,
            iterations=0,
            weights=weights,
            layout="dense",
            condon_shortley=self._phase,
            short_rings="drop",
        )
        result = self._converted(sets, 1)
        if self._orders < self.mmax:
            result = torch.nn.functional.pad(result, (0, self.mmax - self._orders))
        return result

    def _synthesise(self, x: Tensor) -> Tensor:
        shape = (2, self.lmax, self.mmax) if self._spin else (self.lmax, self.mmax)
        if x.shape[-len(shape) :] != shape:
            raise ArgumentError(f"x has shape {tuple(x.shape)}, expected one that ends in {shape}")
        if self._orders < self.mmax:
            x = x[..., : self._orders]
        maps: Tensor = sphere.synthesis(
            self._converted(x, -1),
            self._grid,
            spin=self._spin,
            layout="dense",
            condon_shortley=self._phase,
            short_rings="drop",
        )
        return maps

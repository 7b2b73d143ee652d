"""The sphere's functions as modules."""

import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from geodet import sphere
from geodet.sphere import Grid


class _Configured(torch.nn.Module):
    """Keeps the keyword arguments of one function."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        super().__init__()
        inspect.signature(function).bind(None, **options)  # so a misspelt name fails here
        self.options = options

    def extra_repr(self) -> str:
        """Lists the options, for PyTorch to print."""
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())


class Synthesis(_Configured):
    """A module that makes maps from coefficients.

    Args:
        grid: The result's grid, or an nside.
        options: Keywords of `geodet.sphere.synthesis`.
    """

    def __init__(self, grid: Grid | int, **options: Any) -> None:
        super().__init__(sphere.synthesis, grid=grid, **options)

    def forward(self, coefficients: Tensor) -> Tensor:
        """Gives the maps.

        Args:
            coefficients: Complex coefficients, with any leading batch axes.
        """
        maps: Tensor = sphere.synthesis(coefficients, **self.options)
        return maps


class Adjoint(_Configured):
    """A module that sums maps times the conjugate harmonics.

    Args:
        grid: The maps' grid, or an nside. By default it is HEALPix in RING order.
        options: Keywords of `geodet.sphere.adjoint`.
    """

    def __init__(self, grid: Grid | int | None = None, **options: Any) -> None:
        super().__init__(sphere.adjoint, grid=grid, **options)

    def forward(self, maps: Tensor) -> Tensor:
        """Gives the sums, as coefficients.

        Args:
            maps: Real maps, `[..., *grid.shape]`.
        """
        coefficients: Tensor = sphere.adjoint(maps, **self.options)
        return coefficients


class Analysis(_Configured):
    """A module that finds the coefficients of maps.

    Args:
        grid: The maps' grid, or an nside. By default it is HEALPix in RING order.
        options: Keywords of `geodet.sphere.analysis`, except `mask`, which comes with each call.
    """

    def __init__(self, grid: Grid | int | None = None, **options: Any) -> None:
        if "mask" in options:
            raise TypeError("a module holds no tensors; pass the mask with each call")
        super().__init__(sphere.analysis, grid=grid, **options)

    def forward(self, maps: Tensor, mask: Tensor | None = None) -> Tensor:
        """Gives the coefficients.

        Args:
            maps: Real maps, `[..., *grid.shape]`.
            mask: Bools of the grid's shape or the maps' own. Pixels count as 0 where it is false.
        """
        coefficients: Tensor = sphere.analysis(maps, mask=mask, **self.options)
        return coefficients


class Spectrum(_Configured):
    """A module that gives a power or cross spectrum.

    Args:
        options: Keywords of `geodet.sphere.spectrum`.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(sphere.spectrum, **options)

    def forward(self, a: Tensor, b: Tensor | None = None) -> Tensor:
        """Gives the power spectrum of `a`, or its cross spectrum with `b`.

        Args:
            a: Complex coefficients, with any leading batch axes.
            b: Coefficients of the same shape.
        """
        spectrum: Tensor = sphere.spectrum(a, b, **self.options)
        return spectrum


# A pickled model names its classes by module, so that must be the public one.
for _module in (Synthesis, Adjoint, Analysis, Spectrum):
    _module.__module__ = "geodet.torch"

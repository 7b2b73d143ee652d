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
        return ", ".join(f"{name}={value!r}" for name, value in self.options.items())


class Synthesis(_Configured):
    """`geodet.sphere.synthesis`, with its options fixed."""

    def __init__(self, grid: Grid | int, **options: Any) -> None:
        super().__init__(sphere.synthesis, grid=grid, **options)

    def forward(self, coefficients: Tensor) -> Tensor:
        maps: Tensor = sphere.synthesis(coefficients, **self.options)
        return maps


class Adjoint(_Configured):
    """`geodet.sphere.adjoint`, with its options fixed."""

    def __init__(self, grid: Grid | int | None = None, **options: Any) -> None:
        super().__init__(sphere.adjoint, grid=grid, **options)

    def forward(self, maps: Tensor) -> Tensor:
        coefficients: Tensor = sphere.adjoint(maps, **self.options)
        return coefficients


class Analysis(_Configured):
    """`geodet.sphere.analysis`, with its options fixed. The mask comes with each call."""

    def __init__(self, grid: Grid | int | None = None, **options: Any) -> None:
        if "mask" in options:
            raise TypeError("a module holds no tensors; pass the mask with each call")
        super().__init__(sphere.analysis, grid=grid, **options)

    def forward(self, maps: Tensor, mask: Tensor | None = None) -> Tensor:
        coefficients: Tensor = sphere.analysis(maps, mask=mask, **self.options)
        return coefficients


class Spectrum(_Configured):
    """`geodet.sphere.spectrum`, with its options fixed."""

    def __init__(self, **options: Any) -> None:
        super().__init__(sphere.spectrum, **options)

    def forward(self, a: Tensor, b: Tensor | None = None) -> Tensor:
        spectrum: Tensor = sphere.spectrum(a, b, **self.options)
        return spectrum


# A pickled model names its classes by module, so that must be the public one.
for _module in (Synthesis, Adjoint, Analysis, Spectrum):
    _module.__module__ = "geodet.torch"

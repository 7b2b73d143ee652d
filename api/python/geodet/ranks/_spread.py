"""The harmonic transform spread over ranks."""

import math
from typing import Any

import torch
from torch import Tensor

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._checks import whole_number
from geodet._errors import ArgumentError
from geodet._frameworks.torch import TORCH, expect_tensor_beside
from geodet._ops.call import Call
from geodet._ops.grids import Grid, as_grid, c_grid
from geodet._ops.modes import Modes, coefficient_index
from geodet._ops.transforms import Plan, Recipe, Settings
from geodet.ranks._communicators import Communicator, Group, communicator_for, resolve
from geodet.sphere._settings import Layout, Weights, complete


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, source: Tensor, mask: Tensor | None, settings: Settings, owner: "SpreadTransform"
    ) -> Tensor:
        ctx.call = settings, owner
        ctx.save_for_backward(mask)
        ctx.save_for_forward(mask)
        result = owner._run(source, mask, settings)
        ctx.number = communicator_for(owner.group, source).calls
        return result

    @staticmethod
    def _derive(ctx: Any, step: str, source: Tensor, transposed: bool) -> Tensor:
        transform, owner = ctx.call
        transform = transform._replace(gradient=transform.gradient != transposed)
        on = communicator_for(owner.group, source)
        with on.calling(f"SpreadTransform.{transform.operation}"):
            on.agree_on_derivative(f"{step} of call {ctx.number}, a spread transform,")
            result: Tensor = _Linear.apply(source, *ctx.saved_tensors, transform, owner)
        return result

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return _Linear._derive(ctx, "the backward pass", gradient, True), None, None, None

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        return _Linear._derive(ctx, "the forward derivative", tangents[0], False)


class SpreadTransform(torch.nn.Module):
    """Spherical harmonic transforms of maps and coefficients that are shared out among ranks.

    Each rank has some of the rings and some of the orders. Every rank must call each transform, and
    run its backward pass. The module holds no tensors, and needs no group until it is used.

    Args:
        grid: The whole maps' grid, or an nside. HEALPix must be in RING order.
        group: A `torch.distributed` group. By default it is the whole world.
        spin: From 0 to 32. Above 0, the batch's last axis holds Q and U, or E and B.
        lmax: The highest degree. By default it is the grid's.
        mmax: The highest order. By default it is `grid.mmax(lmax)`.
        weights: "default" for the grid's own quadrature, or "ring" for HEALPix's ring weights.
        layout: "packed" for healpy's `[..., count]`, or "dense" for `[..., lmax + 1, mmax + 1]`.
        condon_shortley: If false, each coefficient is (-1)^m times healpy's.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """

    def __init__(
        self,
        grid: Grid | int,
        group: Group = None,
        *,
        spin: int = 0,
        lmax: int | None = None,
        mmax: int | None = None,
        weights: Weights = "default",
        layout: Layout = "packed",
        condon_shortley: bool = True,
        backend: str | None = None,
    ) -> None:
        super().__init__()
        self.grid = as_grid(grid)
        self.group = group
        self._options = spin, lmax, mmax, layout, condon_shortley, weights, None, backend
        self._whole()  # so a bad option fails here
        self._plans: dict[tuple[object, ...], tuple[Plan, c.ShtShare]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_plans": {}}

    def _whole(self) -> Settings:
        return complete((2, *self.grid.shape), "analysis", self.grid.key, *self._options)

    def _share(self, rank: int | None) -> c.ShtShare:
        group = resolve(self.group)
        rank = group.rank() if rank is None else whole_number("rank", rank)
        share, options = c.ShtShare.new(), self._whole().plan_options("float64")
        c.sht_share_describe(
            c_grid(self.grid.key), options, min(rank, 2**31 - 1), group.size(), share
        )
        return share

    def pixels(self, rank: int | None = None) -> Tensor:
        """Gives a rank's pixels. `maps[..., pixels]` is its share of flat maps.

        Args:
            rank: A rank in the group. By default it is this one.
        """
        share = self._share(rank)
        north = torch.arange(share.north_pixels) + share.north_first
        return torch.cat([north, torch.arange(share.south_pixels) + share.south_first])

    def rings(self, rank: int | None = None) -> Tensor:
        """Gives a rank's rings. `maps[..., rings, :]` is its share of latitude-longitude maps.

        Args:
            rank: A rank in the group. By default it is this one.
        """
        if len(self.grid.shape) == 1:
            raise ArgumentError(f"the grid is {self.grid}, whose maps have no axis of rings")
        longitudes = self.grid.shape[1]
        return self.pixels(rank)[::longitudes] // longitudes

    def coefficients(self, rank: int | None = None) -> Tensor:
        """Gives a rank's indices. `coefficients[..., indices]` is its share in either layout.

        Args:
            rank: A rank in the group. By default it is this one.
        """
        share, whole = self._share(rank), self._whole()
        orders = range(share.first_order, whole.mmax + 1, share.order_step)
        if whole.layout == "dense":
            return torch.tensor(orders)
        starts = ((m, coefficient_index(m, m, whole.lmax)) for m in orders)
        return torch.cat([torch.arange(start, start + whole.lmax + 1 - m) for m, start in starts])

    def synthesis(self, coefficients: Tensor) -> Tensor:
        """Makes maps from coefficients, and returns this rank's share.

        Args:
            coefficients: This rank's share of the coefficients.
        """
        return self._differentiable("synthesis", coefficients, None, 0)

    def adjoint(self, maps: Tensor) -> Tensor:
        """Sums maps times the conjugate harmonics, and returns this rank's coefficients.

        Args:
            maps: This rank's share of the maps.
        """
        return self._differentiable("adjoint", maps, None, 0)

    def analysis(
        self, maps: Tensor, *, iterations: int | None = None, mask: Tensor | None = None
    ) -> Tensor:
        """Finds the coefficients of maps, and returns this rank's share.

        Args:
            maps: This rank's share of the maps.
            iterations: How often to refine the analysis. A number gives healpy's estimator.
            mask: This rank's share of a mask. Pixels count as 0 where it is false.
        """
        return self._differentiable("analysis", maps, mask, iterations)

    def _differentiable(
        self, operation: str, source: Tensor, mask: Tensor | None, iterations: int | None
    ) -> Tensor:
        on = communicator_for(self.group, source)
        with on.calling(f"SpreadTransform.{operation}"):
            with on.sharing_errors():
                settings = self._whole()._replace(operation=operation)
                if iterations is not None:
                    settings = settings._replace(iterations=whole_number("iterations", iterations))
                if not isinstance(source, Tensor) or not (source.is_cpu or source.is_cuda):
                    raise ArgumentError(
                        f"got a {type(source).__name__}, expected a CPU or CUDA tensor"
                    )
                if mask is not None:
                    expect_tensor_beside("mask", mask, source)
                source = TORCH.converted(source, settings.dtypes(TORCH.dtype(source))[0])
            result: Tensor = _Linear.apply(source, mask, settings, self)
        return result

    def _plan(
        self, on: Communicator, settings: Settings, source: Tensor
    ) -> tuple[Plan, c.ShtShare]:
        precision = TORCH.dtype(source.real)
        device = TORCH.device(source)
        with on.sharing_errors():
            key = on, context_for(settings.backend), precision, device
        if key not in self._plans:
            plan = Plan(Call(TORCH, source), settings, precision, on.handle)
            self._plans = {old: kept for old, kept in self._plans.items() if old[0] is on}
            self._plans[key] = plan, self._share(None)
        return self._plans[key]

    def _run(self, source: Tensor, mask: Tensor | None, settings: Settings) -> Tensor:
        on = communicator_for(self.group, source)
        plan, share = self._plan(on, settings, source)
        with on.sharing_errors():
            source = TORCH.in_memory("the input", source)
            mask = None if mask is None else TORCH.in_memory("mask", mask)
            modes = (
                Modes(settings.lmax, share.orders - 1, "dense").shape
                if settings.layout == "dense"
                else (share.coefficients,)
            )
            pixels = share.north_pixels + share.south_pixels
            row = self.grid.shape[1:]
            maps = (pixels // math.prod(row), *row)
            recipe = Recipe(
                settings, source.shape, TORCH.dtype(source), TORCH.device(source), (maps, modes)
            )
            result, arguments = recipe.prepare(Call(TORCH, source), plan, mask)
        on.keep_if_captured()
        recipe.function(*arguments)
        on.calls += 1
        return result  # type: ignore[no-any-return]

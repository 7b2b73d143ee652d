"""The harmonic transform spread over ranks."""

import ctypes
import math
from typing import Any

import torch
from torch import Tensor

from geodet._context import context_for
from geodet._errors import ArgumentError
from geodet._library import check, declare, whole_number
from geodet._tensors import DTYPES, TORCH, expect_tensor_beside, in_memory
from geodet.ranks._communicators import Communicator, Group, communicator_for, resolve
from geodet.sphere import Grid, Healpix, _transform
from geodet.sphere._grids import as_grid, c_grid
from geodet.sphere._modes import Modes, coefficient_index
from geodet.sphere._settings import Layout, Transform, Weights, complete
from geodet.sphere._transform import Plan, Recipe

_describe_share = declare("geodet_sht_share_describe", "ppiip")


class _Share(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            "size",
            "north_first",
            "north_pixels",
            "south_first",
            "south_pixels",
            "first_order",
            "order_step",
            "orders",
            "coefficients",
        )
    )


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, source: Tensor, mask: Tensor | None, it: Transform, owner: "SpreadTransform"
    ) -> Tensor:
        ctx.call = it, owner
        ctx.save_for_backward(mask)
        ctx.save_for_forward(mask)
        result = owner._run(source, mask, it)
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
    """`geodet.sphere`'s transforms, on maps shared out by ring and coefficients by order.

    The methods are collective, take and give this rank's share, and are differentiable; so the
    backward pass is collective too. It holds no tensors, and needs no group until it is used.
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
        self._plans: dict[tuple[object, ...], tuple[Plan, _Share]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_plans": {}}

    def _whole(self) -> Transform:
        return complete((2, *self.grid.shape), "analysis", self.grid.key, *self._options)

    def _share(self, rank: int | None) -> _Share:
        group = resolve(self.group)
        rank = group.rank() if rank is None else whole_number("rank", rank)
        share = _Share(ctypes.sizeof(_Share))
        with c_grid(self.grid.key) as grid:
            options = ctypes.byref(_transform.c_options(self._whole(), "float64"))
            check(
                _describe_share(
                    grid, options, min(rank, 2**31 - 1), group.size(), ctypes.byref(share)
                )
            )
        return share

    def pixels(self, rank: int | None = None) -> Tensor:
        """This rank's pixels, or another's. On HEALPix, `maps[..., pixels]` is its share."""
        it = self._share(rank)
        north = torch.arange(it.north_first, it.north_first + it.north_pixels)
        return torch.cat([north, torch.arange(it.south_first, it.south_first + it.south_pixels)])

    def rings(self, rank: int | None = None) -> Tensor:
        """On a latitude-longitude grid, `maps[..., rings, :]` is its share."""
        if isinstance(self.grid, Healpix):
            raise ArgumentError(f"the grid is {self.grid}, whose maps have no axis of rings")
        longitudes = self.grid.shape[1]
        return self.pixels(rank)[::longitudes] // longitudes

    def coefficients(self, rank: int | None = None) -> Tensor:
        """Likewise along the last axis of whole coefficients. For dense ones, these are m."""
        it, whole = self._share(rank), self._whole()
        orders = range(it.first_order, whole.mmax + 1, it.order_step)
        if whole.layout == "dense":
            return torch.tensor(orders)
        starts = ((m, coefficient_index(m, m, whole.lmax)) for m in orders)
        return torch.cat([torch.arange(start, start + whole.lmax + 1 - m) for m, start in starts])

    def synthesis(self, coefficients: Tensor) -> Tensor:
        return self._differentiable("synthesis", coefficients, None, 0)

    def adjoint(self, maps: Tensor) -> Tensor:
        return self._differentiable("adjoint", maps, None, 0)

    def analysis(
        self, maps: Tensor, *, iterations: int | None = None, mask: Tensor | None = None
    ) -> Tensor:
        return self._differentiable("analysis", maps, mask, iterations)

    def _differentiable(
        self, operation: str, source: Tensor, mask: Tensor | None, iterations: int | None
    ) -> Tensor:
        on = communicator_for(self.group, source)
        with on.calling(f"SpreadTransform.{operation}"):
            with on.sharing_errors():
                it = self._whole()._replace(operation=operation)
                if iterations is not None:
                    it = it._replace(iterations=whole_number("iterations", iterations))
                if not isinstance(source, Tensor) or not (source.is_cpu or source.is_cuda):
                    raise ArgumentError(
                        f"got a {type(source).__name__}, expected a CPU or CUDA tensor"
                    )
                if mask is not None:
                    expect_tensor_beside("mask", mask, source)
                source = source.to(DTYPES[it.dtypes(TORCH.dtype(source))[0]])
            result: Tensor = _Linear.apply(source, mask, it, self)
        return result

    def _plan(self, on: Communicator, it: Transform, source: Tensor) -> tuple[Plan, _Share]:
        precision = TORCH.dtype(source.real)
        device = TORCH.device(source)
        with on.sharing_errors():
            key = on, context_for(it.backend), precision, device
        if key not in self._plans:
            plan = Plan(key[1], it, precision, device, TORCH.stream(device), on.handle)
            self._plans = {old: kept for old, kept in self._plans.items() if old[0] is on}
            self._plans[key] = plan, self._share(None)
        return self._plans[key]

    def _run(self, source: Tensor, mask: Tensor | None, it: Transform) -> Tensor:
        on = communicator_for(self.group, source)
        source = source.resolve_conj().resolve_neg()
        plan, share = self._plan(on, it, source)
        with on.sharing_errors():
            source = in_memory("the input", source)
            mask = None if mask is None else in_memory("mask", mask)
            modes = (
                Modes(it.lmax, share.orders - 1, "dense").shape
                if it.layout == "dense"
                else (share.coefficients,)
            )
            pixels = share.north_pixels + share.south_pixels
            row = self.grid.shape[1:]
            maps = (pixels // math.prod(row), *row)
            recipe = Recipe(
                it, source.shape, TORCH.dtype(source), TORCH.device(source), (maps, modes)
            )
            call = _transform.prepare(
                TORCH, it, recipe, plan, source, mask, TORCH.stream(recipe.device)
            )
        on.keep_if_captured()
        result: Tensor = call()
        on.calls += 1
        return result

"""The transforms as PyTorch operators, and the ways into all of the sphere's from Dynamo."""

from typing import Any

import torch
from torch import Tensor

from geodet._tensors import DTYPES, TORCH, expect_tensor_beside
from geodet.sphere import _least_squares, _transform
from geodet.sphere._dispatch import FUNCTIONS
from geodet.sphere._grids import as_grid
from geodet.sphere._settings import Transform, remembered
from geodet.torch import _sphere_pixel_ops, _sphere_set_ops  # noqa: F401
from geodet.torch._operators import batch_first, expand_mapped
from geodet.torch._sphere_rules import SphereRules

_ARGUMENTS = (
    "Tensor source, Tensor? mask, str operation, bool gradient, str grid, int spin, int lmax, "
    "int mmax, str layout, bool condon_shortley, str weights, int iterations, float tolerance, "
    "str? backend, str short_rings='fold'"
)


class _Transform(SphereRules):
    """A transform is linear: its derivative is itself, and its gradient's gradient too."""

    schema = f"sphere_transform({_ARGUMENTS}) -> Tensor"
    tensors = 2
    settings: Any = Transform

    def fake(self, *arguments: Any) -> Any:
        source, _, it = arguments
        source_item, result_item = it.item_shapes()
        shape = (*source.shape[: -len(source_item)], *result_item)
        return TORCH.empty(shape, it.dtypes(TORCH.dtype(source))[1], source)

    def transposed(self, it: Any) -> Any:
        return it._replace(gradient=not it.gradient)

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        source, mask, it = arguments
        source = batch_first(source, in_dims[0], info.batch_size)
        if mask is not None and (in_dims[1] is not None or mask.ndim > len(as_grid(it.grid).shape)):
            items = it.item_shapes()
            maps = (*source.shape[: -len(items[0])], *items[it.gives_maps])
            mask = expand_mapped(mask, in_dims[1], maps)
        return self.apply(source, mask, it), 0


class _LeastSquares(_Transform):
    """The exact solution is linear in the map too."""

    schema = f"sphere_least_squares({_ARGUMENTS}) -> (Tensor, Tensor, Tensor)"
    waits = True

    def fake(self, *arguments: Any) -> Any:
        source, _, it = arguments
        batch = source.shape[: -len(it.item_shapes()[0])]
        reports = (TORCH.empty(batch, dtype, source) for dtype in ("float64", "int64"))
        return super().fake(*arguments), *reports

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        super().setup_context(ctx, inputs, output)
        ctx.mark_non_differentiable(*output[1:])

    def again(self, ctx: Any, source: Any, it: Any) -> Any:
        return super().again(ctx, source, it)[0]

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        return super().jvp(ctx, *tangents), None, None

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        return super().vmap(info, in_dims, *arguments)[0], (0, 0, 0)


_apply_transform = _Transform(_transform.run).apply
_LeastSquares(_least_squares.run)

# Narrower types are widened outside the operator, so that autograd narrows their gradients again.
_WIDE = (torch.float32, torch.complex64, torch.float64, torch.complex128)


# Dynamo cannot trace a Function with a jvp. It puts these in the graph whole, and the next stage
# of the compiler traces through them to the operators.
@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def transform(source: Tensor, mask: Tensor | None, *options: Any) -> Any:
    if mask is not None:
        expect_tensor_beside("mask", mask, source)
    it = remembered(source.shape, *options)
    if source.dtype not in _WIDE:
        source = source.to(DTYPES[it.dtypes(TORCH.dtype(source))[0]])
    return _apply_transform(source, mask, it)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def call(function: str, /, *arguments: Any, **keywords: Any) -> Any:
    return FUNCTIONS[function](*arguments, **keywords)

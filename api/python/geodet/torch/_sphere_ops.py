"""The sphere's PyTorch operators."""

import functools
from typing import Any, NamedTuple

import torch
from torch import Tensor

from geodet._arrays import working_dtype
from geodet._tensors import DTYPES, TORCH, expect_tensor_beside
from geodet.sphere import _spectrum, _transform
from geodet.sphere._modes import Modes, modes_of
from geodet.sphere._transform import REAL, Transform
from geodet.torch._operators import batch_first, register


class _TransformRules:
    """A transform is linear: its derivative is itself, and its gradient's gradient too."""

    schema = (
        "sphere_transform(Tensor source, Tensor? mask, str operation, bool gradient, int nside, "
        "int lmax, int mmax, str layout, bool condon_shortley, str weights, int iterations, "
        "str? backend) -> Tensor"
    )

    tensors = 2
    settings: Any = Transform

    def kernel(self, *arguments: Any) -> Any:
        source, mask, it = arguments
        return _transform.run(TORCH, it, source, mask)

    def fake(self, *arguments: Any) -> Any:
        source, _, it = arguments
        source_item, result_item = it.item_shapes()
        shape = (*source.shape[: -len(source_item)], *result_item)
        return TORCH.empty(shape, it.dtypes(TORCH.dtype(source))[1], source)

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.settings = inputs[2]
        if inputs[1] is not None:
            ctx.save_for_backward(inputs[1])
            ctx.save_for_forward(inputs[1])

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        transposed = ctx.settings._replace(gradient=not ctx.settings.gradient)
        return _apply_transform(gradients[0], self._mask(ctx), transposed), None

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        return _apply_transform(tangents[0], self._mask(ctx), ctx.settings)

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        source, mask, it = arguments
        source = batch_first(source, in_dims[0], info.batch_size)
        if mask is not None and (in_dims[1] is not None or mask.ndim > 1):
            batch = source.shape[: -len(it.item_shapes()[0])]
            mask = batch_first(mask, in_dims[1], info.batch_size)
            if mask.ndim == 2:
                mask = mask.reshape(-1, *(1 for _ in batch[1:]), mask.shape[-1]).expand(*batch, -1)
        return _apply_transform(source, mask, it), 0

    @staticmethod
    def _mask(ctx: Any) -> Tensor | None:
        saved = ctx.saved_tensors
        return saved[0] if saved else None


def _spectrum_gradient(gradient: Tensor, other: Tensor, modes: Modes) -> Tensor:
    """With respect to one set of coefficients, given the other."""
    device = gradient.device
    other = other.resolve_conj()
    if modes.layout == "dense":
        degree = torch.arange(modes.lmax + 1, device=device)[:, None]
        order = torch.arange(modes.mmax + 1, device=device)
    else:
        order, degree = torch.triu_indices(modes.mmax + 1, modes.lmax + 1, device=device)
    factor = gradient[..., degree] / (2 * degree + 1)
    # Selected before the product, since what is never read may be NaN.
    real = torch.where(order <= degree, other.real, 0) * torch.where(order > 0, 2, 1)
    imaginary = torch.where((order <= degree) & (order > 0), other.imag, 0) * 2
    return torch.complex(factor * real, factor * imaginary)


class _SpectrumSettings(NamedTuple):
    lmax: int
    mmax: int
    layout: str
    backend: str | None


class _SpectrumRules:
    schema = (
        "sphere_spectrum(Tensor a, Tensor b, int lmax, int mmax, str layout, str? backend) "
        "-> Tensor"
    )

    tensors = 2
    settings: Any = _SpectrumSettings

    def kernel(self, *arguments: Any) -> Any:
        a, b, it = arguments
        return _spectrum.run(TORCH, Modes._make(it[:3]), a, b, it.backend)

    def fake(self, *arguments: Any) -> Any:
        a, modes = arguments[0], Modes._make(arguments[2][:3])
        dtype = REAL[working_dtype("a", TORCH.dtype(a), "complex")]
        return TORCH.empty((*a.shape[: -len(modes.shape)], modes.lmax + 1), dtype, a)

    def setup_context(self, ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        ctx.settings = inputs[2]
        ctx.save_for_backward(*inputs[:2])
        ctx.save_for_forward(*inputs[:2])

    def backward(self, ctx: Any, *gradients: Any) -> tuple[Any, ...]:
        modes = Modes._make(ctx.settings[:3])
        results = (
            _spectrum_gradient(gradients[0], other, modes) if needed else None
            for other, needed in zip(
                reversed(ctx.saved_tensors), ctx.needs_input_grad, strict=False
            )
        )
        return tuple(results)

    def jvp(self, ctx: Any, *tangents: Any) -> Any:
        a, b = ctx.saved_tensors
        return _apply_spectrum(tangents[0], b, ctx.settings) + _apply_spectrum(
            a, tangents[1], ctx.settings
        )

    def vmap(self, info: Any, in_dims: tuple[int | None, ...], *arguments: Any) -> Any:
        a, b = (batch_first(arguments[i], in_dims[i], info.batch_size) for i in (0, 1))
        return _apply_spectrum(a, b, arguments[2]), 0


_apply_transform = register(_TransformRules())
_apply_spectrum = register(_SpectrumRules())
_remembered_transform = functools.lru_cache(256, typed=True)(_transform.complete)


# Narrower types are widened outside the operators, so that autograd narrows their gradients again.
_WIDE = (torch.float32, torch.complex64, torch.float64, torch.complex128)


def _widened(tensor: Tensor, name: str) -> Tensor:
    return tensor.to(DTYPES[working_dtype(name, TORCH.dtype(tensor), "complex")])


# Dynamo cannot trace a Function with a jvp. It puts these in the graph whole, and the next stage
# of the compiler traces through them to the operators.
@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def transform(source: Tensor, mask: Tensor | None, operation: str, *options: Any) -> Any:
    if mask is not None:
        expect_tensor_beside("mask", mask, source)
    try:
        it = _remembered_transform(source.shape, operation, *options)
    except TypeError:  # a symbolic shape has no hash
        it = _transform.complete(source.shape, operation, *options)
    if source.dtype not in _WIDE:
        source = source.to(DTYPES[it.dtypes(TORCH.dtype(source))[0]])
    return _apply_transform(source, mask, it)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def spectrum(
    a: Tensor, b: Tensor, lmax: int | None, mmax: int | None, layout: str, backend: str | None
) -> Any:
    expect_tensor_beside("b", b, a)
    modes = modes_of(a.shape, lmax, mmax, layout)
    return _apply_spectrum(_widened(a, "a"), _widened(b, "b"), _SpectrumSettings(*modes, backend))

"""Derivatives of every order and mode, against finite differences."""

import functools

import pytest
import torch
from torch.autograd import gradcheck, gradgradcheck

from geodet import sphere
from geodet.compat import cuhpx

# opcheck itself reads .grad of tensors that are not leaves.
pytestmark = pytest.mark.filterwarnings("ignore:The .grad attribute of a Tensor")


def masked_analysis(maps):
    keep = torch.arange(maps.shape[-1], device=maps.device) % 3 > 0
    return sphere.analysis(maps, lmax=4, mask=keep, iterations=2, weights="ring")


MAPS, SETS, DENSE = (
    (torch.float64, (2, 48)),
    (torch.complex128, (2, 15)),
    (torch.complex128, (5, 3)),
)
CASES = {
    "synthesis": (SETS, functools.partial(sphere.synthesis, grid=2)),
    "synthesis-folded": (SETS, functools.partial(sphere.synthesis, grid=1)),
    "synthesis-m0": (SETS, functools.partial(sphere.synthesis, grid=2, mmax=0)),
    "synthesis-dense": (DENSE, functools.partial(sphere.synthesis, grid=2, layout="dense")),
    "adjoint": (MAPS, functools.partial(sphere.adjoint, lmax=4)),
    "analysis-0": (MAPS, functools.partial(sphere.analysis, lmax=4, iterations=0)),
    "analysis-3": (MAPS, functools.partial(sphere.analysis, lmax=5, layout="dense")),
    "analysis-m0-0": (MAPS, functools.partial(sphere.analysis, mmax=0, iterations=0)),
    "analysis-m0-3": (MAPS, functools.partial(sphere.analysis, mmax=0)),
    "analysis-masked": (MAPS, masked_analysis),
    "power": (SETS, sphere.spectrum),
    "cross": (DENSE, lambda a: sphere.spectrum(a, a.flip(0) * 1j, layout="dense")),
    "cuhpx-sht": (MAPS, cuhpx.SHTCUDA(2, 4, 5)),
    "cuhpx-isht": (DENSE, cuhpx.iSHT(2, 5, 3, norm="schmidt")),
}


@pytest.fixture(params=CASES)
def case(request, device):
    (dtype, shape), function = CASES[request.param]
    return function, torch.randn(shape, dtype=dtype, device=device, requires_grad=True)


def test_first_order(case):
    assert gradcheck(
        *case, check_forward_ad=True, check_batched_forward_grad=True, atol=1e-7, rtol=1e-6
    )


def test_second_order(case):
    assert gradgradcheck(*case, check_fwd_over_rev=True, fast_mode=True)


def test_torch_func_agrees_with_autograd(case):
    function, x = case

    def loss(parts):
        given = torch.view_as_complex(parts) if x.is_complex() else parts
        result = function(given)
        return (torch.view_as_real(result) if result.is_complex() else result).sin().sum()

    parts = (torch.view_as_real(x) if x.is_complex() else x).detach()
    torch.testing.assert_close(
        torch.func.grad(loss)(parts), torch.autograd.functional.jacobian(loss, parts)
    )
    torch.testing.assert_close(
        torch.func.hessian(loss)(parts), torch.autograd.functional.hessian(loss, parts)
    )


def test_vmap_equals_a_loop(case):
    function, x = case
    stacked = torch.stack([x, 2 * x.flip(-1), x + 1], dim=1)
    expected = torch.stack([function(item) for item in stacked.unbind(1)])
    torch.testing.assert_close(torch.vmap(function, in_dims=1)(stacked), expected)


@pytest.mark.parametrize("in_dims", [(0, 0), (None, 0), (0, None)])
@pytest.mark.parametrize("mask_shape", [(48,), (2, 48)])
def test_vmap_over_masks(device, in_dims, mask_shape):
    maps = torch.randn(3, 2, 48, dtype=torch.float64, device=device)
    masks = torch.rand(3, *mask_shape, device=device) > 0.3

    def gradient(x, mask):
        return torch.func.grad(lambda x: sphere.spectrum(sphere.analysis(x, mask=mask)).sum())(x)

    given = [x[0] if dim is None else x for x, dim in zip((maps, masks), in_dims, strict=True)]
    looped = [
        gradient(*(x if dim is None else x[i] for x, dim in zip(given, in_dims, strict=True)))
        for i in range(3)
    ]
    torch.testing.assert_close(torch.vmap(gradient, in_dims)(*given), torch.stack(looped))


def test_nan_where_nothing_is_read_stays_out_of_gradients(device):
    keep = torch.arange(48, device=device) < 30
    maps = torch.randn(48, device=device).where(keep, torch.nan).requires_grad_()
    sphere.spectrum(sphere.analysis(maps, mask=keep)).sum().backward()
    assert maps.grad[keep].abs().min() > 0
    assert not maps.grad[~keep].any()

    lower = torch.ones(4, 4, dtype=torch.bool, device=device).tril()
    dense = torch.randn(4, 4, dtype=torch.complex64, device=device).where(lower, torch.nan)
    dense.requires_grad_()
    (
        sphere.spectrum(dense, layout="dense").sum()
        + sphere.synthesis(dense, 2, layout="dense").sum()
    ).backward()
    assert dense.grad.isfinite().all()
    assert not dense.grad[~lower].any()


@pytest.mark.parametrize("operation", ["synthesis", "adjoint", "analysis"])
@pytest.mark.parametrize("gradient", [False, True])
def test_opcheck_of_the_transform(device, operation, gradient):
    dtype, shape = SETS if (operation == "synthesis") != gradient else MAPS
    x = torch.randn(shape, dtype=dtype, device=device, requires_grad=True)
    analysis = operation == "analysis"
    mask = torch.rand(48, device=device) > 0.3 if analysis else None
    sizes = ("n2/ring", 2 * gradient, 4, 4)
    options = (operation, gradient, *sizes, "packed", True, "default", 2 * analysis, -1.0, None)
    torch.library.opcheck(torch.ops.geodet.sphere_transform, (x, mask, *options))


def test_opcheck_of_the_spectrum(device):
    a, b = (
        torch.randn(2, 15, dtype=torch.complex128, device=device, requires_grad=True)
        for _ in range(2)
    )
    torch.library.opcheck(torch.ops.geodet.sphere_spectrum, (a, b, 4, 4, "packed", False, None))

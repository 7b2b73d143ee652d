"""Every nonlinear function keeps its derivatives under nested transforms, and when exported."""

import pytest
import torch
from torch.autograd import forward_ad
from torch.func import grad, jvp
from torch.testing import assert_close

from geodet import points, polygons, segments, sphere


def rows(x, *numbers):
    return torch.tensor(numbers, device=x.device)


def draw(x):
    return torch.view_as_real(sphere.random_coefficients(x[:, 0] + 1, seed=1))


FUNCTIONS = {
    "sum": lambda x: segments.sum(x * x, rows(x, 0, 1, 0, 0, 1, 0), 2),
    "product": lambda x: segments.product(x, rows(x, 0, 1, 0, 0, 1, 0), 2),
    "softmax": lambda x: segments.softmax(x, rows(x, 0, 1, 0, 0, 1, 0), 2),
    "knn": lambda x: points.knn(x, 2, include_self=False)[1],
    "index": lambda x: points.Index(x[:4]).knn(2, queries=x[4:])[1],
    "interpolate": lambda x: points.interpolate(x[:4], x[:4], x[4:]),
    "aggregate": lambda x: points.aggregate(x, x[:2], rows(x, [0, 5], [2, 3])),
    "spectrum": lambda x: sphere.spectrum(torch.complex(x[:, 0], x[:, 1])),
    "smooth": lambda x: sphere.smooth(x.reshape(12), fwhm=x[0, 0]),
    "draw": draw,
    "measure": lambda x: torch.cat([size.flatten() for size in polygons.measure(x, [0, 3, 6])]),
}
each_function = pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)


def inputs(device):
    random = torch.Generator().manual_seed(1)
    return torch.rand(3, 6, 2, dtype=torch.float64, generator=random).to(device)


def differenced(function, x, direction):
    return (function(x + 1e-6 * direction) - function(x - 1e-6 * direction)) / 2e-6


@each_function
def test_forward_mode_twice(device, function):
    x, u, v = inputs(device)

    def slope(x):
        return jvp(function, (x,), (u,))[1]

    assert_close(slope(x), differenced(function, x, u), rtol=1e-6, atol=1e-7)
    assert_close(jvp(slope, (x,), (v,))[1], differenced(slope, x, v), rtol=1e-6, atol=1e-7)


@each_function
@pytest.mark.filterwarnings("ignore::UserWarning:torch.fx", "ignore:.*get_attr")  # of 2.5
def test_a_program_exported_without_gradients_has_both_modes(function):
    if function is FUNCTIONS["measure"] and torch.__version__ < "2.6":
        pytest.skip("PyTorch 2.5 exports a NumPy constant as a fake tensor")
    x, u, _ = inputs("cpu")
    module = type("Module", (torch.nn.Module,), {"forward": lambda _, x: function(x)})()
    exported = torch.export.export(module, (x,), strict=False).module()
    tangent = jvp(function, (x,), (u,))[1]
    assert_close(jvp(exported, (x,), (u,))[1], tangent)
    with forward_ad.dual_level():
        assert_close(forward_ad.unpack_dual(exported(forward_ad.make_dual(x, u))).tangent, tangent)
    gradient = grad(lambda x: function(x).square().sum())(x)
    assert_close(grad(lambda x: exported(x).square().sum())(x), gradient)
    assert_close(torch.autograd.grad(exported(x.requires_grad_()).square().sum(), x)[0], gradient)


@each_function
def test_vmap(device, function):
    batch = inputs(device)
    assert_close(torch.vmap(function)(batch), torch.stack([*map(function, batch)]))


def test_an_index_under_an_empty_vmap(device):
    assert torch.vmap(FUNCTIONS["index"])(inputs(device)[:0]).shape == (0, 2, 2)


def test_a_product_compiles_once_for_all_sizes():
    product = torch.compile(segments.product, backend="aot_eager", fullgraph=True, dynamic=True)
    with torch._dynamo.config.patch(cache_size_limit=1):
        for count in (5, 6, 40):
            x = torch.rand(count, dtype=torch.float64, requires_grad=True)
            result = product(x, torch.zeros(count, dtype=torch.int64), 1)
            assert_close(torch.autograd.grad(result, x), torch.autograd.grad(x.prod(), x))

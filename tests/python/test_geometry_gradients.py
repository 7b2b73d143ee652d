"""Derivatives by coordinates, and those of products."""

import numpy as np
import pytest
import torch
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

from geodet import points, polygons, segments
from geodet.compat import pointops


def assert_true_derivatives(function, *inputs):
    assert gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)
    assert gradgradcheck(function, inputs, fast_mode=True)


def clouds(device, *sizes):
    return [
        torch.rand(rows, 3, dtype=torch.float64, device=device).requires_grad_() for rows in sizes
    ]


def chamfer(a, b):
    return points.knn(a, 1, queries=b)[1].mean() + points.Index(b).knn(1, queries=a)[1].mean()


@pytest.mark.parametrize("compiled", [False, True])
def test_a_chamfer_loss_has_its_gradient(device, compiled):
    a, b = clouds(device, 20, 30)
    loss = torch.compile(chamfer, fullgraph=True, backend="aot_eager") if compiled else chamfer
    distances = (a[:, None] - b).norm(dim=-1)
    expected = torch.autograd.grad(distances.amin(0).mean() + distances.amin(1).mean(), (a, b))
    assert_close(torch.autograd.grad(loss(a, b), (a, b)), expected)
    assert_close(torch.func.grad(chamfer, (0, 1))(a, b), expected)


def test_distances_and_interpolation_in_both_modes_and_twice(device):
    cloud, queries, features = clouds(device, 9, 5, 9)
    assert_true_derivatives(lambda a: points.knn(a, 3, offsets=[0, 4, 9])[1], cloud)
    assert_true_derivatives(lambda a, b: points.Index(a).knn(2, queries=b)[1], cloud, queries)
    assert_true_derivatives(points.interpolate, features, cloud, queries)


def test_a_neighbour_at_distance_zero_or_a_missing_one_pulls_on_nothing(device):
    cloud = torch.tensor([[0.0, 0], [0, 0], [3, 4], [torch.nan, 0], [50, 0]], device=device)
    distance = points.knn(cloud.requires_grad_(), 4, max_distance=10)[1]
    (gradient,) = torch.autograd.grad(distance.square().sum(), cloud)
    assert_close(gradient, cloud.new_tensor([[-12, -16], [-12, -16], [24, 32], [0, 0], [0, 0]]))


def test_interpolation_beside_a_point_keeps_its_digits(device):
    cloud = torch.tensor([[0.0, 0], [1, 0], [0, 2]], device=device)

    def slope(dtype):
        query = torch.tensor([[1e-6, 0]], dtype=dtype, device=device, requires_grad=True)
        result = points.interpolate(cloud[:, :1].to(dtype) + 5, cloud.to(dtype), query)
        return torch.autograd.grad(result, query)[0].float()

    assert_close(slope(torch.float32), slope(torch.float64))


def test_the_pointops_stand_in_has_none_as_its_peer():
    cloud, ends = clouds("cpu", 6)[0], torch.tensor([6])
    assert not pointops.ball_query(2, 1.0, 0.1, cloud, ends)[1].requires_grad
    assert not pointops.interpolation(cloud, cloud, torch.ones(6, 1), ends, ends).requires_grad


def test_whole_coordinates_are_searched_in_float64(convert):
    index, distance = points.knn(convert(np.int32([[0, 0], [2**24 + 1, 0]])), 2)
    assert index[0].tolist() == [0, 1] and distance[0].tolist() == [0, 2**24 + 1]


def test_the_sizes_of_polygons(device):
    shell, hole = [[0, 0], [9, 1], [8, 7], [-1, 6]], [[2, 2], [4, 2.5], [3, 4]]
    vertices = torch.tensor(hole + shell + shell[::-1], dtype=torch.float64, device=device)
    layout = [0, 3, 3, 7, 11], [0, 3, 4]
    plain = polygons.measure(vertices, *layout)
    assert_close(
        polygons.Index(vertices.requires_grad_(), *layout).measure(), plain, rtol=0, atol=0
    )
    assert_true_derivatives(lambda v: tuple(polygons.measure(v, *layout)), vertices)


def test_products_with_zeros(device):
    groups = torch.tensor([3, 0, 1, 2, 0, 1, 2, 3, -1, 0, 1, 2, 3, 3, 5], device=device)
    values = torch.rand(15, 2, dtype=torch.float64, device=device) + 0.5
    values[[2, 3, 6, 0, 7, 12, 14]] = 0

    def product(values):
        return segments.product(values, groups, 6, allow_missing=True)

    assert_true_derivatives(product, values.requires_grad_())
    compiled = torch.compile(product, fullgraph=True, backend="aot_eager")
    assert_close(*(torch.autograd.grad(run(values).sum(), values) for run in (product, compiled)))


def test_a_product_that_underflows_or_is_infinite_has_its_gradient(device):
    values = torch.tensor([2.0**-100, 2.0**-90, torch.inf, 2], device=device, requires_grad=True)
    segments.product(values, torch.tensor([0, 0, 1, 1], device=device)).sum().backward()
    assert values.grad.tolist() == [2.0**-90, 2.0**-100, 2, torch.inf]


@pytest.mark.parametrize("name", ["mean", "product", "max", "softmax"])
def test_segments_between_offsets(device, name):
    def function(values, offsets=(1, 3, 3, 7)):
        found = getattr(segments, name)(values, offsets=offsets, allow_missing=True)
        return found[0] if name == "max" else found

    (values,) = clouds(device, 8)
    assert_true_derivatives(function, values)
    batch = torch.rand(2, 8, 3, device=device)
    assert_close(torch.vmap(function)(batch), torch.stack([function(item) for item in batch]))
    torch.compiler.reset()
    compiled = torch.compile(function, fullgraph=True, backend="aot_eager", dynamic=name == "mean")
    offsets = torch.tensor([1, 3, 3, 7]) if name == "mean" else [1, 3, 3, 7]
    results = compiled(values, offsets), function(values)
    assert_close(*(torch.autograd.grad(result.square().sum(), values) for result in results))

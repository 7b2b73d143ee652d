"""Search structures survive pickling, and what 1.0.0 saved still loads."""

import copy
import multiprocessing
import pickle

import numpy as np
import pytest
import torch

from geodet import points, polygons
from geodet.compat import cuhpx, torch_harmonics
from plane_cases import stars
from sphere_cases import to_numpy

COPIES = [lambda value: pickle.loads(pickle.dumps(value)), copy.deepcopy]


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert type(ours) is type(theirs)
        np.testing.assert_array_equal(to_numpy(ours), to_numpy(theirs))


@pytest.mark.parametrize("again", COPIES)
def test_a_point_index(convert, again):
    cloud = convert(np.random.default_rng(0).random((50, 3)))
    index, expected = (
        points.Index(cloud, offsets=[0, 20, 50]),
        points.knn(cloud, 4, offsets=[0, 20, 50]),
    )
    cloud[:] = 0
    assert_same(again(index).knn(4), expected)


@pytest.mark.parametrize("again", COPIES)
def test_a_polygon_index_and_a_quadtree(convert, again):
    random = np.random.default_rng(0)
    vertices, spots = (
        convert(stars(random, 9, 7, 30).reshape(-1, 2)),
        convert(random.uniform(0, 30, (900, 2))),
    )
    index = polygons.Index(vertices, np.arange(10) * 7, grow=random.random(9))
    assert index.count(spots) > 100
    assert_same(again(index).join(spots), index.join(spots))
    assert_same(again(index).measure(), index.measure())
    tree = polygons.Quadtree(spots[:300], 5)
    leaves = to_numpy(tree.leaves).copy()
    tree.leaves[:] = 0
    assert_same(again(tree).label(spots, margin=0.1), tree.label(spots, margin=0.1))
    np.testing.assert_array_equal(to_numpy(again(tree).leaves), leaves)


@pytest.mark.parametrize("again", COPIES)
def test_copied_indexes_pass_gradients_to_the_copied_coordinates(device, again):
    corners = torch.tensor([[0.0, 0], [3, 0], [0, 4]], device=device, requires_grad=True)
    original = corners, points.Index(corners), polygons.Index(corners, [0, 3])
    corners.data += 7
    corners, cloud, triangle = again(original)
    distance = cloud.knn(1, queries=corners.new_tensor([[3, 1]]))[1]
    (distance.sum() + triangle.measure().areas.sum()).backward()
    assert distance.item() == 1
    assert corners.grad.tolist() == [[-2, -1.5], [2, -1], [0, 1.5]]


def test_a_spawned_process_takes_structures_of_tensors():
    spots = torch.rand(50, 2)
    structures = polygons.Quadtree(spots, 5), polygons.Index(spots, [0, 50]), points.Index(spots)
    child = multiprocessing.get_context("spawn").Process(target=len, args=(structures,))
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("module", "state"),
    [
        (cuhpx.iSHT(2), {"_orders": 5, "_nyquist": False, "_phase": False}),
        (
            torch_harmonics.InverseRealSHT(8, 8, 6, 6),
            {"_orders": 5, "_nyquist": True, "_phase": True},
        ),
    ],
)
def test_a_module_with_the_attributes_of_1_0_0(module, state):
    loaded = copy.deepcopy(module)
    vars(loaded).update(state)
    sets = torch.randn(module.lmax, module.mmax, dtype=torch.complex128)
    torch.testing.assert_close(loaded(sets), module(sets))

"""points.Index as PyTorch operators, and how long its structure lives."""

import gc
import itertools
import weakref

import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch._subclasses import FakeTensorMode

import geodet
from geodet import points
from geodet._ops.points import Structure


@pytest.fixture
def alive(monkeypatch):
    """Counts the structures that have been made, and those that still exist."""
    made, build = [], Structure.__init__

    def record(self, *arguments):
        build(self, *arguments)
        made.append(weakref.ref(self))

    def count():
        gc.collect()
        return len(made), sum(it() is not None for it in made)

    torch.compiler.reset()
    monkeypatch.setattr(Structure, "__init__", record)
    return count


def assert_equal(found, expected):
    torch.testing.assert_close(found, expected, rtol=0, atol=0)


@pytest.mark.parametrize("compiler", ["aot_eager", "inductor"])
def test_a_graph_builds_once_searches_twice_and_frees(device, compiler, alive):
    def step(cloud, offsets):
        tree = points.Index(cloud, offsets=offsets)
        return tree.knn(3), tree.knn(2, queries=cloud[:4], query_offsets=[0, 1, 4])

    compiled = torch.compile(step, fullgraph=True, dynamic=True, backend=compiler)
    for rows in (40, 50, 60):
        cloud, offsets = torch.rand(rows, 3, device=device), torch.tensor([0, rows // 3, rows])
        own, others = compiled(cloud, offsets)
        assert_equal(own, points.knn(cloud, 3, offsets=offsets))
        separate = {"queries": cloud[:4], "query_offsets": [0, 1, 4]}
        assert_equal(others, points.knn(cloud, 2, offsets=offsets, **separate))
    assert alive() == (3, 0)


def test_one_graph_searches_whichever_index_it_is_given(device, alive):
    counter = CompileCounterWithBackend("aot_eager")
    search = torch.compile(lambda tree: tree.knn(3), fullgraph=True, dynamic=True, backend=counter)
    for rows in (40, 40, 50):
        cloud = torch.rand(rows, 2, device=device).bfloat16()
        assert_equal(search(points.Index(cloud)), points.knn(cloud, 3))
    assert counter.frame_count == 1
    assert alive() == (3, 0)


def test_an_index_outlives_the_graph_that_built_it(device, alive):
    def build(cloud):
        return points.Index(cloud)

    cloud = torch.rand(40, 3, device=device)
    expected = points.knn(cloud, 3)
    tree = torch.compile(build, fullgraph=True, backend="aot_eager")(cloud)
    cloud.zero_()
    assert alive() == (1, 1)
    assert_equal(tree.knn(3), expected)
    del tree
    assert alive() == (1, 0)


def test_a_copied_ticket_is_refused_once_its_index_is_gone():
    cloud = torch.rand(9, 3)
    copy = torch.ops.geodet.points_index(cloud, None, None).clone()
    with pytest.raises(geodet.ArgumentError, match="no longer exists"):
        torch.ops.geodet.points_index_knn(cloud[:, :0], copy, None, None, 2, None, True, "int64")


@pytest.mark.parametrize("compiles", [False, True])
def test_an_index_is_built_and_searched_under_vmap(device, alive, compiles):
    def search(cloud, queries):
        return points.Index(cloud, offsets=[0, 4, 9]).knn(
            2, queries=queries, query_offsets=[0, 1, 5]
        )

    clouds, queries = torch.rand(2, 3, 9, 3, device=device), torch.rand(3, 5, 3, device=device)
    mapped = torch.vmap(torch.vmap(search), (0, None))
    found = (torch.compile(mapped, backend="aot_eager") if compiles else mapped)(clouds, queries)
    assert alive() == (6, 0)
    for outer, inner in itertools.product(range(2), range(3)):
        expected = search(clouds[outer, inner], queries[inner])
        assert_equal(tuple(part[outer, inner] for part in found), expected)


def test_distances_have_gradients_under_vmap(device):
    def spread(cloud):
        return points.Index(cloud).knn(3)[1].sum()

    clouds = torch.rand(2, 9, 3, device=device)
    expected = torch.stack([torch.func.grad(spread)(cloud) for cloud in clouds])
    assert expected.any()
    assert_equal(torch.vmap(torch.func.grad(spread))(clouds), expected)


@pytest.mark.parametrize("search", [lambda x: points.Index(x).knn(2), lambda x: points.knn(x, 2)])
def test_a_compiled_search_names_a_wrong_shape(search):
    with pytest.raises(geodet.ArgumentError, match=r"points has shape \(\)"):
        torch.compile(search, fullgraph=True, backend="aot_eager")(torch.tensor(1.0))


def test_an_index_works_under_grad(device):
    cloud = torch.rand(20, 3, device=device)
    found = torch.func.grad(lambda x: x[points.Index(x).knn(3)[0]].sum())(cloud)
    uses = points.knn(cloud, 3)[0].flatten().bincount()
    assert_equal(found, uses[:, None].expand(20, 3).float())


def test_fake_points_give_fake_results_and_lazy_zeros_are_zeros(alive):
    with FakeTensorMode():
        index, distance = points.Index(torch.empty(8, 2).half()[2:]).knn(2, index_dtype="int32")
    assert (index.shape, index.dtype, distance.dtype) == ((6, 2), torch.int32, torch.float32)
    assert alive() == (0, 0)
    lazy = torch._efficientzerotensor((8, 2))[2:]
    assert_equal(points.Index(lazy).knn(2), points.knn(torch.zeros(6, 2), 2))

"""Tensors whose `data_ptr` leads nowhere, and what the operators tell the compiler."""

import pytest
import torch
import torch.distributed as dist
from torch._subclasses import FakeTensorMode

import geodet.torch
from geodet import polygons, sphere
from geodet.ranks import SpreadTransform, tile_reduce

SQUARE = torch.tensor([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
# None of these is an operator. Each takes a tensor [6, 2].
CALLS = {
    "points": lambda x: polygons.label(x, SQUARE, [0, 4]),
    "vertices": lambda x: polygons.label(SQUARE + 1, x, [0, 6]),
    "quadtree": lambda x: polygons.quadtree(x, 2).labels,
    "tile": lambda x: tile_reduce(x, None, 0),
    "spread": lambda x: SpreadTransform(1).adjoint(x.reshape(12)),
}


@pytest.fixture(scope="module", autouse=True)
def one_rank():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLOO_SOCKET_IFNAME", "lo")
        dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
    yield
    dist.destroy_process_group()


# A view's offset is added to the null pointer, which hides it from the C library.
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_fake_view_is_refused(call):
    with FakeTensorMode(allow_non_fake_inputs=True):
        fake = torch.empty(8, 2)[2:]
    with pytest.raises(geodet.ArgumentError, match="no dense memory"):
        call(fake)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_lazy_zeros_are_zeros(call):
    assert torch.equal(call(torch._efficientzerotensor((8, 2))[2:]), call(torch.zeros(6, 2)))


@pytest.mark.skipif(not hasattr(torch.Tag, "cudagraph_unsafe"), reason="PyTorch lacks the tag")
def test_operators_that_wait_stay_out_of_the_compilers_cuda_graphs():
    def stays_out(name):
        return torch.Tag.cudagraph_unsafe in getattr(torch.ops.geodet, name).default.tags

    assert all(map(stays_out, ["sphere_least_squares", "sphere_random", "points_farthest"]))
    assert all(map(stays_out, ["points_index", "points_index_knn"]))
    assert not any(map(stays_out, ["sphere_transform", "points_knn", "segment_reduce"]))


def test_a_seed_of_64_bits_compiles():
    def draw(seed):
        return sphere.random_coefficients(torch.ones(4), seed=seed)

    compiled = torch.compile(draw, fullgraph=True, backend="aot_eager", dynamic=True)
    for seed in (3, 2**63, 2**64 - 1):
        assert torch.equal(compiled(seed), draw(seed))

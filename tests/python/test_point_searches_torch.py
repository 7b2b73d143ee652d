"""The derivatives of those searches, and how they compile and map."""

import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

import geodet
import geodet.torch
from geodet import points, segments


def leaves(device, *shapes):
    return [torch.randn(x, dtype=torch.float64, device=device).requires_grad_() for x in shapes]


def table_of(cloud, queries, metric):
    if metric == "cosine":
        return 1 - torch.cosine_similarity(queries[..., None, :], cloud[..., None, :, :], -1)
    return (queries[..., None, :] - cloud[..., None, :, :]).norm(dim=-1)


@pytest.mark.parametrize(
    ("metric", "dims", "radius"),
    [("euclidean", 1, 1), ("euclidean", 70, 12), ("cosine", 3, 1), ("cosine", 5, 1)],
)
def test_distances_have_their_derivatives(device, metric, dims, radius):
    def distances(cloud, queries):
        options = {"queries": queries, "metric": metric}
        near = points.Index(cloud).knn(2, **options)[1]
        return torch.cat([near.flatten(), points.within(cloud, radius, **options)[2]])

    inputs = leaves(device, (2, 6, dims), (2, 3, dims))
    table = table_of(*inputs, metric)
    assert 0 < (table < radius).sum() < table.numel()
    expected = torch.cat([table.topk(2, largest=False)[0].flatten(), table[table < radius]])
    seed = torch.randn_like(expected)
    assert_close(*(torch.autograd.grad(x, inputs, seed) for x in (distances(*inputs), expected)))
    assert gradcheck(distances, inputs, check_forward_ad=True, fast_mode=True)
    assert gradgradcheck(distances, inputs, fast_mode=True)


def test_cosines_at_any_scale_and_with_no_direction(device):
    cloud = torch.tensor([[1e30, 0], [0, 0], [0, 1e-30], [torch.nan, 1]], device=device)
    distance = points.ball(cloud.requires_grad_(), 2, 3, metric="cosine")[1]
    (gradient,) = torch.autograd.grad(distance, cloud, torch.ones_like(distance))
    assert_close(
        gradient, cloud.new_tensor([[0, -2e-30], [0, 0], [-2e30, 0], [0, 0]]), atol=0, rtol=1e-6
    )


def test_dense_searches_compile_and_map(device):
    def step(clouds):
        kept = points.farthest(clouds, 3)
        centres = clouds.take_along_dim(kept[..., None], 1)
        index, distance = points.ball(clouds, 1.5, 4, queries=centres, metric="cosine")
        return kept, index, distance, *points.Index(clouds).knn(2)

    torch.compiler.reset()
    compiled = torch.compile(step, fullgraph=True, dynamic=True, backend="aot_eager")
    for shape in ((2, 9, 5), (4, 11, 5)):
        (clouds,) = leaves(device, shape)
        results = compiled(clouds), step(clouds)
        assert_close(*results, rtol=0, atol=0)
        assert_close(*(torch.autograd.grad(x[2].exp().reciprocal().sum(), clouds) for x in results))
    batches = clouds.detach().view(2, 2, 11, 5)
    expected = [torch.stack(parts) for parts in zip(*map(step, batches), strict=True)]
    assert_close(list(torch.vmap(step)(batches)), expected, rtol=0, atol=0)


def test_sizes_that_depend_on_the_data_compile(device):
    def step(cloud):
        row_offsets, index, distance = points.within(cloud, 1.0, offsets=[0, 8, 20])
        labels, counts = points.voxels(cloud, 0.1, origin=[0, 0, 0])
        pooled = segments.mean(cloud, labels, counts.shape[0])
        return index, labels, segments.sum(distance, offsets=row_offsets).sum() + pooled.sum()

    cloud = torch.rand(20, 3, dtype=torch.float64, device=device)
    cloud[:2] = cloud.new_tensor([[0.1], [0.15]])  # float32's 0.1 would part them
    torch.compiler.reset()
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        compiled = torch.compile(step, fullgraph=True, backend="aot_eager")
        results = compiled(cloud.requires_grad_()), step(cloud)
    assert_close(*results, rtol=0, atol=0)
    assert_close(*(torch.autograd.grad(x[2], cloud) for x in results))
    with pytest.raises(geodet.UnsupportedError, match="depends on the data"):
        torch.vmap(lambda x: points.voxels(x, 1))(cloud.view(2, 10, 3))


def test_a_graph_that_ends_at_such_a_size_does_not_enter_the_library(device):
    graphs = []

    def keep(graph, _):
        graphs.append(graph)
        return graph

    def step(cloud):
        return points.voxels(cloud * 2, 0.5)[1] + 1

    cloud = torch.rand(20, 3, device=device)
    torch.compiler.reset()
    assert_close(torch.compile(step, backend=keep)(cloud), step(cloud))
    assert len(graphs) == 2  # the product and the sum


def test_the_operators_pass_opcheck(device):
    cloud, operators = torch.rand(2, 9, 4, device=device).half(), torch.ops.geodet
    reach = 0.7, 3, False, "cosine", "int32", None
    torch.library.opcheck(operators.points_within, (cloud, None, None, None, *reach))
    size = torch.tensor(0.5)
    torch.library.opcheck(operators.points_voxels, (cloud, None, size, None, "int32", None))


@pytest.mark.parametrize(
    "step",
    [
        lambda x, cut: segments.sum(x, offsets=cut),
        lambda x, cut: segments.max(x, offsets=(0, 2, x.shape[0])),
        lambda x, cut: points.farthest(x, x.shape[0] // 4),
        lambda x, cut: points.farthest(x[None], x.shape[0] // 4, start=cut[1]),
        lambda x, cut: points.farthest(x, [cut[1] - 2, 3], offsets=cut, start=[1, cut[1]]),
        lambda x, cut: points.knn(x, 2, offsets=cut, queries=x + 1, query_offsets=cut),
        lambda x, cut: points.Index(x, offsets=cut).ball(0.5, 2),
    ],
)
def test_whole_numbers_change_without_compiling_anew(device, step):
    counter = CompileCounterWithBackend("aot_eager")
    torch.compiler.reset()
    compiled = torch.compile(step, fullgraph=True, dynamic=True, backend=counter)
    for rows in (20, 29, 41):
        arguments = torch.rand(rows, 3, device=device), [0, rows // 3, rows]
        assert_close(compiled(*arguments), step(*arguments), rtol=0, atol=0)
    assert counter.frame_count == 1


def test_listed_queries_compile(device):
    def step(cloud, queries):
        return points.knn(cloud, 2, queries=queries, index_dtype=torch.int32)

    arguments = torch.rand(9, 3, device=device), [[0.1, 0.7, 2]]
    torch.compiler.reset()
    compiled = torch.compile(step, fullgraph=True, dynamic=True, backend="aot_eager")
    assert_close(compiled(*arguments), step(*arguments), rtol=0, atol=0)

"""geodet.compat.torch_cluster, against loops over tables of squared distances."""

import math

import pytest
import torch
from torch._dynamo.testing import CompileCounter

import geodet
from geodet.compat import torch_cluster as tc


@pytest.fixture
def scene(device):
    """A lattice, so that there are ties. Cloud 1 has no points, and cloud 3 has no queries."""
    x, y = torch.randint(5, (60, 3)).float(), torch.randint(5, (12, 3)).float()
    batch_x = torch.tensor([0] * 30 + [2] * 26 + [3] * 4)
    batch_y = torch.tensor([0] * 5 + [1] * 2 + [2] * 5)
    return [part.to(device) for part in (x, y, batch_x, batch_y)]


def candidates(x, y, batch_x, batch_y):
    """For each query, (square, row) of each point in its cloud."""
    terms = (y[:, None] - x).square()
    squares = (terms[..., 0] + terms[..., 1] + terms[..., 2]).tolist()
    together = (batch_y[:, None] == batch_x).tolist()
    return [
        [(row[j], j) for j in range(len(x)) if own[j]]
        for row, own in zip(squares, together, strict=True)
    ]


def edges_of(lists):
    return [[i, j] for i, found in enumerate(lists) for _, j in found]


@pytest.mark.parametrize("dtype", [torch.float16, torch.float64, torch.int32], ids=str)
def test_knn(scene, dtype):
    x, y, batch_x, batch_y = scene
    expected = edges_of(sorted(found)[:6] for found in candidates(*scene))
    assert tc.knn(x.to(dtype), y.to(dtype), 6, batch_x, batch_y).T.tolist() == expected
    nearest = [sorted(found)[:7] for found in candidates(x, x, batch_x, batch_x)]
    graph = tc.knn_graph(x.to(dtype), 6, batch_x, batch_size=9)
    assert graph.T.tolist() == [[j, i] for i, j in edges_of(nearest) if i != j]
    graph = tc.knn_graph(x.to(dtype), 7, batch_x, loop=True, flow="target_to_source")
    assert graph.T.tolist() == edges_of(nearest)


def test_unusual_searches(device):
    x = torch.tensor([[1.0, 0], [9, 1], [0, 1]], device=device, requires_grad=True)
    assert tc.knn(x, x[1:2] / 99, 2**40, cosine=True).tolist() == [[0, 0, 0], [1, 0, 2]]
    assert tc.knn_graph(x[:, 0], 1).tolist() == [[2, 0, 0], [0, 1, 2]]
    assert tc.knn_graph(x * 0, 1).tolist() == [[1, 0, 0, 1], [0, 1, 2, 2]]
    assert tc.knn(x[:0], x, 1).shape == tc.radius(x, x[:0], 1).shape == (2, 0)


@pytest.mark.parametrize("most", [2, 99])
@pytest.mark.parametrize(("step", "r"), [(1, 2), (1, 5**0.5), (0.7, 0.7), (0.1, 0.3), (0.3, 0.9)])
def test_radius_compares_squares(scene, step, r, most):
    x, y, batch_x, batch_y = scene[0] * step, scene[1] * step, *scene[2:]

    def expected(y, batch_y, others):
        bound = torch.tensor(r * r).item()
        return edges_of(
            [(square, j) for square, j in found if square < bound and not (others and i == j)][
                :most
            ]
            for i, found in enumerate(candidates(x, y, batch_x, batch_y))
        )

    assert tc.radius(x, y, r, batch_x, batch_y, most).T.tolist() == expected(y, batch_y, False)
    others = expected(x, batch_x, True)
    assert tc.radius_graph(x, r, batch_x, False, most).flip(0).T.tolist() == others
    found = tc.radius(x, x.clone(), r, batch_x, batch_x, most, ignore_same_index=True)
    assert found.T.tolist() == others


def test_nearest(scene):
    x, _, batch, _ = scene
    centres = x[::4] + 0.25, batch[::4]
    expected = [min(found)[1] for found in candidates(centres[0], x, centres[1], batch)]
    assert tc.nearest(x, centres[0], batch, centres[1]).tolist() == expected


def test_fps(scene):
    x, batch = torch.rand_like(scene[0]), scene[2]

    def sample(first, end, count, start):
        taken = [start]
        while len(taken) < count:
            taken.append(first + torch.cdist(x[first:end], x[taken]).amin(1).argmax().item())
        return taken

    clouds = (0, 30), (30, 56), (56, 60)
    expected = [row for a, b in clouds for row in sample(a, b, math.ceil((b - a) / 4), a)]
    assert tc.fps(x, batch, 0.25, random_start=False).tolist() == expected
    assert tc.fps(x.view(60, 3, 1), None, 0.25, False, ptr=[30, 56, 60]).tolist() == expected[8:]
    assert len(tc.fps(x)) == 30

    ratio = x.new_tensor([0.5, 0.5, 0.125, 1])
    torch.manual_seed(5)
    draws = torch.rand(4, device=x.device)[[0, 2, 3]].tolist()
    expected = [
        row
        for (a, b), count, draw in zip(clouds, (15, 4, 4), draws, strict=True)
        for row in sample(a, b, count, a + int(draw * (b - a)))
    ]
    torch.manual_seed(5)
    assert tc.fps(x, batch, ratio).tolist() == expected


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.int64], ids=str)
def test_grid_cluster(device, dtype):
    pos = torch.tensor([[1, 7], [10, 1], [4, 4], [-6, 1]], dtype=dtype, device=device)
    size, corner = pos.new_tensor([4, 3]), pos.new_tensor([0, 0])
    assert tc.grid_cluster(pos, size).tolist() == [1 + 2 * 5, 4, 2 + 5, 0]
    assert tc.grid_cluster(pos, size, corner, corner + 39).tolist() == [20, 2, 11, -1]
    assert tc.grid_cluster(pos[:, 0], size[:1]).tolist() == [1, 4, 2, 0]
    assert tc.grid_cluster(pos[:0], size).tolist() == []


def every_function(x: torch.Tensor, batch: torch.Tensor) -> list[torch.Tensor]:
    return [
        tc.knn_graph(x, 3, batch),
        tc.radius_graph(x, 1.5, batch),
        tc.fps(x, batch, 0.3, False),
        tc.nearest(x, x + 0.4, batch, batch),
        tc.grid_cluster(x, x.new_ones([3])),
    ]


def test_it_compiles_whole(scene):
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        compiled = torch.compile(every_function, fullgraph=True, backend="aot_eager")
        torch.testing.assert_close(compiled(*scene[::2]), every_function(*scene[::2]))


@pytest.mark.parametrize(
    "call",
    [
        lambda x, batch: tc.knn_graph(x, 3, batch),
        lambda x, batch: tc.radius_graph(x, 1.5, batch),
        lambda x, batch: tc.fps(x, batch, 0.3, False),
    ],
)
def test_a_graph_that_ends_at_a_call_does_not_enter_it(scene, call):
    def step(x, batch):
        return call(x * 2, batch) + 1

    counter = CompileCounter()
    torch.compiler.reset()
    compiled = torch.compile(step, backend=counter)
    torch.testing.assert_close(compiled(*scene[::2]), step(*scene[::2]))
    assert counter.frame_count <= 3  # the product, the sum, and the tensor that holds a ratio


@pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="this PyTorch has no TorchScript")
@pytest.mark.filterwarnings("ignore:.*torch.jit.script.* is deprecated")
def test_it_can_be_scripted(scene):
    scripted = torch.jit.script(every_function)
    torch.testing.assert_close(scripted(*scene[::2]), every_function(*scene[::2]))


X, BATCH = torch.rand(3, 2), torch.tensor([0, 0, 1])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tc.knn_graph(X, 1, BATCH.flip(0)), "batch is not sorted"),
        (lambda: tc.radius_graph(X, 1, BATCH.flip(0)), "batch is not sorted"),
        (lambda: tc.knn(X, X, 1, *[BATCH.flip(0)] * 2), "batch_x is not sorted"),
        (lambda: tc.knn_graph(X[None], 1), r"x has shape \(1, 3, 2\)"),
        (lambda: tc.radius_graph(X[None], 1), r"x has shape \(1, 3, 2\)"),
        (lambda: tc.knn(X, X[:, None], 1), r"y has shape \(3, 1, 2\)"),
        (lambda: tc.radius(X[:, None], X, 1), r"x has shape \(3, 1, 2\)"),
        (lambda: tc.nearest(X[None], X[None]), r"x has shape \(1, 3, 2\)"),
        (lambda: tc.nearest(X, X.int()), "x has dtype torch.float32, but y has torch.int32"),
        (lambda: tc.knn_graph(X, -1), "k is -1"),
        (lambda: tc.fps(X, BATCH - 1), "batch starts at -1"),
        (lambda: tc.knn_graph(X, 1, BATCH, batch_size=1), "ends at 1, but batch_size is 1"),
        (lambda: tc.knn(X, X, 1, BATCH, BATCH[:2]), r"batch_y has shape \(2,\) .* the 3 rows"),
        (lambda: tc.radius(X, X, 1, BATCH), "batch_x and batch_y are both needed"),
        (lambda: tc.knn(X, X[:, 0], 1), "x has 2 coordinates, but y has 1"),
        (lambda: tc.knn(X, X, -1), "k is -1"),
        (lambda: tc.radius_graph(X, 1, flow="up"), 'flow is "up"'),
        (lambda: tc.radius_graph(X, math.nan), "r is nan"),
        (lambda: tc.radius_graph(X, 1, max_num_neighbors=-1), "max_num_neighbors is -1"),
        (lambda: tc.nearest(X, X, BATCH, BATCH * 0), "cloud 1 has rows in only one"),
        (lambda: tc.nearest(X / 0, X), "row 0 of x is not finite"),
        (lambda: tc.fps(X, ratio=1.5), "ratio is 1.5"),
        (lambda: tc.fps(X, BATCH, torch.ones(3)), "one for each of the 2 clouds"),
        (lambda: tc.fps(X, ptr=[0, 4]), "ptr falls, or leaves the 3 rows"),
        (lambda: tc.grid_cluster(X, torch.ones(3)), "size has 3 numbers"),
        (lambda: tc.grid_cluster(X, torch.zeros(2)), "expected numbers above 0"),
        (lambda: tc.grid_cluster(X / 0, X[0]), "not finite"),
        (lambda: tc.grid_cluster(X, X[0] / 1e20), r"fewer than 2\^63 cells"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(geodet.ArgumentError, match=words):
        call()


def test_a_wrong_type_is_named():
    with pytest.raises(RuntimeError, match="argument 'max_num_neighbors'"):
        tc.radius_graph(X, 1, max_num_neighbors=None)


@pytest.mark.parametrize("loop", [False, True])
def test_beside_the_real_package_only_a_tie_for_the_last_place_is_refused(loop):
    from geodet.compat._adapters.torch_cluster import _untied_knn_graph

    x, batch = torch.rand(100, 3), (torch.arange(100) > 2).long()  # the first cloud is below k
    expected = tc.knn_graph(x, 4, batch, loop)
    assert torch.equal(_untied_knn_graph(x, 4, batch, loop), expected)
    line = torch.arange(9.0)
    with pytest.raises(geodet.UnsupportedError, match="ties"):
        _untied_knn_graph(line, 1 + loop, loop=loop)
    whole = _untied_knn_graph(line, 2 + loop, loop=loop)
    assert torch.equal(whole, tc.knn_graph(line, 2 + loop, loop=loop))

"""Grouping and segments as PyTorch operators: derivatives, bits, the compiler and CUDA graphs."""

import pytest
import torch

import geodet
from geodet import points, segments
from geodet._context import synchronize
from grouping_cases import (
    assert_derivatives,
    assert_graph_replays,
    assert_same_bits,
    gpu,
    with_gradients,
)


def missing(function):
    return lambda index, values: function(values, index, 6, allow_missing=True)


# Each has the axes of its inputs: r for rows, m for queries, k, c, d, and w for weights.
CALLS = {
    "group": (lambda index, features: points.group(features, index), "rc"),
    "relative": (lambda i, f, p, q: points.group(f, i, points=p, queries=q), "rc rd md"),
    "subtract": (lambda index, c, f: points.subtract(c, f, index), "mc rc"),
    "weighted": (lambda index, f, w: points.aggregate(f, w, index), "rc mk"),
    "aggregate": (lambda i, f, w, p: points.aggregate(f, w, i, positions=p), "rc mkw mkc"),
    "sum": (missing(segments.sum), "mkc"),
    "mean": (missing(segments.mean), "mkc"),
    "max": (lambda index, values: missing(segments.max)(index, values)[0], "mkc"),
    "softmax": (missing(segments.softmax), "mkc"),
}
each_call = pytest.mark.parametrize("name", CALLS)


def inputs(name, device, dtype=torch.float64, **sizes):
    sizes = {"r": 5, "m": 4, "k": 3, "c": 4, "d": 3, "w": 2} | sizes
    index = torch.randint(-1, sizes["r"], (sizes["m"], sizes["k"]))
    index[1, 1] = -1
    shapes = ([sizes[axis] for axis in axes] for axes in CALLS[name][1].split())
    return [index.to(device), *(torch.randn(shape).to(device, dtype) for shape in shapes)]


def test_a_missing_neighbour_gives_zero_and_no_gradient(device):
    features = torch.tensor([[5.0], [7.0]], device=device, requires_grad=True)
    grouped = points.group(features, torch.tensor([[0, -1]], device=device))
    grouped.sum().backward()
    assert grouped.flatten().tolist() == [5, 0] and features.grad.flatten().tolist() == [1, 0]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_every_short_number_is_read_and_rounded_as_pytorch_does(dtype, device):
    numbers = torch.arange(-(1 << 15), 1 << 15).short().view(dtype)
    index = torch.zeros(1, 1, dtype=torch.int64, device=device)
    for factor in (1, 0.5, 1.5, 1 + 2**-11, 1e-3):
        expected = (0 + numbers.float() * factor).to(dtype)
        expected.view(torch.int16)[expected.isnan()] = 0x7E00 if dtype == torch.half else 0x7FC0
        weights = torch.full((1, 1), factor, dtype=torch.float32, device=device)
        assert_same_bits(points.aggregate(numbers[None].to(device), weights, index), [expected])


@each_call
def test_derivatives(name, device):
    assert_derivatives(CALLS[name][0], *inputs(name, device))


@each_call
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32], ids=str)
def test_gradients_have_the_references_bits(name, dtype, device, monkeypatch):
    given = inputs(name, device, dtype, m=150, k=9, c=16)
    actual = with_gradients(CALLS[name][0], *given)
    assert {it.dtype for it in actual} == {dtype}
    monkeypatch.setenv("GEODET_BACKEND", "reference")
    assert_same_bits(actual, with_gradients(CALLS[name][0], *(it.cpu() for it in given)))


@each_call
def test_jacobians_through_vmap_equal_those_of_a_loop(name, device):
    index, first, *rest = inputs(name, device, m=2, c=2)

    def function(tensor):
        return CALLS[name][0](index, tensor, *rest)

    expected = torch.autograd.functional.jacobian(function, first)
    torch.testing.assert_close(torch.func.jacrev(function)(first), expected)
    torch.testing.assert_close(torch.func.jacfwd(function)(first), expected)
    batch = torch.stack([first, -first])
    assert_same_bits(torch.vmap(function)(batch), map(function, batch))
    assert torch.vmap(function)(batch[:0]).shape == (0, *function(first).shape)


def test_interpolation_has_a_gradient_for_the_features(device):
    cloud, queries = torch.rand(2, 6, 3, device=device, requires_grad=True)
    features = torch.randn(6, 2, device=device, dtype=torch.float64)
    assert_derivatives(lambda it: points.interpolate(it, cloud, queries), features)


def test_autocast_promotes_mixed_dtypes_and_keeps_short_features(device):
    index, features, weights, positions = inputs("aggregate", device, torch.float32)
    layer = torch.nn.Linear(4, 4, device=device)
    with torch.autocast(device, torch.bfloat16):
        short = layer(features)
        kept = points.aggregate(short, weights, index)
        promoted = points.aggregate(short, weights.half(), index, positions=positions)
        differences = points.subtract(features[:4], short, index)
        grouped = points.group(short, index, points=short[:, :3], queries=features[:4, :3])
    wide = short.float()
    expected = (
        points.aggregate(wide, weights, index).bfloat16(),
        points.aggregate(wide, weights.half().float(), index, positions=positions),
        points.subtract(features[:4], wide, index),
        points.group(wide, index, points=wide[:, :3], queries=features[:4, :3]).bfloat16(),
    )
    assert_same_bits((kept, promoted, differences, grouped), expected)
    (kept.sum() + promoted.sum() + differences.sum() + grouped.sum()).backward()
    assert layer.weight.grad.abs().min() > 0


@pytest.mark.filterwarnings("ignore:The .grad attribute of a Tensor")  # opcheck itself reads it
def test_operators_are_registered_rightly(device):
    index, features, weights, positions = inputs("aggregate", device)
    assert points.group(features, index).ndim == 3  # registers them
    cloud, centres = features[:, :3].clone(), features[:4].clone()
    floats = features, weights, positions, cloud, centres
    for it in floats:
        it.requires_grad_()
    ops = torch.ops.geodet
    for operator, *arguments in (
        (ops.group, index, features, cloud, cloud[:4].detach(), None),
        (ops.subtract, index, features, centres, None),
        (ops.aggregate, index, features, weights, positions, None, "result", None),
        (ops.aggregate, index, features, weights, None, centres, "weights", None),
        (ops.interpolation_weights, centres.detach().abs(), None),
        (ops.segment_reduce, positions, index, 6, "mean", True, None),
        (ops.segment_extreme, positions, index, 6, "min", True, None),
        (ops.segment_spread, features, index, None, 5, "sum", True, None),
        (ops.segment_softmax, positions, index, 6, "softmax", True, None),
    ):
        torch.library.opcheck(operator.default, arguments)


def network(index, features, cloud, weights):
    grouped = points.group(features, index, points=cloud)
    differences = points.subtract(features, features * 2, index)
    rows = features.shape[0]
    attention = segments.softmax(weights, index, rows, allow_missing=True)
    result = points.aggregate(features, attention, index, positions=differences)
    peaks, _ = segments.max(grouped, index, rows, allow_missing=True)
    return torch.cat([result, peaks, segments.mean(grouped, index, rows, allow_missing=True)], 1)


def network_inputs(rows, device):
    index = torch.randint(-1, rows, (5, rows), device=device).T
    features = torch.randn(rows, 8, device=device)[:, ::2]
    return (
        index,
        features,
        torch.randn(3, rows, device=device).T,
        torch.randn(rows, 5, 2, device=device),
    )


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_one_compiled_graph_serves_every_size(backend, device):
    torch.compiler.reset()
    function = network if backend == "aot_eager" else lambda i, f, *_: points.group(f, i)
    compiled = torch.compile(function, fullgraph=True, dynamic=True, backend=backend)
    with torch._dynamo.config.patch(error_on_recompile=True):
        for rows in (13, 21):
            given = network_inputs(rows, device)
            actual, expected = (with_gradients(it, *given) for it in (compiled, function))
            torch.testing.assert_close(actual, expected)
            assert_same_bits(actual[:1], expected[:1])


def test_the_functions_that_search_compile_whole(device):
    def function(features, cloud):
        grouped, _ = points.query_and_group(features, cloud, 3)
        return points.interpolate(grouped[:, 1], cloud, cloud * 2)

    given = torch.randn(9, 4, device=device), torch.rand(9, 3, device=device)
    compiled = torch.compile(function, fullgraph=True, dynamic=True, backend="aot_eager")
    assert_same_bits(with_gradients(compiled, *given), with_gradients(function, *given))


def test_the_compiler_takes_a_count_that_depends_on_the_data(device):
    compiled = torch.compile(lambda it, groups: segments.sum(it, groups) * 2, backend="aot_eager")
    groups = torch.tensor([2, 0, 2], device=device)
    assert compiled(torch.ones(3, device=device), groups).tolist() == [2, 0, 4]


@gpu
def test_a_cuda_graph_of_both_passes_replays_on_new_data():
    assert_graph_replays(network, network_inputs(3000, "cuda"), network_inputs(3000, "cuda"))


@gpu
@pytest.mark.filterwarnings("ignore:The CUDA Graph is empty")
def test_a_capture_needs_the_count():
    index, values = inputs("sum", "cuda")
    with (
        torch.cuda.graph(torch.cuda.CUDAGraph()),
        pytest.raises(geodet.CaptureError, match="count"),
    ):
        segments.sum(values, index)


@gpu
def test_a_wrong_index_on_a_gpu_is_skipped_and_reported_once():
    features = torch.tensor([[5.0], [7.0]], device="cuda")
    stream = torch.cuda.current_stream().cuda_stream
    grouped = points.group(features, torch.tensor([[1, 2]], device="cuda"))
    with pytest.raises(geodet.ArgumentError, match="element 1 of index is 2"):
        synchronize(0, stream)
    synchronize(0, stream)
    assert grouped.flatten().tolist() == [7, 0]
    assert points.group(features, torch.tensor([[0]], device="cuda")).item() == 5


def test_arrays_of_another_kind_or_device_are_refused():
    features, index = torch.ones(2, 2), torch.zeros(1, 1, dtype=torch.int64)
    with pytest.raises(geodet.ArgumentError, match="index is a ndarray"):
        points.group(features, index.numpy())
    with pytest.raises(geodet.ArgumentError, match="index is a PyTorch array"):
        points.group(features.numpy(), index)
    with pytest.raises(geodet.ArgumentError, match="groups is on meta"):
        segments.sum(features, index.to("meta"), 1)

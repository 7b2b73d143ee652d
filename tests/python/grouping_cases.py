"""What the tests of grouping and of segments share."""

import numpy as np
import pytest
import torch

gpu = pytest.mark.gpu
PLACES = [
    ("numpy", "reference"),
    ("numpy", "cpu"),
    ("cpu", None),
    pytest.param(("cuda", None), marks=gpu),
    pytest.param(("cupy", None), marks=gpu),
    pytest.param(("numpy", "cuda"), marks=gpu),
]


@pytest.fixture(params=PLACES, ids=str)
def put(request, monkeypatch):
    """Chooses a back end, and gives a function that makes its kind of array."""
    kind, backend = request.param
    monkeypatch.setenv("GEODET_BACKEND", backend or "")
    if kind in ("cpu", "cuda"):
        return lambda array: torch.as_tensor(np.asarray(array), device=kind)
    return pytest.importorskip(kind).asarray


def bits(array):
    if isinstance(array, torch.Tensor):
        array = array.detach().cpu().contiguous().view(torch.uint8).numpy()
    return (array.get() if hasattr(array, "get") else array).tobytes()


def sum_in_runs(terms):
    """The written order of a segment's sum. NumPy's running sum adds from first to last."""
    while len(terms) > 1:
        terms = np.stack([terms[at : at + 64].cumsum(0)[-1] for at in range(0, len(terms), 64)])
    return terms[0]


def with_gradients(function, *inputs):
    """The output, and the gradients for a seeded gradient of it that is the same on any device."""
    leaves = [it.detach().requires_grad_(it.is_floating_point()) for it in inputs]
    output = function(*leaves)
    seed = torch.randn(output.shape, generator=torch.Generator().manual_seed(1)).to(output)
    wanted = [it for it in leaves if it.requires_grad]
    return output, *torch.autograd.grad(output, wanted, seed, materialize_grads=True)


def assert_same_bits(actual, expected):
    for a, b in zip(actual, expected, strict=True):
        assert a.dtype == b.dtype and a.shape == b.shape and bits(a) == bits(b)


def assert_derivatives(function, *inputs):
    """Against finite differences: first and second order, in both modes."""
    leaves = [it.requires_grad_(it.is_floating_point()) for it in inputs]
    assert torch.autograd.gradcheck(function, leaves, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(function, leaves, check_fwd_over_rev=True, fast_mode=True)


def assert_graph_replays(function, first, second):
    """Captures both passes on the first inputs, and replays them on the second."""
    static = [it.detach().clone().requires_grad_(it.is_floating_point()) for it in first]

    def step(inputs):
        output = function(*inputs)
        return output, *torch.autograd.grad(
            output, [it for it in inputs if it.requires_grad], output
        )

    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        step(static)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        captured = step(static)
    for old, new in zip(static, second, strict=True):
        old.detach().copy_(new)
    graph.replay()
    assert_same_bits(captured, step([it.requires_grad_(it.is_floating_point()) for it in second]))

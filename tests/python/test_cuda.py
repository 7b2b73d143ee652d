"""Streams, graphs, allocators and contexts, on a real GPU."""

import subprocess
import sys

import pytest
import torch

import geodet
from geodet import points, sphere
from sphere_cases import assert_within_contract, random_maps

pytestmark = pytest.mark.gpu


def smooth(maps):
    return sphere.synthesis(sphere.analysis(maps, lmax=20, iterations=1), 16)


def test_runs_on_the_current_stream_behind_a_slow_producer():
    maps = torch.randn(4, 3072, device="cuda")
    expected, late = smooth(maps), torch.zeros_like(maps)
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        smooth(late)  # so that the allocator has memory for this stream
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(500_000_000)
        result = smooth(late.copy_(maps))
    assert not stream.query()
    stream.synchronize()
    assert torch.equal(result, expected)


def test_a_graph_of_both_passes_replays_on_new_data_after_the_cache_is_cleared():
    def step(maps):
        result = smooth(maps)
        return result.detach(), torch.autograd.grad(result.square().sum(), maps)[0]

    static = torch.randn(4, 3072, device="cuda", requires_grad=True)
    step(static.detach().requires_grad_())
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        outputs = step(static)
    geodet.clear_plans()
    sphere.analysis(torch.randn(3072, device="cuda"), lmax=21)  # would take the freed memory
    for _ in range(2):
        fresh = torch.randn_like(static).requires_grad_()
        static.detach().copy_(fresh.detach())
        graph.replay()
        torch.testing.assert_close(outputs, step(fresh), rtol=0, atol=0)


@pytest.mark.parametrize("dimensions", [3, 40])
def test_a_graph_replays_the_searches_and_samplings_that_take_the_whole_gpu(dimensions):
    def step(cloud):
        return points.farthest(cloud, 2000), *points.knn(cloud, 40), *points.ball(cloud, 6.0, 20)

    static = torch.randn(9000, dimensions, device="cuda")
    step(static)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        outputs = step(static)
    for _ in range(2):
        static.normal_()
        graph.replay()
        torch.testing.assert_close(outputs, step(static.cpu()), rtol=0, atol=0, check_device=False)


def test_a_new_plan_is_refused_during_a_capture():
    maps = torch.randn(12 * 7 * 7, device="cuda")
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        doubled = 2 * maps
        with pytest.raises(geodet.CaptureError, match="making a plan"):
            sphere.analysis(doubled, lmax=13)


@pytest.mark.filterwarnings(
    "ignore:Torchinductor does not support", "ignore:The CUDA Graph is empty"
)
def test_compiled_graphs():
    compiled = torch.compile(smooth, mode="reduce-overhead", fullgraph=True)
    for _ in range(4):
        maps = torch.randn(4, 3072, device="cuda")
        assert torch.equal(compiled(maps), smooth(maps))


def test_memory_comes_from_pytorch_and_input_is_not_copied():
    maps = torch.randn(64, 12 * 64 * 64, device="cuda")
    sphere.adjoint(maps, lmax=8)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    result = sphere.adjoint(maps, lmax=8)
    assert 2 * result.nbytes < torch.cuda.max_memory_allocated() - before < maps.nbytes / 2


def test_cupy_runs_on_its_current_stream_and_in_its_graphs():
    cupy = pytest.importorskip("cupy")
    maps = cupy.asarray(random_maps(16, 3))
    expected = smooth(maps)
    static = cupy.zeros_like(maps)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        smooth(static)
        stream.begin_capture()
        result = smooth(static)
        graph = stream.end_capture()
        static[:] = maps
        graph.launch()
        stream.synchronize()
    assert (result == expected).all()


def test_the_variables_switch_and_check_an_unchanged_program(monkeypatch):
    maps = torch.tensor(random_maps(16))
    monkeypatch.setenv("GEODET_BACKEND", "reference")
    on_host = smooth(maps)
    assert torch.equal(smooth(maps.cuda()).cpu(), on_host)
    monkeypatch.setenv("GEODET_BACKEND", "cuda")
    monkeypatch.setenv("GEODET_CHECK", "1")
    assert not torch.equal(smooth(maps), on_host)
    assert_within_contract(smooth(maps), on_host, 20)


def test_runs_on_the_inputs_device_and_leaves_the_current_one():
    last = torch.cuda.device_count() - 1  # another device, where there is one
    maps = torch.tensor(random_maps(16))
    result = smooth(maps.to(last))
    assert (result.device.index, torch.cuda.current_device()) == (last, 0)
    assert_within_contract(result, smooth(maps), 20)


def test_importing_and_making_modules_starts_no_context():
    code = (
        "import geodet, geodet.torch, torch\n"
        "from geodet.compat import cuhpx\n"
        "cuhpx.SHTCUDA(4)(torch.ones(192))\n"
        "assert geodet.backends()['cuda'].devices > 0\n"
        "assert not torch.cuda.is_initialized() and not torch._C._cuda_hasPrimaryContext(0)\n"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300)

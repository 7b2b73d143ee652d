"""PyTorch Geometric under `geodet run`, with no compiled extension."""

import importlib.util

import pytest

from small_programs import LEFT, run

MODEL = """
    import sys, warnings
    import torch
    warnings.filterwarnings("error", ".*torch-cluster")
    import torch_geometric
    from torch_geometric import nn, transforms, typing, utils
    from torch_geometric.data import Data

    assert not (typing.WITH_PYG_LIB or typing.WITH_SEGMM or typing.WITH_TORCH_SCATTER)
    assert not getattr(typing, "WITH_GRACLUS", False)
    assert getattr(torch.jit, "script", None) is None or "torch" in torch.jit.script.__module__

    torch.set_default_device(sys.argv[1])
    torch.manual_seed(0)
    pos, batch = torch.rand(60, 3, dtype=torch.float64), torch.arange(60) // 20
    apart = torch.cdist(pos, pos).masked_fill(batch[:, None] != batch, torch.inf)
    order = apart.argsort()

    assert torch.equal(nn.knn_graph(pos, 4, batch)[0].view(60, 4), order[:, 1:5])
    assert torch.equal(nn.knn(pos, pos[:30], 2, batch, batch[:30])[1].view(30, 2), order[:30, :2])
    assert torch.equal(nn.radius(pos, pos, 0.4, batch, batch), (apart < 0.4).nonzero().T)
    even = torch.arange(0, 60, 2)
    assert torch.equal(nn.nearest(pos, pos[even], batch, batch[even]), apart[:, even].argmin(1))
    kept = nn.fps(pos, batch, 0.1, random_start=False).view(3, 2)
    assert kept[:, 0].tolist() == [0, 20, 40]
    assert torch.equal(kept[:, 1], order[::20, 19])
    cells = nn.voxel_grid(pos, 0.5, batch, start=0.0, end=0.99)
    assert torch.equal(cells, ((pos // 0.5).long() * torch.tensor([1, 2, 4])).sum(1) + 8 * batch)
    graph = transforms.RadiusGraph(0.4)(Data(pos=pos, batch=batch))
    assert graph.num_edges == (apart < 0.4).sum() - 60

    linear = torch.nn.Linear(6, 5, dtype=torch.float64)
    edges = torch.stack([order[:, :3].flatten(), torch.arange(60).repeat_interleave(3)])
    fixed, dynamic = nn.EdgeConv(linear), nn.DynamicEdgeConv(linear, k=3)
    assert torch.equal(dynamic(pos, batch), fixed(pos, edges))

    def search(pos):
        return nn.knn(pos, pos, 2).sum()

    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        assert torch.compile(search, fullgraph=True, backend="aot_eager")(pos) == search(pos)
"""


@pytest.mark.skipif(not importlib.util.find_spec("torch_geometric"), reason="it is not installed")
def test_points_and_layers(tmp_path, device):
    report = run(tmp_path, MODEL, None, device)
    served = {name.partition(".")[2].removesuffix("_graph") for name in report}
    assert served == {"knn", "radius", "nearest", "fps", "grid_cluster"}


def test_beside_pyg_lib(tmp_path):
    files = {
        "torch_geometric/__init__.py": "from . import typing; __version__ = '2.8.0'",
        "torch_geometric/typing.py": """
            import torch
            library = torch.library.Library("pyg", "DEF")
            library.define("fps(Tensor x, Tensor ptr, float ratio=0.5, bool random=True) -> Tensor")
            library.impl("fps", lambda *_: torch.tensor([-1]), "CPU")
            WITH_KNN, WITH_FPS = False, True
        """,
    }
    source = """
        import torch, torch_geometric
        x, ptr = torch.tensor([[0.0], [1], [3]]), torch.tensor([0, 3])
        assert torch_geometric.typing.WITH_KNN
        assert torch.ops.pyg.fps(x, ptr, 0.5, False).tolist() == [0, 2]
        assert torch.ops.pyg.fps(x, ptr, 0.5, True).tolist() == [-1]
    """
    assert run(tmp_path, source, files) == {
        "torch_geometric.fps": 1,
        f"torch_geometric.fps{LEFT}": 1,
    }


@pytest.mark.skipif(importlib.util.find_spec("torch_cluster") is not None, reason="it is installed")
def test_earlier_versions(tmp_path):
    """Up to 2.7 it asks once whether torch_cluster is there, and keeps what it needs of it."""
    files = {
        "torch_geometric/__init__.py": "from . import typing; __version__ = '2.6.1'",
        "torch_geometric/typing.py": """
            import torch_cluster, torch_scatter
            WITH_TORCH_CLUSTER = WITH_TORCH_SCATTER = True
        """,
        "torch_geometric/nn/pool/voxel_grid.py": "grid_cluster = None",
        **{f"torch_geometric/nn/conv/{one}_conv.py": "" for one in ("edge", "gravnet", "x")},
    }
    source = """
        import torch
        from torch_geometric import typing
        from torch_geometric.nn.pool.voxel_grid import grid_cluster
        assert not (typing.WITH_TORCH_CLUSTER or typing.WITH_TORCH_SCATTER)
        assert grid_cluster(torch.tensor([0.0, 1, 5]), torch.tensor([2.0])).tolist() == [0, 0, 2]
    """
    assert run(tmp_path, source, files) == {"torch_cluster.grid_cluster": 1}

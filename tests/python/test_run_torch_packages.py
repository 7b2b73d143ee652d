"""cuHPX, pointops, torch_scatter and torch_cluster under their own names.

Starting PyTorch takes seconds, so each program tries several packages.
"""

import ast
import importlib.util

import pytest

from geodet.compat._adapters._point_transformer import digest
from small_programs import LEFT, run

PACKAGES = ("cuhpx", "pointops", "torch_cluster", "torch_scatter")
only_without_them = pytest.mark.skipif(
    any(map(importlib.util.find_spec, PACKAGES)), reason="one of the real packages is installed"
)

MISSING = """
    import importlib.metadata, pickle, sys
    import pytest, torch
    assert "geodet" not in sys.modules
    with pytest.raises(ModuleNotFoundError):
        import lib

    from lib.pointops.functions import pointops as first
    from pointops.functions import pointops as second
    import cuhpx, pointops, torch_cluster, torch_scatter
    from cuhpx.hpx_sht import SHTCUDA
    from cuhpx.sht_tools import legpoly
    from pointops._C import knn_query_cuda
    from pointops.query import knn_query
    from torch_cluster.rw import random_walk
    from torch_scatter.composite.softmax import scatter_softmax
    from torch_scatter.scatter import scatter_max
    from torch_scatter.testing import devices, tensor

    assert (SHTCUDA, knn_query) == (cuhpx.SHTCUDA, pointops.knn_query)
    assert torch_scatter.__version__ == importlib.metadata.version("torch-scatter") == "2.1.2"
    assert torch.ops.torch_cluster.random_walk is random_walk
    assert torch.ops.torch_scatter.scatter_max is scatter_max
    assert "batch_size" in torch_cluster.knn.__doc__
    for function in (legpoly, knn_query_cuda, random_walk, torch_cluster.graclus_cluster):
        with pytest.raises(ImportError, match=r"geodet has no .* the real \\w+ is not installed"):
            function(1)
    for function in (scatter_softmax, knn_query, first.knnquery, cuhpx.ring2nest, random_walk):
        assert pickle.loads(pickle.dumps(function)) is function

    x = tensor([[0, 0, 0], [1, 0, 0], [3, 0, 0]], torch.float32, devices[0])
    groups, ends = torch.tensor([1, 1, 0]), torch.tensor([3], dtype=torch.int32)
    sht = pickle.loads(pickle.dumps(SHTCUDA(2, lmax=3, mmax=3)))

    def step(x):
        best, row = scatter_max(x[:, 0], groups, 0, dim_size=2)
        mean = sht(torch.ones(48))[0, 0].real / (4 * torch.pi) ** 0.5
        rows = knn_query(2, x, ends)[0]
        half = pointops.grouping(rows, x.half(), x)
        return best, row, rows[:, 1], torch_cluster.nearest(x, x[1:]), half[:, 1, 0], mean

    for function in (step, torch.compile(step, fullgraph=True, backend="aot_eager")):
        *exact, mean = function(x)
        assert [one.tolist() for one in exact] == [[3, 1], [2, 1], [1, 0, 1], [0, 0, 1], [1, 0, 1]]
        assert exact[-1].dtype == torch.float32 and abs(mean - 1) < 1e-6
    for module in (first, second):
        assert module.furthestsampling(x, ends, ends - 1).tolist() == [0, 2]
    with pytest.raises(ValueError, match="dim is 2"):
        scatter_max(x, groups, 2)

    def scripted(x: torch.Tensor, groups: torch.Tensor, out: torch.Tensor):
        torch_scatter.scatter_add(x[:, 0], groups, 0, out)
        return out, torch_cluster.knn_graph(x, 1)[0]

    if hasattr(torch.jit, "script"):
        results = torch.jit.script(scripted)(x, groups, torch.ones(2))
        assert [one.tolist() for one in results] == [[4, 2], [1, 0, 1]]
    else:
        readable = scatter_max.__prepare_scriptable__()
        assert readable(x[:, 0], groups)[1].tolist() == [2, 1]
"""


@only_without_them
def test_missing_packages(tmp_path):
    assert run(tmp_path, MISSING) == {
        "cuhpx.SHTCUDA": 2,
        "pointops.furthestsampling": 2,
        "pointops.grouping": 2,
        "pointops.knn_query": 2,
        "torch_cluster.nearest": 2,
        "torch_scatter.scatter_max": 2,
    }


INSTALLED = {
    "torch_cluster/__init__.py": """
        from .graclus import *
        __version__ = "1.6.0"
    """,
    "torch_cluster/graclus.py": """
        def graclus_cluster(*arguments): return "theirs"
        def knn(*arguments): return "theirs"
        def radius(*arguments): return "theirs"
        def radius_graph(*arguments): return "theirs"
        def fps(*arguments): return "theirs"
    """,
    "torch_scatter/__init__.py": "half_made = 1; raise OSError('undefined symbol')",
    "torch_scatter/segment_csr.py": "",
    "cuhpx/__init__.py": "from .hpx_sht import SHT; from . import sht_tools",
    "cuhpx/sht_tools.py": "def legpoly(): return 'theirs'",
    "cuhpx/hpx_sht.py": """
        import torch
        class SHT(torch.nn.Module):
            def __init__(self, nside, lmax):
                super().__init__()
                self.nside, self.lmax, self.mmax, self.weights = nside, lmax, 2, torch.ones(1)
    """,
    "pointops/__init__.py": "import an_extension_for_another_pytorch",
    "pointops/query.py": "",
    "ours/pointops/functions/pointops.py": """
        import pointops_cuda
        class KNNQuery:
            def apply(*arguments): return pointops_cuda.knnquery_cuda(*arguments)
        knnquery = KNNQuery.apply
        def queryandgroup(*arguments): return knnquery(*arguments)[0] + 10
        def furthestsampling(*arguments): pointops_cuda.furthestsampling_cuda(1, 3, *arguments)
        def interpolation(): return pointops_cuda.other_cuda()
    """,
}

WITH_INSTALLED = """
    import ast, pickle, sys
    import pytest, torch
    from torch_cluster import knn  # before it is enabled, if `geodet run` does not do that
    if "geodet" not in sys.modules:
        import geodet.compat
        geodet.compat.enable()
    import cuhpx, pointops, torch_cluster, torch_scatter

    x, ends = torch.tensor([[0.0, 0, 0], [1, 0, 0], [3, 0, 0]]), torch.tensor([3])
    assert torch_cluster.__version__ == "1.6.0"
    assert knn is torch_cluster.knn is torch_cluster.graclus.knn
    assert knn(x, x[2:], 2)[1].tolist() == [2, 1]
    assert torch_cluster.fps(x, None, 0.5, False).tolist() == [0, 2]
    assert "theirs" == knn(x.half(), x.half(), 2) == torch_cluster.radius(x, x, 1.0)
    assert "theirs" == torch_cluster.fps(x) == torch_cluster.fps(x, None, 2.0, False)
    assert "theirs" == torch_cluster.graclus_cluster() == cuhpx.sht_tools.legpoly()

    assert not hasattr(torch_scatter, "half_made")
    assert torch_scatter.segment_csr(x[:, 0], torch.tensor([0, 1, 3])).tolist() == [0, 4]
    assert pointops.offset2batch(ends).tolist() == [0, 0, 0]
    with pytest.raises(ImportError, match="does not load .*an_extension_for_another_pytorch"):
        pointops._C.knn_query_cuda()

    saved = torch.nn.Module().__dict__ | {"nside": 2, "lmax": 3, "mmax": 2, "weights": None}
    restored = cuhpx.hpx_sht.SHT.__new__(cuhpx.SHT)
    restored.__setstate__(saved)
    assert restored(torch.ones(48)).shape == (3, 2)

    # The original's text is not ours to hold, so this copy's own search stands for it.
    from geodet.compat._adapters import _point_transformer as known
    search = ast.parse(open("ours/pointops/functions/pointops.py").read()).body[1]
    known.ORIGINALS["knnquery"] = known.digest(search)
    from ours.pointops.functions import pointops as copy
    assert copy.queryandgroup(1, x, x, ends, ends).tolist() == [[10], [11], [12]]
    with pytest.raises(ImportError, match="no pointops_cuda.other_cuda, and the real"):
        copy.interpolation()
    rows, squares = torch.zeros(3, 2, dtype=torch.int32), torch.zeros(3, 2)
    copy.KNNQuery.apply(3, 2, x, x, ends, ends, rows, squares)
    assert (rows[:, 1].tolist(), squares[:, 1].tolist()) == ([1, 0, 1], [1, 1, 4])
    copy.furthestsampling(x, ends, ends - 1, None, rows[0])
    assert rows[0].tolist() == [0, 2]
    assert "pointops_cuda" not in sys.modules
"""


@pytest.mark.parametrize("late", [False, True], ids=["run", "enabled-late"])
def test_installed_and_broken_packages(tmp_path, late):
    forget = (
        "import sys; sys.meta_path[:] = [x for x in sys.meta_path if not hasattr(x, 'waiting')]"
    )
    source = f"\n    {forget}{WITH_INSTALLED}" if late else WITH_INSTALLED
    assert run(tmp_path, source, INSTALLED) == {
        "cuhpx.SHT": 1,
        f"cuhpx.sht_tools.legpoly{LEFT}": 1,
        f"pointops.interpolation{LEFT}": 1,
        f"pointops.furthestsampling{LEFT}": 1,
        "pointops.knnquery": 1,
        "pointops_cuda.furthestsampling_cuda": 1,
        "pointops_cuda.knnquery_cuda": 1,
        "pointops.offset2batch": 1,
        f"pointops.queryandgroup{LEFT}": 1,
        "torch_cluster.fps": 1,
        f"torch_cluster.fps{LEFT}": 2,
        f"torch_cluster.graclus_cluster{LEFT}": 1,
        "torch_cluster.knn": 1,
        f"torch_cluster.knn{LEFT}": 1,
        f"torch_cluster.radius{LEFT}": 1,
        "torch_scatter.segment_csr": 1,
    }


def test_unrelated_modules_are_left_alone(tmp_path):
    files = {
        "pointops.py": "def knn_query(): return 'own'",
        "cuhpx/__init__.py": "def ring2nest(): return 'own'",
        "torch_scatter.py": "raise ImportError('own mistake')",
        "tools/pointops.py": "def grouping(): return 'own'",
    }
    source = """
        import sys
        import cuhpx, pointops, pytest
        from tools.pointops import grouping
        assert pointops.knn_query() == cuhpx.ring2nest() == grouping() == "own"
        assert not hasattr(pointops, "ball_query") and "torch" not in sys.modules
        with pytest.raises(ImportError, match="own mistake"):
            import torch_scatter
        with pytest.raises(ModuleNotFoundError):
            import json.pointops
    """
    assert run(tmp_path, source, files) == {}


def test_digests_ignore_only_what_does_nothing():
    def of(body):
        return digest(ast.parse(f"def f(x):\n {body}").body[0])

    assert of("return x.sqrt() + 1") == of("'Text.'; assert x; return (x.sqrt()  + 1)  # why")
    assert len({of(f"return {one}") for one in ("x + 1", "x - 1", "x + 2", "1 + x", "x")}) == 5

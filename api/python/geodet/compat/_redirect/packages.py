"""The packages that have stand-ins. api/python/startup awaits the same ones."""

from typing import NamedTuple


class Package(NamedTuple):
    modules: tuple[str, ...]
    """Those that its adapter changes."""
    version: str | None = None
    """With one, an empty module takes the place of a package that is missing or does not load."""
    marks: tuple[str, ...] = ()
    """Files, one of which tells its folder from an unrelated module of the same name."""


PACKAGES = {
    "cuhpx": Package(("cuhpx",), "2025.5.1", ("hpx_sht.py",)),
    "healpy": Package(("healpy",)),
    "pointops": Package(("pointops",), "1.0", ("query.py", "functions/query.py")),
    "segger": Package(
        (
            "segger",
            "segger.cli.main",
            "segger.cli.segment",
            "segger.data.data_module",
            "segger.data.tiling",
            "segger.data.utils.anndata",
            "segger.data.utils.heterodata",
            "segger.data.utils.neighbors",
            "segger.data.writer",
            "segger.debug.prediction",
            "segger.debug.segmentation",
            "segger.geometry.conversion",
            "segger.geometry.quadtree",
            "segger.geometry.query",
            "segger.io.utils",
            "segger.metrics.segment",
            "segger.models.ist_encoder",
            "segger.models.lightning_model",
            "segger.validation.contamination",
        )
    ),
    "symm_mem": Package(("torch._ops", "torch.distributed._symmetric_memory")),
    "torch_cluster": Package(("torch_cluster",), "1.6.3", ("graclus.py",)),
    "torch_geometric": Package(("torch_geometric.typing", "torch_geometric")),
    "torch_harmonics": Package(("torch_harmonics", "torch_harmonics.distributed")),
    "torch_scatter": Package(("torch_scatter",), "2.1.2", ("segment_csr.py",)),
}

"""The packages that have stand-ins. api/python/startup awaits the same ones."""

from typing import NamedTuple


class Package(NamedTuple):
    modules: tuple[str, ...]
    """Those that its adapter changes."""
    supplied: bool = False
    """Whether an empty module takes the place of one that is not installed, or does not load."""


PACKAGES = {
    "cuhpx": Package(("cuhpx",), supplied=True),
    "healpy": Package(("healpy",)),
    "pointops": Package(("pointops",), supplied=True),
    "segger": Package(("segger",)),
    "symm_mem": Package(("torch.distributed._symmetric_memory",)),
    "torch_cluster": Package(("torch_cluster",), supplied=True),
    "torch_geometric": Package(("torch_geometric",)),
    "torch_harmonics": Package(("torch_harmonics", "torch_harmonics.distributed")),
    "torch_scatter": Package(("torch_scatter",), supplied=True),
}

"""torch_scatter: geodet has all of its functions."""

import sys
from types import ModuleType
from typing import Any

import torch

from geodet.compat import torch_scatter
from geodet.compat._adapters._test_settings import WIDE_FLOATS, add_testing
from geodet.compat._redirect.finder import absence
from geodet.compat._redirect.supplying import add_module, declining, supply
from geodet.compat.torch_scatter import composite, utils

_REDUCTIONS = ("sum", "add", "mean", "min", "max")
_LAYOUT = {
    "scatter": ["scatter", "scatter_mul", *(f"scatter_{one}" for one in _REDUCTIONS)],
    "segment_coo": [name for name in torch_scatter.__all__ if name.endswith("_coo")],
    "segment_csr": [name for name in torch_scatter.__all__ if name.endswith("_csr")],
    "composite": composite.__all__,
    "composite.logsumexp": ["scatter_logsumexp"],
    "composite.softmax": ["scatter_softmax", "scatter_log_softmax"],
    "composite.std": ["scatter_std"],
    "placeholder": [],
}


_jit: Any = torch.jit
_is_exporting = getattr(torch.compiler, "is_exporting", bool)


def _is_recorded(*_: Any, **__: Any) -> bool:
    """The real sums are PyTorch's own operators, which ONNX and C++ can run where geodet is not."""
    return bool(_jit.is_tracing() or _is_exporting())


def adapt(module: ModuleType) -> None:
    ours = {name: getattr(torch_scatter, name) for name in torch_scatter.__all__}
    if not absence(module):
        ours = {name: declining(function, _is_recorded) for name, function in ours.items()}
    supply(module, ours, _LAYOUT)
    if absence(module):
        helpers = {"broadcast": utils.broadcast}
        add_module("torch_scatter.utils", helpers)
        vars(sys.modules["torch_scatter.scatter"]).update(helpers)
        for name in ours:  # the real operators have the functions' names and arguments
            vars(torch.ops.torch_scatter).setdefault(name, getattr(module, name))
        add_testing("torch_scatter", reductions=list(_REDUCTIONS), grad_dtypes=WIDE_FLOATS)

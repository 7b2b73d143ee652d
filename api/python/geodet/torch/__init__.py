"""PyTorch modules. They hold no tensors and bind no device: each call runs where its input is."""

# A loaded or exported model needs the operators.
from geodet.torch import _grouping_ops, _search_ops, _segment_ops  # noqa: F401
from geodet.torch._data_parallel import DataParallel
from geodet.torch._point_batch import PointBatch
from geodet.torch._sphere_modules import Adjoint, Analysis, Spectrum, Synthesis

__all__ = ["Adjoint", "Analysis", "DataParallel", "PointBatch", "Spectrum", "Synthesis"]

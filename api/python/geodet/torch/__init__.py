"""PyTorch modules. They hold no tensors and bind no device: each call runs where its input is."""

from geodet._frameworks import torch as _operators  # noqa: F401  (an exported model needs them)
from geodet.torch._data_parallel import DataParallel
from geodet.torch._point_batch import PointBatch
from geodet.torch._sphere_modules import Adjoint, Analysis, Spectrum, Synthesis

__all__ = ["Adjoint", "Analysis", "DataParallel", "PointBatch", "Spectrum", "Synthesis"]

"""Geometry operators for NumPy, PyTorch, CuPy and JAX arrays, checked against a CPU reference."""

from geodet import compat, points, polygons, segments, sphere
from geodet._abi.c import version as _version
from geodet._abi.plans import clear_plans, set_plan_limits
from geodet._context import Backend, backends, synchronize
from geodet._errors import (
    ArgumentError,
    BackendError,
    CaptureError,
    ConvergenceError,
    DeadlineError,
    DeviceError,
    Error,
    MismatchError,
    OutOfMemoryError,
    TransportError,
    UnsupportedError,
)

__version__: str = _version().decode()

__all__ = [
    "ArgumentError",
    "Backend",
    "BackendError",
    "CaptureError",
    "ConvergenceError",
    "DeadlineError",
    "DeviceError",
    "Error",
    "MismatchError",
    "OutOfMemoryError",
    "TransportError",
    "UnsupportedError",
    "backends",
    "clear_plans",
    "compat",
    "points",
    "polygons",
    "segments",
    "set_plan_limits",
    "sphere",
    "synchronize",
]

"""Geometry operators for NumPy, PyTorch and CuPy arrays, each checked against a CPU reference."""

from geodet import points, polygons, segments, sphere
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
from geodet._library import library
from geodet._plans import clear_plans, set_plan_limits

__version__: str = library.geodet_version().decode()

del library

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
    "points",
    "polygons",
    "segments",
    "set_plan_limits",
    "sphere",
    "synchronize",
]

"""healpy's arrays are on the host, where the library would leave them. This sends them to a GPU."""

import functools
import inspect
import logging
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from geodet._context import backends
from geodet._errors import BackendError, DeviceError, OutOfMemoryError
from geodet.compat.healpy._backend import BACKEND

# Below this a CPU takes a millisecond, so that starting CUDA would cost more than it saves.
_LEAST_PIXELS = 12 * 128**2


class _Gpu:
    def __init__(self) -> None:
        self.is_usable: bool | None = None

    def choose(self, pixels: int) -> str | None:
        if pixels < _LEAST_PIXELS or os.environ.get("GEODET_BACKEND", "") not in ("", "auto"):
            return None
        if self.is_usable is None:
            cuda = backends().get("cuda")
            self.is_usable = cuda is not None and cuda.problem is None
        return "cuda" if self.is_usable else None

    def leave_to_parent(self) -> None:
        """CUDA does not work in the fork of a process that has started it."""
        if self.is_usable:
            self.is_usable = False


_GPU = _Gpu()
os.register_at_fork(after_in_child=_GPU.leave_to_parent)


def _pixels(function: Callable[..., Any]) -> Callable[[Any, dict[str, Any]], int]:
    """How a call of the function shows the size of its maps."""
    first, second, *_ = inspect.signature(function).parameters

    def from_nside(arguments: Any, keywords: dict[str, Any]) -> int:
        return 12 * int(arguments[1] if len(arguments) > 1 else keywords.get("nside", 0)) ** 2

    def from_maps(arguments: Any, keywords: dict[str, Any]) -> int:
        maps = arguments[0] if arguments else keywords.get(first, ())
        return len(maps[0] if len(maps) and np.ndim(maps[0]) else maps)

    return from_nside if second == "nside" else from_maps


def on_best_device(function: Callable[..., Any]) -> Callable[..., Any]:
    pixels = _pixels(function)

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if backend := _GPU.choose(pixels(arguments, keywords)):
            chosen = BACKEND.set(backend)
            try:
                return function(*arguments, **keywords)
            # The program never asked for a GPU, so one that is full or taken must not stop it.
            except (BackendError, DeviceError, OutOfMemoryError) as error:
                _GPU.is_usable = False
                logging.getLogger("geodet").warning(
                    "geodet: healpy goes on with the CPU: %s", error
                )
            finally:
                BACKEND.reset(chosen)
        return function(*arguments, **keywords)

    return call

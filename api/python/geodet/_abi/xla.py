"""The module in api/xla, which replays recorded calls for XLA and keeps their plans."""

import ctypes
import platform
import threading
from ctypes import c_char, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import Any

from geodet._abi import loader
from geodet._abi.plans import cache
from geodet._errors import OutOfMemoryError, UnsupportedError

MOST_WORDS, MOST_REALS, MOST_PLANS, MOST_BUFFERS, KEY_BYTES = 16, 8, 4, 32, 32
IMAGE, BUFFER, PLAN, STREAM, DEVICE, RESULT = range(6)


class Arguments(ctypes.Structure):
    _fields_ = (
        ("words", c_int64 * MOST_WORDS),
        ("reals", ctypes.c_double * MOST_REALS),
        ("made", c_void_p),
    )


class Recording(ctypes.Structure):
    _fields_ = (
        ("key", c_char * KEY_BYTES),
        ("next", c_void_p),
        ("function", c_void_p),
        ("destroy", c_void_p),
        ("plan_bytes", c_int64),
        ("plans", c_void_p * MOST_PLANS),
        ("buffer_count", c_int64),
        ("patch_count", c_int64),
        ("image_bytes", c_int64),
    )


def _load() -> ctypes.CDLL:
    if platform.machine() not in ("x86_64", "aarch64"):
        raise UnsupportedError(f"JAX arrays need x86_64 or aarch64, not {platform.machine()}")
    try:
        return ctypes.CDLL(str(Path(loader.PATH).resolve().parent / "geodet/xla/handler.so"))
    except OSError as error:
        raise ImportError(f"cannot load geodet's handler for XLA ({error})") from None


_module = _load()


def _declare(name: str, result: Any, *arguments: Any) -> Any:
    function = _module[f"geodet_xla_{name}"]
    function.restype, function.argtypes = result, arguments
    return function


HANDLERS = {"cpu": _module.geodet_xla_on_host, "CUDA": _module.geodet_xla_on_gpu}
_keep = _declare("keep", c_void_p, ctypes.c_char_p)
_adopt = _declare("plan_adopt", c_void_p, c_void_p, c_int32, c_void_p)
_offer = _declare("plan_offer", None, c_void_p)
_release = _declare("plan_release", None, c_void_p)
_sharing = threading.Lock()
cache.lead(_declare("plan_limits", None, c_int64, c_int64, c_int32))


def _allocated(address: int | None) -> int:
    if address is None:
        raise OutOfMemoryError("the host has no memory to record a call")
    return address


def keep(recording: bytes) -> int:
    """The address of the copy that the process keeps."""
    return _allocated(_keep(recording))


def share(plan: loader.Handle, constructor: int, device: int) -> None:
    """So that the first run need not make the plan again. It goes when both caches have let go."""
    with _sharing:
        if "shared" not in vars(plan):
            vars(plan)["shared"] = shared = _allocated(_adopt(constructor, device, plan))
            release = _release  # its module may be gone when the plan is
            plan.destroy = lambda _: release(shared)
    _offer(vars(plan)["shared"])

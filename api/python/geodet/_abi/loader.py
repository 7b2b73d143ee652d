"""Loads the C library, and types its functions. ctypes releases the GIL for each call."""

import ctypes
import functools
import os
import sys
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from geodet._errors import BY_STATUS, Error

HOST = -1
S = TypeVar("S", bound="Sized")


def _find() -> str:
    # An editable install has the sources in one folder and the library in another.
    folders = sys.modules["geodet"].__path__
    places = [Path(folder, "_native/lib/libgeodet.so.1") for folder in folders]
    bundled = next(filter(Path.exists, places), places[0])
    return os.path.abspath(os.environ.get("GEODET_LIBRARY") or bundled)


def _load(path: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        raise ImportError(
            f"cannot load geodet's C library ({error}); install the package with pip, or set "
            "GEODET_LIBRARY to a build's libgeodet.so.1"
        ) from None


PATH = _find()
library = _load(PATH)


def declare(name: str, result: Any, *arguments: Any) -> Any:
    function = library[name]
    function.restype, function.argtypes = result, arguments
    return function


_last_error = declare("geodet_last_error", ctypes.c_char_p)


def _raise_failure(status: int, *_: object) -> None:
    if status:
        raise BY_STATUS.get(status, Error)(_last_error().decode(errors="replace"))


def checked(name: str, *arguments: Any) -> Any:
    """A function that returns a status, as one that raises it."""
    function = declare(name, ctypes.c_int32, *arguments)
    if not any(getattr(kind, "__name__", "") == "LP_Call" for kind in arguments[-1:]):
        function.errcheck = _raise_failure
        return function

    @functools.wraps(function, ("__name__",), ())
    def call(*given: Any) -> None:
        """Its options may have `intercept`, which is given the call to make or to record."""
        intercept = getattr(given[-1], "intercept", None)
        if status := intercept(function, given) if intercept else function(*given):
            _raise_failure(status)

    return call


class Sized(ctypes.Structure):
    """A struct that starts with its size."""

    _init: ClassVar[Any]
    _defaults: ClassVar[Any]

    def __init_subclass__(cls, init: str) -> None:
        cls._init = declare(init, None, ctypes.c_void_p, ctypes.c_size_t)
        cls._defaults = None  # the fields are not laid out yet

    @classmethod
    def new(cls: type[S], **fields: Any) -> S:
        """With the library's defaults in the other fields."""
        if cls._defaults is None:
            defaults = cls()
            cls._init(ctypes.byref(defaults), ctypes.sizeof(cls))
            cls._defaults = bytes(defaults)
        made = cls.from_buffer_copy(cls._defaults)
        for name, value in fields.items():
            setattr(made, name, value)
        return made


class Handle(ctypes.c_void_p):
    """One of the library's objects, which goes with its last reference."""

    def __init__(self, create: Callable[..., None], destroy: Any, *arguments: Any) -> None:
        self.destroy = destroy  # its module may be gone when this is
        create(*arguments, self)
        plain = all(isinstance(x, int | float | Handle | Sized | None) for x in arguments)
        held = [weakref.ref(x) if isinstance(x, Handle) else x for x in arguments]
        self._origin = (create, destroy, held) if plain else None

    def origin(self) -> tuple[Any, Any, list[Any]] | None:
        """How it was made, if it could be made so again."""
        if self._origin is None:
            return None
        create, destroy, held = self._origin
        if any(isinstance(x, weakref.ref) and x() is None for x in held):
            return None
        return create, destroy, [x() if isinstance(x, weakref.ref) else x for x in held]

    def __del__(self) -> None:
        if self.value:
            self.destroy(self)

    __hash__ = object.__hash__  # ctypes' own objects have none

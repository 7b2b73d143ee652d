"""Writes a C call down, with gaps for its buffers, plans, stream and device, for api/xla."""

import ctypes
import hashlib
import struct
from typing import Any

from geodet._abi import c, xla
from geodet._abi.loader import HOST, Handle
from geodet._errors import UnsupportedError

_SLOT_SHIFT = 56  # no process has an address so high


def slot_address(slot: int) -> int:
    """What stands for a buffer's address until the call runs."""
    return (slot + 1) << _SLOT_SHIFT


def key_of(description: bytes) -> str:
    return hashlib.blake2b(description, digest_size=xla.KEY_BYTES // 2).hexdigest()


def _address_of(function: Any) -> int | None:
    return ctypes.cast(function, ctypes.c_void_p).value


class Recording:
    """Of a C function and its arguments, as they would be for a call on `device`."""

    def __init__(self, function: Any, arguments: tuple[Any, ...], device: int) -> None:
        self._function, self._device = function, device
        self._image = bytearray(ctypes.sizeof(xla.Arguments))
        self._patches: list[tuple[int, int, int, int]] = []
        self._plans: list[int] = []
        self._host_arrays: dict[int, int] = {}
        words, reals = 0, xla.Arguments.reals.offset
        for kind, value in zip(function.argtypes, arguments, strict=True):
            if kind is ctypes.c_double:
                struct.pack_into("d", self._image, reals, value)
                reals += 8
            else:
                self._write_word(words, kind, value)
                words += 8

    def _refusal(self, what: str) -> UnsupportedError:
        return UnsupportedError(f"a call of {self._function.__name__} cannot be recorded: {what}")

    def _write_word(self, at: int, kind: Any, value: Any) -> None:
        if value is None:
            return
        if isinstance(value, Handle):
            self._write_handle(at, value)
        elif value is _MADE:
            self._patches.append((xla.IMAGE, at, 0, xla.Arguments.made.offset))
        elif value is _DEVICE:
            self._patches.append((xla.DEVICE, at, 0, 0))
        elif isinstance(value, ctypes.Structure):
            self._write_struct(self._append(at, bytes(value)), value)
        elif isinstance(value, ctypes.Array):
            self._append(at, bytes(value))
        elif kind in (ctypes.c_int32, ctypes.c_int64, ctypes.c_uint64):
            struct.pack_into("q", self._image, at, ctypes.c_int64(value).value)
        else:
            raise self._refusal(f"it takes a {type(value).__name__}")

    def _append(self, pointer_at: int, data: bytes) -> int:
        self._image += bytes(-len(self._image) % 16)
        start = len(self._image)
        self._image += data
        self._patches.append((xla.IMAGE, pointer_at, 0, start))
        return start

    def _write_struct(self, start: int, value: Any) -> None:
        if isinstance(value, c.Array):
            self._write_array(start, value)
            return
        for name, kind in value._fields_:
            at, field = start + getattr(type(value), name).offset, getattr(value, name)
            if isinstance(value, c.Call) and name == "stream":
                struct.pack_into("q", self._image, at, 0)
                self._patches.append((xla.STREAM, at, 0, 0))
            elif isinstance(field, ctypes.Structure):
                self._write_struct(at, field)
            elif isinstance(field, int | float | ctypes.Array) and kind is not ctypes.c_void_p:
                continue
            elif isinstance(
                target := getattr(field, "contents", 0) if field else 0, ctypes.Structure
            ):
                self._write_struct(self._append(at, bytes(target)), target)
            elif field and not (kind is ctypes.c_void_p and self._write_buffer(at, field)):
                raise self._refusal(f"{name} points to memory of unknown size")

    def _write_buffer(self, at: int, address: int) -> bool:
        slot, offset = divmod(address, 1 << _SLOT_SHIFT)
        if slot:
            self._patches.append((xla.BUFFER, at, slot - 1, offset))
        return slot > 0

    def _write_array(self, start: int, array: c.Array) -> None:
        if self._write_buffer(start, array.data or 0):
            self._patches.append((xla.DEVICE, start + c.Array.device.offset, 0, 0))
            return
        if array.device != HOST:
            raise self._refusal("it reads a GPU's memory that is no argument")
        size = c.dtype_bytes(array.dtype)
        for length in array.shape[: array.ndim]:
            size *= length
        self._host_arrays[array.data] = self._append(start, ctypes.string_at(array.data, size))

    def _write_handle(self, at: int, handle: Handle) -> None:
        constructor = _constructor_of(handle, self._device)
        if constructor is None:
            handle.destroy = id  # which keeps it: nothing tells us when a compiled program is gone
            struct.pack_into("P", self._image, at, handle.value or 0)
        else:
            self._patches.append((xla.PLAN, at, len(self._plans), 0))
            self._plans.append(constructor)

    def deliver(self, address: int, size: int, slot: int) -> bool:
        """If the call has a host array there, a buffer receives what it holds afterwards."""
        if address in self._host_arrays:
            self._patches.append((xla.RESULT, self._host_arrays[address], slot, size))
        return address in self._host_arrays

    def keep(self, key: str | None, slots: list[int], **fields: Any) -> int:
        """`slots` are in the order of the buffers. The default key is from all that it holds."""
        patches = b"".join(
            struct.pack(
                "4q", kind, at, slots.index(n) if kind in (xla.BUFFER, xla.RESULT) else n, x
            )
            for kind, at, n, x in self._patches
        )
        if len(slots) > xla.MOST_BUFFERS:
            raise self._refusal(f"it has {len(slots)} arrays")
        head = xla.Recording(
            function=_address_of(self._function),
            plans=tuple(self._plans),
            buffer_count=len(slots),
            patch_count=len(self._patches),
            image_bytes=len(self._image),
            **fields,
        )
        head.key = (key or key_of(bytes(head) + patches + self._image)).encode()
        return xla.keep(bytes(head) + patches + self._image)


_MADE, _DEVICE = object(), object()


def _constructor_of(plan: Any, device: int) -> int | None:
    """Of a plan of the cache. Its C function's first int32_t is the device."""
    if not hasattr(plan, "bytes") or (origin := plan.origin()) is None:
        return None
    create, destroy, arguments = origin
    kinds = list(getattr(create, "argtypes", ()))
    if ctypes.c_int32 not in kinds or arguments[place := kinds.index(ctypes.c_int32)] != device:
        return None
    if any(hasattr(argument, "bytes") for argument in arguments):  # it is made from another plan
        return None
    arguments[place] = _DEVICE
    constructor = Recording(create, (*arguments, _MADE), device).keep(
        None, [], destroy=_address_of(destroy), plan_bytes=plan.bytes
    )
    xla.share(plan, constructor, device)
    return constructor

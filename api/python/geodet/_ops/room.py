"""Refusing a result that does not fit, before any of it is written."""

import math

from geodet._abi import c
from geodet._abi.loader import HOST
from geodet._errors import OutOfMemoryError
from geodet._ops.call import descriptor
from geodet._ops.framework import Array, Framework
from geodet._ops.operation import Results

_WORTH_ASKING = 1 << 25
_BEYOND_ANY_HOST = 1 << 56


def _bytes_of(results: Results) -> int:
    return sum(math.prod(shape) * c.dtype_bytes(c.DTYPE[dtype]) for shape, dtype in results)


def _refusal(results: Results, unit: str, holder: str) -> OutOfMemoryError:
    return OutOfMemoryError(
        f"the result has {math.prod(results[0][0])} {unit} and needs {_bytes_of(results)} bytes, "
        f"which {holder} does not have free"
    )


def expect_room_on_host(results: Results, unit: str) -> None:
    """Linux grants memory that it lacks. The library's allocator weighs a request first."""
    size = _bytes_of(results)
    if size < _WORTH_ASKING:
        return
    trial = descriptor(0, "bool", HOST, (min(size, _BEYOND_ANY_HOST),))
    try:
        c.array_allocate(trial)
    except OutOfMemoryError:
        raise _refusal(results, unit, "the host") from None
    c.array_free(trial)


def allocate(framework: Framework, results: Results, like: Array, unit: str) -> list[Array]:
    """For results whose size the caller could not know. `unit` names their elements."""
    device = framework.device(like)
    if device == HOST:
        expect_room_on_host(results, unit)
    try:
        return [framework.empty(shape, dtype, like) for shape, dtype in results]
    except framework.memory_errors:
        raise _refusal(results, unit, "the host" if device == HOST else f"cuda:{device}") from None

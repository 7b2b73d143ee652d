"""Runs an operation that waits for the device on JAX's own buffers, with no compiled program.

Its sizes may then depend on the data, and a new seed, count or index costs no compilation.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp

from geodet._abi import c
from geodet._abi.loader import HOST
from geodet._frameworks.jax_arrays import (
    Arrays,
    available,
    expect_narrowable,
    has_64_bits,
    known,
    ordinal_of,
)
from geodet._frameworks.jax_versions import enable_x64
from geodet._ops.framework import Array
from geodet._ops.operation import Operation


class _InMemory(Arrays):
    """The library writes only to arrays that nobody else has seen yet."""

    def __init__(self, ordinal: int) -> None:
        self._ordinal = ordinal

    def device(self, array: Array) -> int:
        return self._ordinal

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        try:
            return super().empty(shape, dtype, like).block_until_ready()
        except jax.errors.JaxRuntimeError as error:
            if "RESOURCE_EXHAUSTED" not in str(error):
                raise
            raise MemoryError(str(error)) from None

    def pointer(self, array: Array) -> int:
        return int(array.block_until_ready().unsafe_buffer_pointer())

    def options(self, *fields: Any) -> c.Call:
        options = c.Call(*fields)
        if self._ordinal != HOST:
            options.intercept = self._call_and_wait
        return options

    def _call_and_wait(self, function: Any, arguments: tuple[Any, ...]) -> int:
        """XLA's streams do not wait for the default one."""
        status: int = function(*arguments)
        if not status:
            c.stream_synchronize(self._ordinal, None)
        return status


def _narrowed(name: str, output: Any) -> Any:
    if not isinstance(output, jax.Array) or (dtype := available(output.dtype)) == output.dtype:
        return output
    with enable_x64(True):
        # Rows, and counts of rows, are below 2^31. Offsets rise, so only their end may not be.
        last = jax.device_get(output[-1:]) if "offsets" in name else None
        output = output.astype(dtype)
    if last is not None:
        expect_narrowable(name, last)
    return output


def _on_one_device(
    operation: Operation, arrays: Sequence[Any], settings: Any, wide: bool
) -> list[Any]:
    device = min(arrays[0].sharding.addressable_devices, key=lambda one: one.id)
    with Arrays.at_once(), jax.default_device(device):
        with enable_x64(True):
            arrays = [
                jax.device_put(x, device)
                if isinstance(x, jax.Array) and x.devices() != {device}
                else x
                for x in arrays
            ]
            found = operation.compute(_InMemory(ordinal_of(device)), *arrays, settings)
        outputs = found if isinstance(found, tuple) else (found,)
        with enable_x64(wide):
            return [_narrowed(*named) for named in zip(operation.outputs, outputs, strict=True)]


def compute(operation: Operation, arrays: Sequence[Any], settings: Any) -> list[Any]:
    """None of the arrays is abstract. Each device that has them gets the whole of each output."""
    with Arrays.at_once():
        arrays = [jnp.asarray(known(x)) if isinstance(x, jax.Array) else x for x in arrays]
    problem = operation, arrays, settings, has_64_bits()
    if jax.sharding.get_abstract_mesh().empty:
        outputs = _on_one_device(*problem)
    else:  # it would spread each new array, and a trace cannot leave it; but it is this thread's
        with ThreadPoolExecutor(1) as thread:
            outputs = thread.submit(_on_one_device, *problem).result()
    place = next((x.sharding for x in arrays if getattr(x, "committed", False)), None)
    if place is None:
        return outputs
    if isinstance(place, jax.NamedSharding):
        place = jax.NamedSharding(place.mesh, jax.sharding.PartitionSpec())
    elif len(place.device_set) > 1:
        return outputs
    with Arrays.at_once():
        return [jax.device_put(x, place) if isinstance(x, jax.Array) else x for x in outputs]

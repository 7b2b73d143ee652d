"""Runs an operation that waits for the device on JAX's own buffers, with no compiled program.

Its sizes may then depend on the data, and a new seed, count or index costs no compilation.
"""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp

from geodet._abi import c
from geodet._abi.loader import HOST
from geodet._frameworks.jax_arrays import Arrays, expect_narrowable, known, ordinal_of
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


def _narrowed(name: str, device: Any, output: Any) -> Any:
    if not isinstance(output, jax.Array):
        return output
    if (dtype := jax.dtypes.canonicalize_dtype(output.dtype)) != output.dtype:
        with enable_x64(True):
            # Rows, and counts of rows, are below 2^31. Offsets rise, so only their end may not be.
            last = jax.device_get(output.reshape(-1)[-1:]) if "offsets" in name else None
            output = output.astype(dtype)
        if last is not None:
            expect_narrowable(name, last)
    return output if device is None else jax.device_put(output, device)


def compute(operation: Operation, arrays: Sequence[Any], settings: Any) -> Any:
    """None of the arrays is abstract. The results are on the first one's first device."""
    with jax.ensure_compile_time_eval():  # type: ignore[no-untyped-call]
        arrays = [jnp.asarray(known(x)) if isinstance(x, jax.Array) else x for x in arrays]
    device = min(arrays[0].sharding.addressable_devices, key=lambda one: one.id)
    committed = any(getattr(array, "committed", False) for array in arrays)
    with jax.ensure_compile_time_eval(), jax.default_device(device):  # type: ignore[no-untyped-call]
        arrays = [
            jax.device_put(x, device) if isinstance(x, jax.Array) and x.devices() != {device} else x
            for x in arrays
        ]
        with enable_x64(True):
            found = operation.compute(_InMemory(ordinal_of(device)), *arrays, settings)
        narrowed = functools.partial(_narrowed, device=device if committed else None)
        if not isinstance(found, tuple):
            return narrowed(operation.outputs[0], output=found)
        return tuple(
            narrowed(name, output=x) for name, x in zip(operation.outputs, found, strict=True)
        )

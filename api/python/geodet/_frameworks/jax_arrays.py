"""What the adapter's three views of JAX's arrays share: traced, recorded and in memory."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from geodet._abi.loader import HOST
from geodet._errors import ArgumentError, UnsupportedError
from geodet._frameworks.jax_shards import whole
from geodet._ops.call import name_of
from geodet._ops.framework import Array, Framework


def available(dtype: Any) -> np.dtype[Any]:
    """Without jax_enable_x64, a 64-bit dtype becomes its 32-bit one."""
    narrowed: np.dtype[Any] = jax.dtypes.canonicalize_dtype(jnp.dtype(dtype))
    return narrowed


def has_64_bits() -> bool:
    return available(np.float64) == np.float64


def known(array: Array) -> Array:
    """Its values, which jax.grad has too; or None, as under jax.jit and jax.vmap."""
    return array.to_concrete_value() if isinstance(array, jax.core.Tracer) else array


def expect_narrowable(name: str, numbers: Array) -> None:
    """JAX would let whole numbers wrap."""
    dtype = available(numbers.dtype)
    if dtype.kind in "iu" and dtype != numbers.dtype and numbers.size:
        for extreme in int(numbers.min()), int(numbers.max()):
            if not np.iinfo(dtype).min <= extreme <= np.iinfo(dtype).max:
                raise ArgumentError(
                    f"{name} holds {extreme}, which does not fit in {dtype}; set jax_enable_x64"
                )


def ordinal_of(device: Any) -> int:
    if device.platform == "cpu":
        return HOST
    if "cuda" not in device.client.platform_version.lower():
        raise UnsupportedError(f"an array is on {device}, expected the CPU or a CUDA device")
    return int(device.local_hardware_id)


class Arrays(Framework):
    name, xp = "JAX", jnp
    takes_numpy = True

    def owns(self, value: object) -> bool:
        return isinstance(value, jax.Array)

    def dtype(self, array: Array) -> str:
        return name_of(array.dtype) if isinstance(array.dtype, np.dtype) else str(array.dtype)

    def contiguous(self, array: Array, dtype: str) -> Array:
        if self.dtype(array) == dtype:
            return array
        return jax.lax.convert_element_type(array, available(dtype))

    def copy(self, array: Array) -> Array:
        return jnp.copy(array)  # the caller may donate its own

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return jnp.zeros(tuple(shape), available(dtype))

    def arange(self, count: int, dtype: str, like: Array) -> Array:
        return jnp.arange(count, dtype=available(dtype))

    def upload(self, values: Array, like: Array = None) -> Array:
        return values if like is None else self.take("an array", values)

    def take(self, name: str, values: Array) -> Array:
        if not jnp.issubdtype(values.dtype, jnp.number) and values.dtype != bool:
            raise ArgumentError(f"{name} has dtype {values.dtype}, expected numbers")
        expect_narrowable(name, values)
        # A copy, since JAX may read it later. Also mends FITS's big-endian arrays.
        values = values.astype(available(values.dtype.newbyteorder("=")))
        with self.at_once():
            return jnp.asarray(values)

    def download(self, array: Array) -> Array:
        return np.asarray(known(array))

    def stream(self, device: int) -> int:
        return 0

    def is_capturing(self, device: int) -> bool:
        return False

    def is_abstract(self, array: Array) -> bool:
        return known(array) is None

    @staticmethod
    def at_once() -> contextlib.AbstractContextManager[Any]:
        return jax.ensure_compile_time_eval()

    def may_differentiate(self, array: Array) -> bool:
        return isinstance(array, jax.core.Tracer)

    def constant(self, array: Array) -> Array:
        return jax.lax.stop_gradient(array)

    def map_items(self, function: Callable[..., Any], arrays: Sequence[Array]) -> Any:
        return jax.lax.map(lambda items: function(*items), tuple(map(whole, arrays)))

"""From a description to one of XLA's custom calls.

The description's `compute` runs once, on tracers. Its array arithmetic joins XLA's program, and its
C call is recorded instead of made.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.interpreters import mlir

from geodet._abi import c, xla
from geodet._abi.loader import HOST
from geodet._abi.recordings import Recording, key_of, slot_address
from geodet._errors import UnsupportedError
from geodet._frameworks import jax_shards
from geodet._frameworks.jax_arrays import Arrays, ordinal_of
from geodet._frameworks.jax_signatures import Signature
from geodet._frameworks.jax_versions import enable_x64
from geodet._ops.framework import Array, Framework, Shape

for _platform, _handler in xla.HANDLERS.items():
    jax.ffi.register_ffi_target("geodet", jax.ffi.pycapsule(_handler), platform=_platform)


@dataclass(eq=False)
class _Unwritten:
    """A result or a workspace, which the custom call will give."""

    shape: Shape
    dtype: np.dtype[Any]

    @property
    def ndim(self) -> int:
        return len(self.shape)


class _Recorder(Arrays):
    def __init__(self, tracing: Framework, ordinal: int) -> None:
        self._tracing, self._ordinal = tracing, ordinal
        self._slots: list[Any] = []
        self._recording: Recording | None = None

    def apply(self, operation: Any, *arguments: Any) -> Any:
        return self._tracing.apply(operation, *arguments)

    def device(self, array: Array) -> int:
        return self._ordinal

    def copy(self, array: Array) -> Array:
        return array

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        self._slots.append(_Unwritten(tuple(shape), jnp.dtype(dtype)))
        return self._slots[-1]

    def _slot_of(self, array: Array) -> int:
        for slot, held in enumerate(self._slots):
            if held is array:
                return slot
        self._slots.append(array)
        return len(self._slots) - 1

    def pointer(self, array: Array) -> int:
        return slot_address(self._slot_of(array))

    def upload(self, values: Array, like: Array = None) -> Array:
        address, slot = values.__array_interface__["data"][0], len(self._slots)
        if self._recording and self._recording.deliver(address, values.nbytes, slot):
            return self.empty(values.shape, values.dtype, like)
        return super().upload(values, like)

    def options(self, *fields: Any) -> c.Call:
        options = c.Call(*fields)
        options.intercept = self._record
        return options

    def _record(self, function: Any, arguments: tuple[Any, ...]) -> int:
        if self._recording:
            raise UnsupportedError(f"{function.__name__} is a second C call in one operation")
        self._recording = Recording(function, arguments, self._ordinal)
        return 0

    def finish(self, outputs: Sequence[Any], description: str) -> list[Array]:
        """Emits the custom call, and gives the outputs with their values."""
        if self._recording is None:
            return list(outputs)
        written = [x for x in self._slots if isinstance(x, _Unwritten)]
        read = [x for x in self._slots if not isinstance(x, _Unwritten)]
        buffers = [(x.shape, str(x.dtype)) for x in read + written]
        key = key_of(f"{description} {self._ordinal == HOST} {buffers}".encode())
        self._recording.keep(key, [self._slot_of(x) for x in read + written])
        types = [jax.ShapeDtypeStruct(x.shape, x.dtype) for x in written]
        values = dict(
            zip(map(id, written), jax.ffi.ffi_call("geodet", types)(*read, key=key), strict=True)
        )
        return [values.get(id(x), x) for x in outputs]


def _ordinal_for(platform: str) -> int:
    """Where plans are made now. The handler makes those of another GPU when it first runs there."""
    if platform == "cpu":
        return HOST
    chosen = getattr(jax.config, "jax_default_device", None)
    if getattr(chosen, "platform", None) != "gpu":
        chosen = jax.local_devices(backend=platform)[0]
    return ordinal_of(chosen)


def lower(framework: Framework, platform: str, ctx: Any, *values: Any, signature: Signature) -> Any:
    dtypes = [aval.dtype for aval in ctx.avals_out]

    def on_one_device(*operands: Array) -> list[Array]:
        recorder = _Recorder(framework, _ordinal_for(platform))
        found = signature.operation.compute(recorder, *signature.arguments(operands))
        description = f"{signature.describe()} {[(x.shape, str(x.dtype)) for x in operands]}"
        outputs = recorder.finish(found if isinstance(found, tuple) else (found,), description)
        return [output.astype(dtype) for output, dtype in zip(outputs, dtypes, strict=True)]

    # The library takes and gives some arrays only in 64 bits.
    with enable_x64(True):
        run = jax_shards.over_batch(on_one_device, signature, ctx.avals_in)
        return mlir.lower_fun(run, multiple_results=True)(ctx, *values)


def refuse(ctx: Any, *values: Any, signature: Signature) -> Any:
    platforms = " and ".join(ctx.module_context.platforms)
    raise UnsupportedError(f"JAX is compiling for {platforms}, expected cpu or cuda")

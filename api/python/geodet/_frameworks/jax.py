"""JAX's arrays and tracers. Importing this registers the primitives, and starts no device."""

from typing import Any

import jax
import numpy as np

from geodet._abi.loader import HOST
from geodet._errors import UnsupportedError
from geodet._frameworks import jax_in_memory, jax_shards
from geodet._frameworks.jax_arrays import Arrays, has_64_bits
from geodet._frameworks.jax_primitives import Primitives
from geodet._frameworks.jax_signatures import OPERAND, Constant, Signature
from geodet._frameworks.jax_versions import vary, varying_axes
from geodet._ops.framework import Array
from geodet._ops.operation import Counted, Operation

_NOT_FOR_POLYGONS = (
    "polygon joins and quadtrees do not take JAX arrays; pass a NumPy array, or on a GPU "
    "a CuPy array or a PyTorch tensor, which from_dlpack makes with no copy"
)


def _as_returned(outputs: list[Array]) -> Any:
    return tuple(outputs) if len(outputs) > 1 else outputs[0]


class Jax(Arrays):
    def __init__(self) -> None:
        self._primitives = Primitives(self)

    def apply(self, operation: Any, *arguments: Any) -> Any:
        *arrays, settings = arguments
        if operation.differentiable:  # it reads none of them on the host
            arrays = [self.upload(x, x) if isinstance(x, np.ndarray) else x for x in arrays]
        operands = [array for array in arrays if self.owns(array)]
        if cause := self._why_never_traced(operation, arguments):
            if any(map(self.is_abstract, operands)):
                raise UnsupportedError(
                    f"{cause} under jax.jit, vmap, scan, checkpoint or shard_map; call it outside"
                )
            return _as_returned(jax_in_memory.compute(operation, arrays, settings))
        places = (
            None if x is None else OPERAND if self.owns(x) else Constant.of(x) for x in arrays
        )
        signature = Signature(operation, settings, tuple(places), has_64_bits())
        axes = frozenset().union(*(varying_axes(jax.typeof(operand)) for operand in operands))
        aligned = jax_shards.aligned(signature, [vary(operand, axes) for operand in operands])
        return _as_returned(self._primitives.call.bind(*aligned, signature=signature))

    def _why_never_traced(self, operation: Operation, arguments: Any) -> str | None:
        if operation.results_on_host:
            return "an index cannot be built"
        counted = operation.name is None or isinstance(operation, Counted)
        if counted or (operation.waits and self._lacks_a_length(operation, arguments)):
            return "the size of the result depends on the data, so this cannot run"
        return None

    def _lacks_a_length(self, operation: Operation, arguments: Any) -> bool:
        return any(None in shape for shape, _ in operation.results(self, *arguments))

    def device(self, array: Array) -> int:
        """XLA places a call, and moves what it needs."""
        return HOST

    def pointer(self, array: Array) -> int:
        raise UnsupportedError(_NOT_FOR_POLYGONS)

    def in_memory(self, name: str, array: Array) -> Array:
        raise UnsupportedError(f"{name} is a JAX array, and {_NOT_FOR_POLYGONS}")


JAX = Jax()

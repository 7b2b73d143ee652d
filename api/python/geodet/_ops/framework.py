"""What a description may ask of an array framework. geodet._frameworks has the answers."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from geodet._abi import c
from geodet._errors import ArgumentError

Array: TypeAlias = Any
"""A NumPy array, a PyTorch tensor, a CuPy array or a JAX array."""
Shape: TypeAlias = tuple[int, ...]


class Framework(ABC):
    """The defaults are for one that neither differentiates nor compiles."""

    name: str
    xp: Any
    """Its module, for the functions that all have under NumPy's names, such as `where`."""
    memory_errors: tuple[type[Exception], ...] = (MemoryError,)
    """What `empty` raises when the device is full."""
    takes_numpy = False
    """Whether NumPy arrays and lists may stand beside its own in a call."""
    options: Callable[..., c.Call] = c.Call
    """Makes the last argument of a C call from its fields."""

    def apply(self, operation: Any, *arguments: Any) -> Any:
        """Calls an `Operation` on its arrays and then its settings."""
        return operation.compute(self, *arguments)

    @abstractmethod
    def owns(self, value: object) -> bool: ...

    def expect_beside(
        self, name: str, array: Array, owner: "Framework", first_name: str, first: Array
    ) -> None:
        """That it can be in one call with `first`, which is this framework's."""
        if owner is not self:
            raise ArgumentError(
                f"{name} is a {owner.name} array, but {first_name} is a {self.name} one"
            )

    @abstractmethod
    def dtype(self, array: Array) -> str:
        """NumPy's name for it."""

    def exact_dtype(self, array: Array) -> Any:
        """What `contiguous` and `empty` need to keep any dtype, even one that has no name."""
        return self.dtype(array)

    def native_dtype(self, array: Array) -> Any:
        """The same in the machine's byte order, which is how the library writes numbers."""
        return self.dtype(array)

    @abstractmethod
    def device(self, array: Array) -> int: ...

    @abstractmethod
    def contiguous(self, array: Array, dtype: str) -> Array:
        """The array itself if the library can read it as `dtype`; otherwise a copy."""

    def converted(self, array: Array, dtype: str) -> Array:
        """Likewise, but with any strides. None stays None."""
        same = array is None or self.dtype(array) == dtype
        return array if same else self.contiguous(array, dtype)

    def moveaxis(self, array: Array, source: int, target: int) -> Array:
        return self.xp.moveaxis(array, source, target)

    def strides(self, array: Array) -> Sequence[int] | None:
        """In any unit. None where arrays have no layout that a caller chooses."""
        return None

    def permuted(self, array: Array, axes: Sequence[int]) -> Array:
        return self.xp.transpose(array, axes)

    def concatenate(self, parts: Sequence[Array], axis: int) -> Array:
        return self.xp.concatenate(parts, axis)

    def copy(self, array: Array) -> Array:
        return array.copy()

    @abstractmethod
    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        """From the framework's allocator, on the device of `like`."""

    @abstractmethod
    def arange(self, count: int, dtype: str, like: Array) -> Array: ...

    @abstractmethod
    def upload(self, values: Array, like: Array = None) -> Array:
        """A NumPy array on the device of `like`, once it is there; or its memory, on the host."""

    def take(self, name: str, values: Array) -> Array:
        """A NumPy array as its own, for a framework that `takes_numpy`."""
        raise NotImplementedError

    def moved(self, array: Array, like: Array) -> Array:
        """From the host to the device of `like`, with its derivatives."""
        return array

    @abstractmethod
    def download(self, array: Array) -> Array:
        """As a NumPy array, which may share its memory. It waits for a GPU."""

    # Memory and streams, for the C call.

    @abstractmethod
    def pointer(self, array: Array) -> int: ...

    def memory(self, array: Array) -> tuple[Array, int, int]:
        """The array or a contiguous copy, with its pointer and its device."""
        array = self.contiguous(array, self.dtype(array))
        return array, self.pointer(array), self.device(array)

    def in_memory(self, name: str, array: Array) -> Array:
        """Without its derivatives, for a call that the framework does not see."""
        return array

    @abstractmethod
    def stream(self, device: int) -> int: ...

    @abstractmethod
    def is_capturing(self, device: int) -> bool: ...

    # Tracing.

    def may_differentiate(self, array: Array) -> bool:
        return False

    def constant(self, array: Array) -> Array:
        """The same values, with no derivative."""
        return array

    def with_derivatives_of(self, values: Array, source: Array) -> Array:
        return values - self.xp.nan_to_num(self.constant(source) - source)

    def can_look(self, array: Array) -> bool:
        """Whether its values can be read with no wait, and no trace depending on them."""
        return False

    def is_abstract(self, array: Array) -> bool:
        """Whether it has no values until a compiled program runs."""
        return False

    def at_once(self) -> contextlib.AbstractContextManager[Any]:
        """Within it, arithmetic on arrays that have values gives values, even in a trace."""
        return contextlib.nullcontext()

    def map_items(self, function: Callable[..., Any], arrays: Sequence[Array]) -> Any:
        """Calls it along the arrays' first axis, and stacks each of its results."""
        size = arrays[0].shape[0]
        if size:
            items = [function(*(array[item] for array in arrays)) for item in range(size)]
        else:  # an empty batch takes its result's shape from an item of zeros
            items = [function(*(array.sum(0, dtype=array.dtype) for array in arrays))]
        if not isinstance(items[0], tuple):
            return self.xp.stack(items)[:size]
        return tuple(self.xp.stack(parts)[:size] for parts in zip(*items, strict=True))

    def is_symbolic(self, number: object) -> bool:
        """Whether reading it would make a compiler start anew for each value."""
        return False

    def traced(self, numbers: Any) -> Any:
        """A number or a list that a compiler must not read, as a host array. Others stay."""
        return numbers

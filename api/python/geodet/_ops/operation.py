"""What describes an operation: its arguments, results, C call, derivatives and batching."""

import ctypes
from collections.abc import Callable, Collection, Sequence
from types import SimpleNamespace
from typing import Annotated, Any, ClassVar, NamedTuple, TypeAlias

from geodet._errors import UnsupportedError
from geodet._ops.call import Call
from geodet._ops.framework import Array, Framework, Shape

Size: TypeAlias = Annotated[int, "symbolic"]
"""A setting that a compiler need not specialise on."""
Results: TypeAlias = Sequence[tuple[Sequence[int], Any]]
Gradients: TypeAlias = dict[str, Array]
Axes: TypeAlias = Sequence[int | None]


class Backend(NamedTuple):
    backend: str | None


class Saved(SimpleNamespace):
    """What a derivative knows of a call. The arrays that it `keeps` are attributes too."""

    settings: Any
    needed: Collection[str]
    """The arrays whose gradients are wanted."""
    shapes: dict[str, Shape]
    dtypes: dict[str, str]


class Operation:
    """Its arguments are its arrays and then one tuple of settings. Each subclass has one instance.

    The methods take the framework first, and use only what `Framework` offers and other operations.
    """

    name: str | None = None
    """By which a framework can trace it, and exported programs know it. One without has objects
    among its settings or results, and runs only on arrays in memory."""
    arrays: tuple[str, ...]
    """The results are on the first one's device. A name that ends in "?" may be None. Without
    derivatives, one that is read on the host may also be any sequence of numbers."""
    settings: Any = Backend
    outputs: tuple[str, ...] = ("result",)
    differentiable = True
    """Whether the first output is. The others never are."""
    keeps: tuple[str, ...] = ()
    """The arrays and outputs that its derivatives read."""
    keeps_only_for: ClassVar[dict[str, str]] = {}
    """Those that only one array's gradient reads. They are None where that is not needed."""
    keeps_shapes = False
    """Whether its derivatives read the shapes or dtypes of arrays that it does not keep."""
    waits = False
    """Whether it waits for the GPU, so that a CUDA graph cannot hold it."""
    results_on_host = False

    def __init__(self) -> None:
        self.names = tuple(name.removesuffix("?") for name in self.arrays)

    def __call__(self, framework: Framework, *arguments: Any) -> Any:
        return framework.apply(self, *arguments)

    def results(self, *arguments: Any, **_: Any) -> Results:
        """(framework, *arguments): each output's shape and dtype, from those of the arrays.

        A length that depends on their values is None. All such lengths are the same.
        """
        raise NotImplementedError

    def launch(self, *arguments: Any, **_: Any) -> None:
        """(call, *outputs, *arguments): the C call."""
        raise NotImplementedError

    def compute(self, framework: Framework, /, *arguments: Any, **_: Any) -> Any:
        """The outputs, for arrays in memory."""
        like, outputs = arguments[0], []
        for shape, dtype in self.results(framework, *arguments):
            outputs.append(framework.empty(shape, dtype, like))
        self.launch(Call(framework, like), *outputs, *arguments)
        return tuple(outputs) if len(outputs) > 1 else outputs[0]

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        """From the first output's gradient to those of the arrays, by name."""
        raise NotImplementedError

    def jvp(self, framework: Framework, saved: Saved, /, *tangents: Any, **_: Any) -> Array:
        """From a tangent for each array to that of the first output."""
        raise NotImplementedError

    def batch(
        self, framework: Framework, size: int, axes: Axes, /, *arguments: Any, **_: Any
    ) -> Any:
        """The outputs for arrays that have a further axis at `axes`, and where the outputs have it.

        By default it calls the operation for each item.
        """
        mapped = {
            place: framework.moveaxis(arguments[place], axis, 0)
            for place, axis in enumerate(axes)
            if axis is not None
        }

        def of_item(*items: Array) -> Any:
            given = dict(enumerate(arguments)) | dict(zip(mapped, items, strict=True))
            return self(framework, *given.values())

        return framework.map_items(of_item, list(mapped.values())), 0

    def sharing_a_batch(self, *arguments: Any, **_: Any) -> Collection[str]:
        """(*arguments): the arrays whose first axis is that of the outputs, with independent items.

        They include the first array, or there are none. Devices can then share the batch out.
        """
        return ()


def batch_first(framework: Framework, array: Array, axis: int | None, size: int) -> Array:
    """With the mapped axis in front, whether it had one or not."""
    xp = framework.xp
    return (
        xp.broadcast_to(array, (size, *array.shape))
        if axis is None
        else framework.moveaxis(array, axis, 0)
    )


def batch_expanded(framework: Framework, array: Array, axis: int | None, shape: Shape) -> Array:
    """Expanded to `shape`, whose first axis is the mapped one."""
    array = batch_first(framework, array, axis, shape[0])
    return framework.xp.broadcast_to(
        array[(slice(None), *(None,) * (len(shape) - array.ndim))], shape
    )


class Batched(Operation):
    """One whose arrays may all have more axes in front."""

    def batch(
        self, framework: Framework, size: int, axes: Axes, /, *arguments: Any, **_: Any
    ) -> Any:
        *arrays, settings = arguments
        fronted = (
            None if array is None else batch_first(framework, array, axis, size)
            for array, axis in zip(arrays, axes, strict=True)
        )
        return self(framework, *fronted, settings), 0


class Linear(Batched):
    """One that is linear in its first array, keeps the others, and is its own transpose's kind."""

    def transposed(self, settings: Any) -> Any:
        raise NotImplementedError

    def _again(self, framework: Framework, saved: Saved, first: Array, settings: Any) -> Array:
        outputs = self(framework, first, *[getattr(saved, name) for name in self.keeps], settings)
        return outputs[0] if len(self.outputs) > 1 else outputs

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        settings = self.transposed(saved.settings)
        return {self.names[0]: self._again(framework, saved, gradient, settings)}

    def jvp(self, framework: Framework, saved: Saved, /, *tangents: Any, **_: Any) -> Array:
        return self._again(framework, saved, tangents[0], saved.settings)


class Counted(Operation):
    """One that has no derivative, and waits to learn a length of its results."""

    differentiable = False
    waits = True

    def batch(self, *_: Any, **__: Any) -> Any:
        raise UnsupportedError(
            f"the size of what {self.name} gives depends on the data, so it cannot be mapped; "
            "give it the whole batch"
        )


def count_pairs(
    call: Call, rows: int, count: Callable[..., None], *first: Any, last: tuple[Any, ...] = ()
) -> tuple[Array, int]:
    """Where each row's pairs start, and their total, which it waits for.

    `count` is in C. `last` is what follows the total, if that is more than a plain call's options.
    """
    offsets, total = call.framework.empty((rows + 1,), "int64", call.like), ctypes.c_int64()
    count(*first, call.array("offsets", offsets), total, *(last or (call.options(),)))
    return offsets, total.value

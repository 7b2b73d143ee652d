"""PyTorch's tensors. Importing this defines the operators, and does not load the compiler."""

from collections.abc import Sequence
from typing import Any

import torch

from geodet._abi.loader import HOST
from geodet._errors import ArgumentError
from geodet._frameworks import torch_private as private
from geodet._frameworks.torch_operators import are_plain, need_derivatives, register, traced
from geodet._ops.catalogue import OPERATIONS
from geodet._ops.framework import Array, Framework

_NAMES = {
    dtype: str(dtype).removeprefix("torch.")
    for dtype in vars(torch).values()
    if isinstance(dtype, torch.dtype)
}
DTYPES = {name: dtype for dtype, name in _NAMES.items()}
_is_exporting = getattr(torch.compiler, "is_exporting", torch.compiler.is_compiling)  # from 2.7


class Torch(Framework):
    name, xp = "PyTorch", torch
    memory_errors = (torch.cuda.OutOfMemoryError,)

    def __init__(self) -> None:
        self._functions = {operation: register(self, operation) for operation in OPERATIONS}

    def apply(self, operation: Any, *arguments: Any) -> Any:
        return self._functions[operation](*arguments)

    def owns(self, value: object) -> bool:
        return isinstance(value, torch.Tensor)

    def expect_beside(
        self, name: str, array: Array, owner: Framework, first_name: str, first: Array
    ) -> None:
        if owner is not self or array.device != first.device:
            expect_tensor_beside(name, array, first)

    def dtype(self, array: Array) -> str:
        return _NAMES[array.dtype]

    device = staticmethod(torch.Tensor.get_device)  # type: ignore[assignment]

    def contiguous(self, array: Array, dtype: str) -> Array:
        if array.dtype is not DTYPES[dtype]:
            array = array.to(DTYPES[dtype])
        return array.contiguous()

    def converted(self, array: Array, dtype: str) -> Array:
        return array if array is None or array.dtype is DTYPES[dtype] else array.to(DTYPES[dtype])

    def moveaxis(self, array: Array, source: int, target: int) -> Array:
        return array.movedim(source, target)  # vmap has no rule under the other name

    def strides(self, array: Array) -> Sequence[int] | None:
        return array.stride() if array.layout is torch.strided else None

    def permuted(self, array: Array, axes: Sequence[int]) -> Array:
        return array.permute(*axes)

    def copy(self, array: Array) -> Array:
        return array.clone()

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return like.new_empty(size=shape, dtype=DTYPES[dtype])  # the keyword parses faster

    def arange(self, count: int, dtype: str, like: Array) -> Array:
        return torch.arange(count, dtype=DTYPES[dtype], device=like.device)

    def upload(self, values: Array, like: Array = None) -> Array:
        return torch.from_numpy(values).to("cpu" if like is None else like.device)

    def moved(self, array: Array, like: Array) -> Array:
        return array.to(like.device)

    def download(self, array: Array) -> Array:
        return (array.float() if array.dtype is torch.bfloat16 else array).numpy(force=True)

    pointer = staticmethod(torch.Tensor.data_ptr)  # type: ignore[assignment]

    def memory(self, array: Array) -> tuple[Array, int, int]:
        array = array.contiguous()
        return array, array.data_ptr(), array.get_device()

    def in_memory(self, name: str, array: Array) -> Array:
        return with_memory(name, array).detach().resolve_conj().resolve_neg()

    def stream(self, device: int) -> int:
        return 0 if device == HOST else private.raw_stream(device)

    def is_capturing(self, device: int) -> bool:
        if device == torch.cuda.current_device():
            return bool(torch.cuda.is_current_stream_capturing())
        with torch.cuda.device(device):
            return bool(torch.cuda.is_current_stream_capturing())

    def may_differentiate(self, array: Array) -> bool:
        # An exported program may be given tensors that need them, whatever its example was.
        return private.transforms_are_active() or need_derivatives((array,)) or _is_exporting()

    def constant(self, array: Array) -> Array:
        return array.detach()

    def can_look(self, array: Array) -> bool:
        return array.is_cpu and are_plain((array,))

    def is_symbolic(self, number: object) -> bool:
        return isinstance(number, torch.SymInt)

    traced = staticmethod(traced)


TORCH = Torch()


def expect_tensor_beside(name: str, value: object, first: torch.Tensor) -> None:
    if not isinstance(value, torch.Tensor):
        raise ArgumentError(f"{name} is a {type(value).__name__}, expected a tensor like the input")
    if value.device != first.device:
        raise ArgumentError(f"{name} is on {value.device}, expected {first.device} like the input")


def with_memory(name: str, tensor: torch.Tensor) -> torch.Tensor:
    """For a call that is no operator. Other tensors have a `data_ptr` too, which leads nowhere."""
    if not (tensor.is_cpu or tensor.is_cuda):
        raise ArgumentError(f"{name} is on {tensor.device}, expected the CPU or a CUDA device")
    wraps = type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    if wraps or not private.has_storage(tensor):
        raise ArgumentError(
            f"{name} is a {type(tensor).__name__} with no dense memory of its own, expected one "
            "that is not sparse, fake, wrapped or under torch.func"
        )
    if private.is_zero_tensor(tensor):
        return torch.zeros(tensor.shape, dtype=tensor.dtype, device=tensor.device)
    return tensor

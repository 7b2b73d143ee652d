"""PyTorch as an array framework. It is outside geodet.torch, which loads PyTorch's compiler."""

from collections.abc import Sequence
from typing import Any

import torch

from geodet._arrays import Array, Framework
from geodet._errors import ArgumentError
from geodet._library import HOST

_NAMES = {
    dtype: str(dtype).removeprefix("torch.")
    for dtype in vars(torch).values()
    if isinstance(dtype, torch.dtype)
}
DTYPES = {name: dtype for dtype, name in _NAMES.items()}


def _public_stream(device: int) -> int:
    return int(torch.cuda.current_stream(device).cuda_stream)


# What Triton uses: it saves making a Stream object, which is a tenth of a small transform's time.
_raw_stream = getattr(torch._C, "_cuda_getCurrentRawStream", _public_stream)


class Torch(Framework):
    @property
    def module(self) -> Any:
        return torch

    def dtype(self, array: Array) -> str:
        return _NAMES[array.dtype]

    def device(self, array: Array) -> int:
        device: int = array.get_device()
        return device

    def pointer(self, array: Array) -> int:
        pointer: int = array.data_ptr()
        return pointer

    def contiguous(self, array: Array, dtype: str) -> Array:
        if array.dtype is not DTYPES[dtype]:
            array = array.to(DTYPES[dtype])
        return array.contiguous()

    def empty(self, shape: Sequence[int], dtype: str, like: Array) -> Array:
        return like.new_empty(size=shape, dtype=DTYPES[dtype])  # the keyword parses faster

    def arange(self, count: int, like: Array) -> Array:
        return torch.arange(count, dtype=torch.float64, device=like.device)

    def upload(self, values: Array, like: Array) -> Array:
        return torch.from_numpy(values).to(like.device)

    def stream(self, device: int) -> int:
        return 0 if device == HOST else int(_raw_stream(device))

    def is_capturing(self, device: int) -> bool:
        if device == torch.cuda.current_device():
            return bool(torch.cuda.is_current_stream_capturing())
        with torch.cuda.device(device):
            return bool(torch.cuda.is_current_stream_capturing())


TORCH = Torch()


def in_memory(name: str, tensor: torch.Tensor) -> torch.Tensor:
    """For a call that is no operator. Other tensors have a `data_ptr` too, which leads nowhere."""
    wraps = type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    if wraps or not torch._C._has_storage(tensor):
        raise ArgumentError(
            f"{name} is a {type(tensor).__name__} with no dense memory of its own, expected one "
            "that is not sparse, fake, wrapped or under torch.func"
        )
    if tensor._is_zerotensor():  # autograd's stand-in for zeros
        return torch.zeros(tensor.shape, dtype=tensor.dtype, device=tensor.device)
    return tensor


def expect_tensor_beside(name: str, value: object, first: torch.Tensor) -> None:
    if not isinstance(value, torch.Tensor):
        raise ArgumentError(f"{name} is a {type(value).__name__}, expected a tensor like the input")
    if value.device != first.device:
        raise ArgumentError(f"{name} is on {value.device}, expected {first.device} like the input")


def has_derivatives(tensor: torch.Tensor) -> bool:
    forward_mode: Any = torch.autograd.forward_ad
    return tensor.requires_grad or forward_mode.unpack_dual(tensor).tangent is not None

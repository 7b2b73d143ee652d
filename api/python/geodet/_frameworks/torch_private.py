"""Every name of PyTorch's that is not public. tests/python/test_torch_private.py watches each."""

from typing import Any

import torch
from torch import _subclasses
from torch.autograd import forward_ad
from torch.utils import _pytree

_C: Any = torch._C

pytree = _pytree
FakeTensor = _subclasses.FakeTensor
has_storage = _C._has_storage
is_zero_tensor = torch.Tensor._is_zerotensor
"""Autograd's stand-in for zeros, which has no memory."""
transforms_are_active = _C._are_functorch_transforms_active
below_autograd = _C._AutoDispatchBelowAutograd
forward_mode = forward_ad._set_fwd_grad_enabled
TRANSFORM_KEY = "FuncTorchDynamicLayerFrontMode"
"""The dispatch key of a kernel that runs before all of torch.func's transforms."""
_dispatch_modes, _function_modes = _C._len_torch_dispatch_stack, _C._len_torch_function_stack
_jit_is_tracing = _C._is_tracing


def is_watched() -> bool:
    """Whether a mode or a tracer wants to see each operator."""
    return bool(_dispatch_modes() or _function_modes() or _jit_is_tracing())


def forward_mode_is_on() -> bool:
    return forward_ad._current_level >= 0


def base_of(tensor: torch.Tensor) -> torch.Tensor:
    """What it is a view of, or itself."""
    return tensor if tensor._base is None else tensor._base


def store_of(group: Any) -> Any:
    """The key-value store of a process group."""
    return torch.distributed.distributed_c10d._get_process_group_store(group)


def group_named(name: str) -> Any:
    return _C._distributed_c10d._resolve_process_group(name)


def has_multicast(gpu: int) -> bool:
    """Whether NVLink SHARP is there."""
    memory = _C._distributed_c10d._SymmetricMemory
    return bool(memory.has_multicast_support(_C._autograd.DeviceType.CUDA, gpu))


def keep_in_order(operator: Any) -> None:
    """Compilers then neither drop its calls nor reorder them."""
    from torch._higher_order_ops import effects

    effects._register_effectful_op(operator, effects._EffectType.ORDERED)
    # PyTorch 2.7 would drop the end of each chain of such calls, and then all of it.
    torch.fx.node.has_side_effect(torch.ops.prims._sink_tokens.default)


# What Triton uses: it saves making a Stream object, which is a tenth of a small transform's time.
# Builds without CUDA lack it.
raw_stream: Any = getattr(_C, "_cuda_getCurrentRawStream", None)

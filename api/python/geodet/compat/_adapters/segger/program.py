"""What Segger's commands set up: memory, seeds, the trainer, and reading a checkpoint."""

import contextlib
import importlib
import random
from functools import partial
from pathlib import PosixPath
from typing import Any

import torch

from geodet.compat._adapters.segger.changing import replaces, wraps
from geodet.compat._redirect.replacing import Function, serving
from geodet.compat.segger import launch

trainer = serving("segger.Trainer", launch.trainer)


def memory(module: Any) -> None:
    @replaces(module)
    def configure_memory(force: bool = False) -> None:
        """geodet's arrays are PyTorch's, so there is no second allocator to share a pool with."""

    def free_mem_str() -> str:
        if not torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
            return "GPU: not in use"
        device = launch.own_device()
        now, most = torch.cuda.memory_allocated(device), torch.cuda.max_memory_allocated(device)
        return f"GPU: {now / 1e9:.2f} GB, at most {most / 1e9:.2f} GB"

    module.free_mem_str = free_mem_str


def seeds(_: Any) -> None:
    """Only for the command line. A program that imports Segger keeps its own."""
    random.seed(launch.seed())
    torch.manual_seed(launch.seed())


def checkpoints(module: Any) -> None:
    @wraps(module)
    def run_prediction_only(theirs: Function, *arguments: Any, **keywords: Any) -> Any:
        with contextlib.ExitStack() as stack:
            # From 2.6, PyTorch loads only listed types, and Segger's checkpoints hold these too.
            stack.enter_context(
                torch.serialization.safe_globals([PosixPath, torch.nn.UninitializedParameter])
            )
            # Otherwise every rank would load the weights onto the GPU that saved them.
            for owner in (
                importlib.import_module("segger.data").ISTDataModule,
                importlib.import_module("segger.models").LitISTEncoder,
            ):
                owner.load_from_checkpoint = partial(owner.load_from_checkpoint, map_location="cpu")
                stack.callback(delattr, owner, "load_from_checkpoint")
            return theirs(*arguments, **keywords)

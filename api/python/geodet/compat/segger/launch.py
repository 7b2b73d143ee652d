"""This process's place among the ranks, its device and its seed, from the environment."""

import os
import signal
from typing import Any, NamedTuple

import torch

from geodet._context import backends
from geodet.compat.segger.errors import SetupError


class Layout(NamedTuple):
    """As Lightning's `Trainer` takes it."""

    devices: int
    num_nodes: int


def _variable(name: str, default: int, least: int = 0) -> int:
    text = os.environ.get(name) or str(default)
    if not text.isdecimal() or not least <= int(text) < 2**32:
        raise SetupError(f"{name} is {text!r}, expected a whole number from {least} to below 2^32")
    return int(text)


def seed() -> int:
    return _variable("GEODET_SEGGER_SEED", 0)


def _node() -> int:
    return _variable("NODE_RANK", _variable("GROUP_RANK", 0))


def is_first() -> bool:
    """Whether this is rank 0, which is known before the ranks have met."""
    return _node() == 0 and _variable("LOCAL_RANK", 0) == 0


def layout(gpus: int) -> Layout:
    """Lightning learns its rank from the environment, but has to be told how many there are."""
    local_rank, node = _variable("LOCAL_RANK", 0), _node()
    world = _variable("WORLD_SIZE", _variable("LOCAL_WORLD_SIZE", max(gpus, 1), 1), 1)
    # With no GPUs to count, take the ranks to be on one node, or on one each.
    per_node = min(gpus, world) if gpus else world if local_rank else 1
    per_node = _variable("LOCAL_WORLD_SIZE", per_node, 1)
    if gpus and max(per_node, local_rank + 1) > gpus:
        raise SetupError(
            f"this node has {max(per_node, local_rank + 1)} ranks and sees {gpus} GPUs, expected "
            "a GPU for each rank; an empty CUDA_VISIBLE_DEVICES runs them on the CPU"
        )
    rank = node * per_node + local_rank
    if world % per_node or local_rank >= per_node or rank >= world:
        raise SetupError(
            f"LOCAL_RANK {local_rank} on node {node} is not among {world} ranks with {per_node} on "
            "each node; set WORLD_SIZE and LOCAL_WORLD_SIZE to those two numbers"
        )
    if rank == 0 and _variable("RANK", 0):
        raise SetupError("RANK is not 0, but NODE_RANK and LOCAL_RANK, which Lightning reads, are")
    return Layout(per_node, world // per_node)


def own_device() -> torch.device:
    """The one that Lightning will give this rank. Segger builds its graphs before that."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    cuda = backends().get("cuda")
    if problem := (cuda.problem if cuda else "it has no cuda back end"):
        raise SetupError(
            f"PyTorch sees a GPU that geodet cannot use ({problem}); "
            "build geodet with CUDA, or set an empty CUDA_VISIBLE_DEVICES to run on the CPU"
        )
    if "LOCAL_RANK" in os.environ:
        return torch.device("cuda", _variable("LOCAL_RANK", 0))
    return torch.device("cuda", torch.cuda.current_device())


def _fail_if_ended(trainer: Any, _: Any, error: BaseException) -> None:
    """After SIGTERM, Lightning exits with 0, which would pass for a finished run."""
    if isinstance(error, SystemExit) and trainer.received_sigterm:
        error.code = 128 + signal.SIGTERM


def trainer(**options: Any) -> Any:
    """Lightning's, over all the ranks that there are."""
    from lightning.pytorch import Trainer
    from lightning.pytorch.callbacks import LambdaCallback

    watcher = LambdaCallback(on_exception=_fail_if_ended)
    callbacks = [*(options.pop("callbacks", None) or ()), watcher]
    return Trainer(**layout(torch.cuda.device_count())._asdict(), callbacks=callbacks, **options)

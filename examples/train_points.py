"""Trains a Point Transformer on several GPUs, or on the CPU if there are none.

python examples/train_points.py --devices 0 1             under geodet's DataParallel
torchrun --nproc-per-node 2 examples/train_points.py      under DistributedDataParallel
"""

import argparse
import os
from collections.abc import Iterator

import torch
import torch.distributed as dist
from torch.nn.functional import cross_entropy
from torch.nn.parallel import DistributedDataParallel

from geodet.torch import DataParallel, PointBatch
from point_model import PointTransformer, make_scene

SCENES = 4  # in a step, over all devices
STEPS = 40


def make_batches(steps: int) -> Iterator[PointBatch]:
    for step in range(steps):
        yield PointBatch.cat(make_scene(step * SCENES + scene) for scene in range(SCENES))


def backpropagate(model: torch.nn.Module, batch: PointBatch, device: torch.device) -> float:
    """Leaves the gradient of the mean loss over the whole batch, and gives this rank's estimate."""
    ranks, rank = (dist.get_world_size(), dist.get_rank()) if dist.is_initialized() else (1, 0)
    own = batch.split(ranks)[rank].to(device)
    # DDP averages over ranks, and they hold different numbers of points.
    loss = cross_entropy(model(own), own.labels, reduction="sum") * ranks / len(batch.points)
    torch.autograd.backward(loss)
    return loss.item()


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a small Point Transformer.")
    parser.add_argument("--devices", type=int, nargs="+", help="GPUs; one may be named twice")
    devices = parser.parse_args().devices
    ordinal = devices[0] if devices else int(os.environ.get("LOCAL_RANK", "0"))
    device = torch.device("cuda", ordinal) if torch.cuda.is_available() else torch.device("cpu")
    if device.type == "cuda":
        torch.cuda.set_device(device)

    torch.manual_seed(0)
    model: torch.nn.Module = PointTransformer().to(device)
    if "RANK" in os.environ and not devices:
        dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
        model = DistributedDataParallel(model)
    else:
        model = DataParallel(model, devices)

    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for step, batch in enumerate(make_batches(STEPS)):
        optimizer.zero_grad()
        loss = backpropagate(model, batch, device)
        optimizer.step()
        if step % 5 == 0 and os.environ.get("RANK", "0") == "0":
            print(f"step {step} on {device}: loss {loss:.3e}")
    if dist.is_initialized():
        dist.destroy_process_group()


if __name__ == "__main__":
    main()

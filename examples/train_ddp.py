"""Trains under DistributedDataParallel, on GPUs if there are any.

torchrun --nproc-per-node 2 examples/train_ddp.py
"""

import os

import torch
import torch.distributed as dist
from torch.nn.functional import mse_loss
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, DistributedSampler

from sphere_model import BATCH, SphereModel, make_dataset


def main() -> None:
    model = SphereModel()  # it belongs to no device yet
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
        dist.init_process_group("nccl")
    else:
        device = torch.device("cpu")
        dist.init_process_group("gloo")

    parallel = DistributedDataParallel(model.to(device))
    optimizer = torch.optim.Adam(parallel.parameters(), lr=0.02)
    dataset = make_dataset(64)
    sampler: DistributedSampler[int] = DistributedSampler(dataset)
    loader = DataLoader(dataset, BATCH, sampler=sampler)
    for epoch in range(8):
        sampler.set_epoch(epoch)
        for features, maps in loader:
            loss = mse_loss(parallel(features.to(device)), maps.to(device))
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
        if dist.get_rank() == 0:
            print(f"epoch {epoch} on {device}: loss {loss.item():.3e}")
    dist.destroy_process_group()


if __name__ == "__main__":
    main()

"""Points and their sorted cloud numbers, as geodet.points takes them."""

import math

import torch
from torch import Tensor

from geodet._errors import ArgumentError
from geodet._frameworks.torch import expect_tensor_beside


def as_rows(name: str, points: Tensor) -> Tensor:
    """All axes after the first are coordinates, and a vector has one."""
    if points.ndim == 0:
        raise ArgumentError(f"{name} has no axes, expected [rows, dimensions]")
    return points.detach().reshape(len(points), math.prod(points.shape[1:]))


def count_clouds(name: str, batch: Tensor | None, points: Tensor, batch_size: int | None) -> int:
    """It checks `batch`, and so waits for a GPU."""
    if batch is None:
        return 1
    expect_tensor_beside(name, batch, points)
    if batch.shape != points.shape[:1] or batch.is_floating_point() or batch.dtype == torch.bool:
        raise ArgumentError(
            f"{name} has shape {tuple(batch.shape)} and dtype {batch.dtype}, "
            f"expected a whole number for each of the {len(points)} rows"
        )
    if len(batch) == 0:
        return batch_size or 1
    falls, first, last = torch.stack([(batch[1:] < batch[:-1]).any(), batch[0], batch[-1]]).tolist()
    if falls:
        raise ArgumentError(f"{name} is not sorted")
    if first < 0:
        raise ArgumentError(f"{name} starts at {first}, expected 0 or more")
    if batch_size is not None and last >= batch_size:
        raise ArgumentError(f"{name} ends at {last}, but batch_size is {batch_size}")
    return batch_size or int(last) + 1


def offsets_of(batch: Tensor | None, points: Tensor, clouds: int) -> Tensor:
    """On the host. Without `batch`, all rows are in the first cloud."""
    if batch is None or clouds == 1:
        return torch.tensor([0, *[len(points)] * clouds], device="cpu")
    numbers = torch.arange(clouds + 1, device=batch.device)
    return torch.searchsorted(batch.long().contiguous(), numbers).cpu()

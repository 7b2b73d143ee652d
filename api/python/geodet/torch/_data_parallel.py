"""DataParallel for clouds."""

from collections.abc import Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor

from geodet._errors import ArgumentError
from geodet._frameworks.torch_private import pytree
from geodet.torch._point_batch import PointBatch

Model = TypeVar("Model", bound=torch.nn.Module)


def _share_out(value: Any, cuts: list[int], devices: Sequence[Any]) -> list[Any]:
    if not isinstance(value, PointBatch | Tensor):
        return [value] * len(devices)
    if isinstance(value, Tensor) and value.ndim == 0:
        return [value.to(device) for device in devices]
    if len(value) != cuts[-1]:
        raise ArgumentError(
            f"an argument has length {len(value)}, but the batch has {cuts[-1]} clouds; a tensor "
            "with a row for each point belongs in the PointBatch"
        )
    parts: Sequence[PointBatch | Tensor] = (
        value.split(cuts) if isinstance(value, PointBatch) else value.tensor_split(cuts[1:-1])
    )
    return [part.to(device) for part, device in zip(parts, devices, strict=True)]


class DataParallel(torch.nn.DataParallel[Model]):
    """`torch.nn.DataParallel`, with the same arguments, that cuts a `PointBatch` between clouds.

    Batches may be anywhere in the lists and dicts of the arguments and results. Other tensors
    beside them need a row for each cloud. With no batch, it behaves as PyTorch's own.
    """

    def scatter(
        self,
        inputs: tuple[Any, ...],
        kwargs: dict[str, Any] | None,
        device_ids: Sequence[int | torch.device],
    ) -> Any:
        """Gives each device some whole clouds, with offsets that start from 0.

        Args:
            inputs: The model's positional arguments.
            kwargs: Its keyword arguments.
            device_ids: The devices to share them among.
        """
        values, structure = pytree.tree_flatten((inputs, kwargs or {}))
        batch = next((value for value in values if isinstance(value, PointBatch)), None)
        if batch is None:
            return super().scatter(inputs, kwargs, device_ids)
        if self.dim != 0:
            raise ArgumentError(f"dim is {self.dim}, expected 0 for a PointBatch")
        cuts = batch.cuts(len(device_ids))
        shares = [_share_out(value, cuts, device_ids[: len(cuts) - 1]) for value in values]
        replicas = [
            pytree.tree_unflatten(list(parts), structure) for parts in zip(*shares, strict=True)
        ]
        return tuple(zip(*replicas, strict=True))

    def gather(self, outputs: Any, output_device: int | torch.device) -> Any:
        """Joins the replicas' results, including any batches among them.

        Args:
            outputs: Each replica's result.
            output_device: Where to join them, or -1 for the CPU.
        """
        gather_plain = super().gather
        if not any(isinstance(value, PointBatch) for value in pytree.tree_leaves(outputs[0])):
            return gather_plain(outputs, output_device)
        device = "cpu" if output_device == -1 else output_device

        def join(*parts: Any) -> Any:
            if isinstance(parts[0], PointBatch):
                return PointBatch.cat(part.to(device) for part in parts)
            return gather_plain(parts, output_device)

        return pytree.tree_map(join, *outputs)

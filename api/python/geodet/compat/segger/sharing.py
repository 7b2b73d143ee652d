"""Deals batches of tiles to the ranks, and collects what they predict."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch.utils.data import DataLoader, Dataset, DistributedSampler

from geodet.compat.segger.errors import SetupError

Value = TypeVar("Value")

_GATHERED_AT_ONCE = 32  # NCCL passes them through the GPU's memory


def place() -> tuple[int, int]:
    """This rank, and the number of them."""
    return (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)


def from_first(value: Value) -> Value:
    """Rank 0's value, on every rank."""
    held = [value]
    if place()[1] > 1:
        dist.broadcast_object_list(held)
    return held[0]


def expect_same(what: str, tensors: Iterable[torch.Tensor]) -> None:
    """Each rank prepares the slide for itself, so a tile's number must mean the same to all."""
    count = place()[1]
    if count == 1:
        return
    digest = hashlib.sha256()
    for tensor in tensors:
        digest.update(tensor.cpu().contiguous().numpy().data)
    digests: list[Any] = [None] * count
    dist.all_gather_object(digests, digest.digest())
    for rank, other in enumerate(digests):
        if other != digests[0]:
            raise SetupError(
                f"ranks 0 and {rank} have different {what}; give all ranks the same slide, "
                "options, seed, packages and kind of processor"
            )


def evened(batches: Sequence[Sequence[int]], ranks: int) -> list[list[int]]:
    """Halves the longest batches until the ranks can have equally many, or each is one tile."""
    result = [list(batch) for batch in batches]
    while len(result) % ranks:
        longest = max(result, key=len)
        if len(longest) == 1:
            break
        result.append(longest[len(longest) // 2 :])
        del longest[len(longest) // 2 :]
    return result


class _Batches(Dataset[Any]):
    def __init__(self, tiles: Any, batches: list[list[int]], collate: Callable[..., Any]) -> None:
        self.tiles, self.batches, self.collate = tiles, batches, collate

    def __len__(self) -> int:
        return len(self.batches)

    def __getitem__(self, number: int) -> Any:
        return self.collate([self.tiles[tile] for tile in self.batches[number]])


def loader(
    tiles: Any, batches: list[list[int]], collate: Callable[..., Any], workers: int = 0
) -> DataLoader[Any]:
    """Of n ranks, each gets every nth batch.

    All take the same number of steps, since DDP would wait for one that stopped early. So a rank
    that has no batch left for the last step repeats an early one.
    """
    rank, count = place()
    dataset = _Batches(tiles, batches, collate)
    # Lightning leaves this kind of sampler alone.
    sampler: DistributedSampler[int] = DistributedSampler(dataset, count, rank, shuffle=False)
    workers = min(workers, len(sampler)) if len(sampler) > 1 else 0
    return DataLoader(dataset, sampler=sampler, collate_fn=itemgetter(0), num_workers=workers)


def gathered(results: Sequence[Value], batches: int) -> list[Value] | None:
    """On rank 0, one result for each of `loader`'s batches, in their order. On the others, None."""
    rank, count = place()
    if count == 1:
        return list(results)
    ordered: list[Value] = []
    for first in range(0, len(results), _GATHERED_AT_ONCE):
        parts: list[Any] = [[] for _ in range(count)]
        own = results[first : first + _GATHERED_AT_ONCE]
        dist.gather_object(own, parts if rank == 0 else None)
        ordered += [result for step in zip(*parts, strict=True) for result in step]
    from_first(None)  # no rank may leave while its last part is on the way
    return ordered[:batches] if rank == 0 else None

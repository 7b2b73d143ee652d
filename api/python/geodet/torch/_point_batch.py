"""Clouds that travel together."""

import bisect
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from torch import Tensor

from geodet._checks import whole_number
from geodet._errors import ArgumentError
from geodet._frameworks.choice import framework_of
from geodet._ops.call import host_numbers


class PointBatch:
    """Clouds packed end to end, with any tensors that have a row for each point.

    `PointBatch(points, offsets, features=x)` has the attributes `points`, `offsets` and `features`.
    The offsets are checked here, and stay on the host so that no search waits for them. A batch
    never changes, and its length is its number of clouds.

    Args:
        points: `[rows, dimensions]`.
        offsets: A leading 0, and the end of each cloud's rows. By default there is one cloud.
        fields: Any more tensors, each with a row for each point.
    """

    def __init__(self, points: Tensor, offsets: Any = None, **fields: Tensor) -> None:
        tensors = {"points": points, **fields}
        for name, tensor in tensors.items():
            if not isinstance(tensor, Tensor):
                raise ArgumentError(f"{name} is a {type(tensor).__name__}, expected a tensor")
            if tensor.ndim == 0 or len(tensor) != len(points):
                raise ArgumentError(
                    f"{name} has shape {tuple(tensor.shape)}, expected a row for each point"
                )
            if name.startswith("_") or hasattr(PointBatch, name):
                raise ArgumentError(f"a field cannot be called {name!r}")
        offsets = [0, len(points)] if offsets is None else offsets
        numbers = host_numbers(framework_of(offsets), "offsets", offsets)
        if numbers.ndim != 1 or numbers[:1].tolist() != [0]:
            raise ArgumentError("offsets has no leading 0; for pointops' form, use from_ends")
        for entry, (start, end) in enumerate(itertools.pairwise(numbers.tolist()), 1):
            if end < start:
                raise ArgumentError(f"offsets falls from {start} to {end} at entry {entry}")
        if numbers[-1] != len(points):
            raise ArgumentError(f"offsets ends at {numbers[-1]}, but points has {len(points)} rows")
        self.offsets = torch.from_numpy(numbers)
        self._tensors = tensors

    @classmethod
    def from_ends(cls, points: Tensor, ends: Any, **fields: Tensor) -> "PointBatch":
        """Makes a batch from pointops' offsets.

        Args:
            points: `[rows, dimensions]`.
            ends: The end of each cloud's rows, with no leading 0.
            fields: Any more tensors, each with a row for each point.
        """
        return cls(
            points,
            [0, *host_numbers(framework_of(ends), "ends", ends).reshape(-1).tolist()],
            **fields,
        )

    @classmethod
    def cat(cls, batches: Iterable["PointBatch"]) -> "PointBatch":
        """Joins batches into one. It can serve as a DataLoader's `collate_fn`.

        Args:
            batches: Batches that all have the same fields.
        """
        batches = list(batches)
        names = {frozenset(batch._tensors) for batch in batches}
        if len(names) != 1:
            found = sorted(map(sorted, names))
            raise ArgumentError(f"the batches have the fields {found}, expected one set")
        sizes = torch.cat([batch.offsets.diff() for batch in batches])
        tensors = {
            name: torch.cat([batch._tensors[name] for batch in batches])
            for name in batches[0]._tensors
        }
        return cls(offsets=[0, *sizes.cumsum(0).tolist()], **tensors)

    def __getattr__(self, name: str) -> Tensor:
        # While it is unpickled, there are no tensors yet.
        if name.startswith("_") or name not in self._tensors:
            raise AttributeError(f"the batch has no field {name!r}")
        return self._tensors[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if "_tensors" in self.__dict__:
            raise AttributeError(f"a batch does not change; use replace({name}=...)")
        super().__setattr__(name, value)

    def __len__(self) -> int:
        """The number of clouds."""
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        shapes = ", ".join(f"{name}={list(tensor.shape)}" for name, tensor in self._tensors.items())
        return f"PointBatch({len(self)} clouds, {shapes})"

    @property
    def ends(self) -> Tensor:
        """The offsets for pointops, with no leading 0, as int32 on the points' device."""
        return self.offsets[1:].to(self.points.device, torch.int32)

    def replace(self, **tensors: Tensor) -> "PointBatch":
        """Gives a batch of the same clouds, with some tensors added or changed.

        Args:
            tensors: The new tensors, by name.
        """
        return PointBatch(offsets=self.offsets, **(self._tensors | tensors))

    def to(self, device: torch.device | str | int, non_blocking: bool = False) -> "PointBatch":
        """Gives the batch on another device. Its offsets stay on the host.

        Args:
            device: Where the other tensors go.
            non_blocking: Whether the copies may return before they finish.
        """
        place = torch.device(device)
        return self._map(lambda tensor: tensor.to(place, non_blocking=non_blocking), self.offsets)

    def pin_memory(self) -> "PointBatch":
        """Gives the batch in pinned memory, from which copies to a GPU are faster."""
        return self._map(Tensor.pin_memory, self.offsets)

    def cuts(self, parts: int) -> list[int]:
        """Plans parts of about equal rows, and gives each one's first cloud and then the end.

        No part is left without points, unless the batch has none.

        Args:
            parts: The most parts to make.
        """
        offsets = self.offsets.tolist()
        rows = offsets[-1]
        # The first cloud at each row that has points on both sides.
        places = [i for i in range(1, len(self)) if offsets[i - 1] < offsets[i] < rows]
        count = min(whole_number("parts", parts, 1), len(places) + 1)
        cuts, first = [0], 0
        for part in range(1, count):
            last = len(places) - (count - part)  # leaves a place for each later cut
            aim = rows * part / count
            after = bisect.bisect_left(places, aim, first, last, key=offsets.__getitem__)
            nearer = (
                after > first and aim - offsets[places[after - 1]] <= offsets[places[after]] - aim
            )
            cuts.append(places[after - nearer])
            first = after - nearer + 1
        return [*cuts, len(self)]

    def split(self, parts: int | Sequence[int]) -> list["PointBatch"]:
        """Cuts the batch between clouds, into batches whose offsets start from 0.

        Args:
            parts: The most parts to make, of about equal rows, or a list such as `cuts` gives.
        """
        cuts = list(parts) if isinstance(parts, Sequence) else self.cuts(parts)
        if cuts[:1] != [0] or cuts[-1] != len(self) or cuts != sorted(cuts):
            raise ArgumentError(f"the cuts are {cuts}, expected them to rise from 0 to {len(self)}")
        return [self._clouds(first, end) for first, end in itertools.pairwise(cuts)]

    def _clouds(self, first: int, end: int) -> "PointBatch":
        offsets = self.offsets[first : end + 1]
        rows = slice(int(offsets[0]), int(offsets[-1]))
        return self._map(lambda tensor: tensor[rows], offsets - offsets[0])

    def _map(self, change: Callable[[Tensor], Tensor], offsets: Tensor) -> "PointBatch":
        return PointBatch(
            offsets=offsets, **{name: change(tensor) for name, tensor in self._tensors.items()}
        )

"""Sums of float32 rows by group, beside PyTorch's."""

import numpy as np

from geodet import segments

from .contest import FLOAT32_BOUND, Array, Check, Rival, Work, noise, relative_l2, torch


def _agree(ours: Array, theirs: Array) -> list[Check]:
    return [relative_l2(ours, theirs, FLOAT32_BOUND)]


def sums(device: str, way: str, rows: int, columns: int, count: int) -> Work:
    values = torch().as_tensor(noise((rows, columns), 32, device))
    numbers = np.random.default_rng(0).integers(count, size=rows)
    if way == "unsorted":
        groups = torch().as_tensor(numbers, device=device)
        adding = Rival(
            lambda: values.new_zeros(count, columns).index_add_(0, groups, values), _agree
        )
        return Work(lambda: segments.sum(values, groups, count), {"torch": lambda _: adding})

    from geodet.compat.torch_scatter import segment_csr

    ends = np.cumsum(np.bincount(numbers, minlength=count))
    offsets = torch().as_tensor(np.concatenate([[0], ends]), device=device)
    reducing = Rival(
        lambda: torch().segment_reduce(values, "sum", offsets=offsets, unsafe=True), _agree
    )
    return Work(lambda: segment_csr(values, offsets), {"torch": lambda _: reducing})

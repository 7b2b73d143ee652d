"""Farthest point sampling, and the cells of a grid."""

import math

import torch
from torch import Tensor

from geodet import points
from geodet._errors import ArgumentError
from geodet._frameworks.torch import expect_tensor_beside
from geodet.compat.torch_cluster._batches import as_rows, count_clouds, offsets_of


def checked_pointers(ptr: Tensor, rows: int) -> Tensor:
    if ptr.ndim != 1 or len(ptr) == 0 or ptr.is_floating_point():
        raise ArgumentError(
            f"ptr has shape {tuple(ptr.shape)} and dtype {ptr.dtype}, expected whole numbers"
        )
    ptr = ptr.to("cpu", torch.int64)
    if ptr[0] < 0 or ptr[-1] > rows or (ptr.diff() < 0).any():
        raise ArgumentError(f"ptr falls, or leaves the {rows} rows of src")
    return ptr


def _sample_counts(sizes: Tensor, ratio: Tensor) -> Tensor:
    ratio = ratio.detach().cpu()
    if ratio.ndim > 1 or ratio.numel() not in (1, len(sizes)):
        raise ArgumentError(
            f"ratio has shape {tuple(ratio.shape)}, expected one number, or one for each of the "
            f"{len(sizes)} clouds"
        )
    for wrong in ratio[~((ratio >= 0) & (ratio <= 1))][:1].tolist():
        raise ArgumentError(f"ratio is {wrong}, expected 0 to 1")
    # In float32, as that package has it. Above 2^24 rows, a size can round up.
    return (sizes.float() * ratio).ceil().long().minimum(sizes)


def fps(
    src: Tensor,
    batch: Tensor | None,
    batch_size: int | None,
    ptr: Tensor | None,
    ratio: Tensor,
    random_start: bool,
) -> Tensor:
    src = as_rows("src", src)
    if ptr is None:
        ptr = offsets_of(batch, src, count_clouds("batch", batch, src, batch_size))
    ptr = checked_pointers(ptr, len(src))
    first, sizes = int(ptr[0]), ptr.diff()
    offsets, counts, start = ptr - first, _sample_counts(sizes, ratio), None
    if random_start:
        dtype = torch.promote_types(src.dtype, torch.float32)
        draws = torch.rand(len(sizes), dtype=dtype, device=src.device).cpu()
        start = offsets[:-1] + (draws * sizes).long().minimum(sizes - 1)
    index: Tensor = points.farthest(src[first : int(ptr[-1])], counts, offsets=offsets, start=start)
    return index + first if first else index


def _for_each_axis(name: str, numbers: Tensor, pos: Tensor) -> Tensor:
    expect_tensor_beside(name, numbers, pos)
    if numbers.numel() != pos.shape[1]:
        raise ArgumentError(
            f"{name} has {numbers.numel()} numbers, but pos has {pos.shape[1]} coordinates"
        )
    return numbers.detach().flatten()


def _cells(lengths: Tensor, size: Tensor) -> Tensor:
    """Whole numbers are divided as such, which is exact however large they are."""
    if lengths.is_floating_point() or size.is_floating_point():
        return (lengths / size).trunc()
    return lengths.div(size, rounding_mode="trunc")


def grid(pos: Tensor, size: Tensor, start: Tensor | None, end: Tensor | None) -> Tensor:
    """geodet's voxels number only the cells that hold a point, so PyTorch finds these."""
    pos = as_rows("pos", pos)
    size = _for_each_axis("size", size, pos)
    if len(pos) == 0:
        return pos.new_empty(0, dtype=torch.int64)
    start = pos.amin(0) if start is None else _for_each_axis("start", start, pos)
    end = pos.amax(0) if end is None else _for_each_axis("end", end, pos)
    if not (size > 0).all():
        raise ArgumentError(f"size is {size.tolist()}, expected numbers above 0")
    if not pos.isfinite().all():
        raise ArgumentError("pos has a coordinate that is not finite")
    last_cells = _cells(end - start, size).tolist()
    if not math.prod(abs(last) + 1 for last in last_cells) < 2**63:
        raise ArgumentError(f"the grid reaches cell {last_cells}, expected fewer than 2^63 cells")
    counts = [int(last) + 1 for last in last_cells]
    strides = [math.prod(counts[:axis]) for axis in range(len(counts))]
    return (_cells(pos - start, size).long() * torch.tensor(strides, device=pos.device)).sum(1)

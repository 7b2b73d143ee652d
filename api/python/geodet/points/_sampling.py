"""Thinning clouds: to their farthest points, or by voxels."""

from typing import Any

import numpy as np

from geodet._checks import real_number, whole_number
from geodet._frameworks.choice import adopt, adopt_first, readable
from geodet._frameworks.entry import entry
from geodet._ops.call import host_numbers, is_abstract
from geodet._ops.dtypes import IndexDtype, check_index_dtype
from geodet._ops.framework import Array, Framework
from geodet._ops.points import FARTHEST, VOXELS, Numbering, Sampling
from geodet.points._results import in_own_cloud


@entry
def farthest(
    points: Array,
    count: Any,
    *,
    offsets: Any = None,
    start: Any = None,
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> Array:
    """Samples each cloud, always taking the point that is farthest from those already taken.

    It returns the samples' rows, or `[clouds, count]` of them for a dense batch. Ties go to the
    lowest row and no row repeats, so a smaller sample is the start of a larger one.

    Args:
        points: `[rows, dimensions]`, or a dense batch, `[clouds, rows, dimensions]`.
        count: The samples for each cloud. It is one number, or with offsets one for each cloud.
        offsets: A leading 0, and the end of each cloud's rows. By default there is one cloud.
        start: The row of each cloud's first sample. By default it is the cloud's first row.
        index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    framework, points = adopt_first("points", points, offsets, start)
    total: Any = None
    if points.ndim == 3:
        count = count if framework.is_symbolic(count) else whole_number("count", count)
        total = points.shape[0] * count
    elif isinstance(count, list | tuple) and all(
        isinstance(part, int) or framework.is_symbolic(part) for part in count
    ):
        total = sum(count)
    elif isinstance(count, int) or framework.is_symbolic(count):
        total = count * (1 if offsets is None else _clouds_in(offsets))
    elif framework.takes_numpy and not is_abstract(framework, count):  # a trace needs the total
        count = host_numbers(framework, "count", readable(framework, "count", count))
        total = int(count.sum()) * (1 if count.ndim or offsets is None else _clouds_in(offsets))
    names = "offsets", "count", "start"
    lists = (
        readable(framework, *named) for named in zip(names, (offsets, count, start), strict=True)
    )
    settings = Sampling(total, check_index_dtype(index_dtype), backend)
    index = in_own_cloud(FARTHEST(framework, points, *lists, settings), points)
    return index.reshape(points.shape[0], count) if points.ndim == 3 else index


def _clouds_in(offsets: Any) -> Any:
    """Wrong offsets give any number, and are refused later."""
    shape = (len(offsets),) if isinstance(offsets, list | tuple) else getattr(offsets, "shape", ())
    return shape[0] - 1 if shape else 0


def _reals(framework: Framework, name: str, numbers: Any) -> Any:
    """Python's become an array here, since a traced operator would take them as float32."""
    if isinstance(numbers, list | tuple):
        return np.array([real_number(name, number) for number in numbers])
    if hasattr(numbers, "shape"):
        return readable(framework, name, numbers)
    return np.array(real_number(name, numbers))


@entry
def voxels(
    points: Array,
    size: Any,
    *,
    offsets: Any = None,
    origin: Any = None,
    return_offsets: bool = False,
    index_dtype: IndexDtype = "int64",
    backend: str | None = None,
) -> tuple[Array, ...]:
    """Gives `(labels, counts)`: each point's voxel, and each voxel's number of points.

    Along each axis, a point is in cell floor((x - origin) / size), in the points' precision. Labels
    run from 0 without gaps through the whole batch, dense or not, so no voxel joins two clouds.
    They go by cloud, then by the cell of the last axis, and so on to the first.

    A point whose cell is not finite has label -1, which the segment functions skip with
    `allow_missing=True`. This waits for the GPU.

    Args:
        points: `[rows, dimensions]`, or a dense batch, `[clouds, rows, dimensions]`.
        size: The voxels' side, as one number or one for each axis.
        offsets: A leading 0, and the end of each cloud's rows. By default there is one cloud.
        origin: The corner of cell 0, as one number or one for each axis. By default it is each
            cloud's least coordinate. Where that is over 2^20 voxels below 0, it is 0, so that a
            stray point does not round the others together.
        return_offsets: Whether to add the offsets that divide the voxels among the clouds.
        index_dtype: "int64" or "int32", as a name or as a dtype of NumPy or PyTorch.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    framework, (points,) = adopt(points=points)
    found: tuple[Array, ...] = VOXELS(
        framework,
        points,
        readable(framework, "offsets", offsets),
        _reals(framework, "size", size),
        None if origin is None else _reals(framework, "origin", origin),
        Numbering(check_index_dtype(index_dtype), backend),
    )
    return tuple(found if return_offsets else found[:2])

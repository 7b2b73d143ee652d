"""Passes over large NumPy arrays on several threads. On one, each outlasts a GPU's transform."""

import itertools
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from geodet._ops.framework import Array

R = TypeVar("R")

_BYTES_PER_THREAD = 8 << 20
_MOST_THREADS = 16


def _threads_allowed() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    threads = (asked.isdecimal() and int(asked)) or len(os.sched_getaffinity(0))
    return min(threads, _MOST_THREADS)


def is_large(array: Array) -> bool:
    return bool(array.nbytes >= 2 * _BYTES_PER_THREAD) and array.dtype.kind in "biufc"


def by_parts(work: Callable[[Any], R], array: Array) -> list[R]:
    """The results of `work` on indices that cover `array` once. The threads end with the call."""
    count = min(_threads_allowed(), array.nbytes // _BYTES_PER_THREAD) if is_large(array) else 1
    if count == 1:
        return [work(...)]
    # The first axis that is long enough gives the longest runs.
    lengths = [min(length, 4 * count) for length in array.shape]
    axis = lengths.index(max(lengths))
    count = min(count, lengths[axis])
    bounds = [array.shape[axis] * part // count for part in range(count + 1)]
    indices = [(*[slice(None)] * axis, slice(*ends)) for ends in itertools.pairwise(bounds)]
    results: dict[int, R] = {}
    errors: list[Exception] = []
    handling: dict[str, Any] = {**np.geterr(), "call": np.geterrcall()}  # each thread has its own

    def run(part: int) -> None:
        try:
            with np.errstate(**handling):
                results[part] = work(indices[part])
        except Exception as error:
            errors.append(error)

    started = []
    for part in range(1, count):
        thread = threading.Thread(target=run, args=(part,))
        try:
            thread.start()
            started.append(thread)
        except RuntimeError:  # the system's limit, or an exit handler
            run(part)
    run(0)
    for thread in started:
        thread.join()
    if errors:
        raise errors[0]
    return [results[part] for part in range(count)]


def _fill(target: Array, source: Array) -> None:
    by_parts(lambda part: np.copyto(target[part], source[part], "unsafe"), target)


def converted(array: Array, dtype: Any) -> Array:
    """The array itself if it is aligned, in C order and of `dtype`; otherwise such a copy."""
    if not is_large(array) or (array.dtype == dtype and array.flags.c_contiguous):
        return np.require(array, dtype, ("C", "A"))
    result = np.empty(array.shape, dtype)
    _fill(result, array)
    return result


def concatenate(parts: Sequence[Array], axis: int) -> Array:
    """Of arrays whose other axes agree."""
    if not any(map(is_large, parts)):
        return np.concatenate(parts, axis)
    ends = list(itertools.accumulate(part.shape[axis] for part in parts))
    shape = list(parts[0].shape)
    shape[axis] = ends[-1]
    result = np.empty(shape, np.result_type(*parts))
    for target, part in zip(np.split(result, ends[:-1], axis), parts, strict=True):
        _fill(target, part)
    return result

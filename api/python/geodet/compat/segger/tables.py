"""Other defaults for Polars while Segger's code runs."""

import contextlib
import functools
from collections.abc import Iterator
from unittest import mock

import polars as pl

_ORDERS = {"join": "left", "unique": True}


@contextlib.contextmanager
def in_order() -> Iterator[None]:
    """Within it, `join` and `unique` keep their rows' order.

    They otherwise give one that depends on the threads' timing. Segger numbers its nodes by it, so
    no two ranks would have the same graph.
    """
    methods = {
        name: functools.partialmethod(vars(pl.DataFrame)[name], maintain_order=order)
        for name, order in _ORDERS.items()
    }
    with mock.patch.multiple(pl.DataFrame, **methods):  # type: ignore[call-overload]
        yield


@contextlib.contextmanager
def with_plain_paths() -> Iterator[None]:
    """Within it, a folder such as `slide [1]` is not taken for a pattern."""
    names = "read_parquet", "scan_csv", "scan_parquet"
    readers = {name: functools.partial(getattr(pl, name), glob=False) for name in names}
    with mock.patch.multiple(pl, **readers):  # type: ignore[call-overload]
        yield

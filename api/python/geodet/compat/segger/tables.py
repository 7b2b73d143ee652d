"""A fixed order for the rows of Polars' results."""

import contextlib
import functools
from collections.abc import Iterator

import polars as pl

_ORDERS = {"join": "left", "unique": True}


@contextlib.contextmanager
def in_order() -> Iterator[None]:
    """Within it, `join` and `unique` keep their rows' order.

    They otherwise give one that depends on the threads' timing. Segger numbers its nodes by it, so
    no two ranks would have the same graph.
    """
    methods = {name: vars(pl.DataFrame)[name] for name in _ORDERS}
    for name, method in methods.items():
        setattr(pl.DataFrame, name, functools.partialmethod(method, maintain_order=_ORDERS[name]))
    try:
        yield
    finally:
        for name, method in methods.items():
            setattr(pl.DataFrame, name, method)

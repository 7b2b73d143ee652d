"""The contexts that choose a back end."""

import functools
import os

from geodet._abi import c
from geodet._abi.loader import Handle
from geodet._errors import ArgumentError

# The dict behind os.environ, which itself takes microseconds to say that a name is unset.
_variable = getattr(os.environb, "_data", os.environb).get


# Never evicted: a captured graph may still defer an error to its context.
@functools.cache
def _context(backend: str | None, *variables: bytes | None) -> Handle:
    if backend is not None and (not isinstance(backend, str) or "\0" in backend):
        raise ArgumentError(f"backend is {backend!r}, expected a name or None")
    options = c.ContextOptions.new(backend=None if backend is None else backend.encode())
    return Handle(c.context_create, c.context_destroy, options)


def context_for(backend: str | None) -> Handle:
    """The library reads its variables when a context is made, so a change needs a new one."""
    return _context(backend, _variable(b"GEODET_BACKEND"), _variable(b"GEODET_CHECK"))

"""The back end of the transforms in this thread, which healpy's signatures have no place for."""

from contextvars import ContextVar

BACKEND: ContextVar[str | None] = ContextVar("backend", default=None)

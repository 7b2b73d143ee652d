"""The back end of the transforms in this thread, since healpy's signatures have no place for one."""

from contextvars import ContextVar

BACKEND: ContextVar[str | None] = ContextVar("backend", default=None)

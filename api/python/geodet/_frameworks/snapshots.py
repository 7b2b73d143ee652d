"""An index's own copy of its coordinates passes gradients to its source, also once it is copied."""

from geodet._frameworks.choice import framework_of
from geodet._ops.framework import Array


def source_of(snapshot: Array, given: Array) -> Array:
    """What to keep beside the snapshot: `given`, if gradients reach it."""
    return given if getattr(snapshot, "requires_grad", False) else None


def saved(snapshot: Array, source: Array) -> tuple[Array, Array]:
    return framework_of(snapshot).constant(snapshot), source


def restored(values: Array, source: Array) -> tuple[Array, Array]:
    """Undoes `saved`. The source may have changed since the snapshot."""
    if source is None:
        return values, None
    return framework_of(values).with_derivatives_of(values, source), source

"""Every operation, for a framework that must know them all before any is called."""

from geodet._ops import (
    coefficients,
    distances,
    grouping,
    off_grid,
    pixels,
    points,
    polygons,
    resampling,
    segments,
    transforms,
)
from geodet._ops.operation import Operation

_FAMILIES = (
    coefficients,
    distances,
    grouping,
    off_grid,
    pixels,
    points,
    polygons,
    resampling,
    segments,
    transforms,
)
# A family may import another's operations.
OPERATIONS = list(
    dict.fromkeys(
        value
        for family in _FAMILIES
        for value in vars(family).values()
        if isinstance(value, Operation)
    )
)

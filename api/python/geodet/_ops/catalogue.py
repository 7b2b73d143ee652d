"""Every operation, for a framework that must know them all before any is called."""

from geodet._ops import coefficients, grouping, pixels, points, polygons, segments, transforms
from geodet._ops.operation import Operation

OPERATIONS = [
    value
    for family in (coefficients, grouping, pixels, points, polygons, segments, transforms)
    for value in vars(family).values()
    if isinstance(value, Operation)
]

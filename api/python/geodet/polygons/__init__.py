"""Exact point-in-polygon joins, the sizes of polygons, and quadtree tiling.

Points are `[rows, 2]`. Polygons are in GeoArrow's layout, as `vertices`, `ring_offsets` and
`polygon_offsets`, or are Shapely geometries in place of those three. Each function takes NumPy
arrays, PyTorch tensors or CuPy arrays, and returns the kind that the points are. Only `measure` has
gradients.
"""

from geodet.polygons._join import Index, count, join, label
from geodet.polygons._outlines import Measures, measure
from geodet.polygons._quadtree import Quadtree, Tiling, quadtree
from geodet.polygons._shapely import Layout, from_shapely

for _class in (Index, Quadtree):
    _class.__module__ = __name__  # pickles name the public module

__all__ = [
    "Index",
    "Layout",
    "Measures",
    "Quadtree",
    "Tiling",
    "count",
    "from_shapely",
    "join",
    "label",
    "measure",
    "quadtree",
]

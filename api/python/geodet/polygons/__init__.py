"""Exact point-in-polygon joins, the sizes of polygons, and quadtree tiling.

Each function takes the arrays of NumPy, PyTorch or CuPy, and returns the kind that the points are.
Polygons on the host are moved to the points' device. Only `measure` has gradients, and only it
takes JAX arrays.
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

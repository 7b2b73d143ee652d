"""Points in the plane, as the C library takes them."""

from geodet._arrays import Array, coordinate_dtype
from geodet._errors import ArgumentError
from geodet._pairs import Place
from geodet.points._clouds import framework_of


def plane_array(name: str, points: Array) -> tuple[Place, Array]:
    """Checked, but not yet converted, so that a part of it can be."""
    framework, points = framework_of(name, points)
    if points.ndim != 2 or points.shape[1] != 2:
        raise ArgumentError(f"{name} has shape {tuple(points.shape)}, expected [rows, 2]")
    return Place(framework, points), points


class Plane:
    """It keeps alive what `packed` points to."""

    def __init__(self, name: str, points: Array) -> None:
        self.place, points = plane_array(name, points)
        framework = self.place.framework
        given = framework.dtype(points)
        self.dtype = coordinate_dtype(name, given)
        self.array = framework.contiguous(points, self.dtype)
        if given.endswith("int64") and len(points):
            with self.place.current():
                if abs(self.array).max() >= 2**53:
                    raise ArgumentError(
                        f"{name} has whole numbers of 2^53 or more, which float64 would round; "
                        "subtract an origin first"
                    )
        self.rows: int = points.shape[0]
        self.packed = self.place.describe(self.array)

    def copied_to(self, place: Place) -> "Plane":
        return Plane("the copy", place.copy_of(self.packed, (self.rows, 2), self.dtype))

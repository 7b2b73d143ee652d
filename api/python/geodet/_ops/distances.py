"""The derivatives of the distances that a search has found. The library does every long sum."""

from typing import Any, NamedTuple

from geodet._ops import segments
from geodet._ops.framework import Array, Framework
from geodet._ops.grouping import GROUP, SUBTRACT, of_coordinates
from geodet._ops.operation import Backend, Gradients, Operation, Results, Saved


class Measure(NamedTuple):
    backend: str | None
    metric: str = "euclidean"


def _dot(framework: Framework, a: Array, b: Array, backend: str | None) -> Array:
    """Along the last axis, in an order that is the same on every device."""
    terms, dims = a * b, a.shape[-1]
    if dims <= 3:
        return sum(terms[..., axis] for axis in range(dims))
    one_segment = framework.arange(dims, "int32", terms) * 0
    settings = segments.Settings(1, "sum", False, backend)
    return segments.REDUCE(framework, framework.moveaxis(terms, -1, 0), one_segment, settings)[0]


class _Unchanged:
    """What a Euclidean distance is measured between: the rows themselves."""

    def __init__(self, framework: Framework, rows: Array, backend: str | None) -> None:
        self.framework, self.rows, self.backend = framework, rows, backend

    def carry(self, change: Array) -> Array:
        """Applies the Jacobian of the change of rows, which is symmetric."""
        return change


class _Normalised(_Unchanged):
    """Rows of unit length. One with no direction is in no pair, and gets any."""

    def __init__(self, framework: Framework, rows: Array, backend: str | None) -> None:
        xp = framework.xp
        peak = xp.amax(abs(framework.constant(rows)), -1)[:, None]
        has_direction = (peak > 0) & xp.isfinite(peak)
        self.peak = xp.where(has_direction, peak, 1)
        scaled = xp.where(has_direction, rows, 1) / self.peak
        self.root = xp.sqrt(_dot(framework, scaled, scaled, backend))[:, None]
        super().__init__(framework, scaled / self.root, backend)

    def carry(self, change: Array) -> Array:
        along = _dot(self.framework, self.rows, change, self.backend)[:, None]
        return (change - self.rows * along) / self.root / self.peak


class Distance(Operation):
    """Copies a search's distances, as a function of the coordinates that they were found from."""

    name = "neighbour_distance"
    arrays = ("distance", "index", "points", "queries")
    settings = Measure
    keeps = ("result", "index", "points", "queries")
    keeps_shapes = True

    def results(self, framework: Framework, distance: Array, *_: Any) -> Results:
        return [(distance.shape, framework.dtype(distance))]

    def compute(self, framework: Framework, distance: Array, *_: Any) -> Array:
        return framework.copy(distance)

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        ends = self._ends(framework, saved)
        slopes, counted = self._slopes(framework, saved, ends)
        pulls = slopes * framework.xp.where(counted, gradient[..., None], 0)
        gradients = of_coordinates(framework, saved, pulls)
        return {name: ends[name].carry(sums) for name, sums in gradients.items()}

    def jvp(self, framework: Framework, saved: Saved, *tangents: Array) -> Array:
        ends = self._ends(framework, saved)
        moves = ends["points"].carry(tangents[2]), ends["queries"].carry(tangents[3])
        slopes = self._slopes(framework, saved, ends)[0]
        relative = self._relative(framework, saved, *moves)
        return _dot(framework, slopes, relative, saved.settings.backend)

    @staticmethod
    def _ends(framework: Framework, saved: Saved) -> dict[str, _Unchanged]:
        backend, metric = saved.settings
        kind = _Normalised if metric == "cosine" else _Unchanged
        return {x: kind(framework, getattr(saved, x), backend) for x in ("points", "queries")}

    @staticmethod
    def _relative(framework: Framework, saved: Saved, points: Array, queries: Array) -> Array:
        backend = Backend(saved.settings.backend)
        if points.shape[1] not in (2, 3):
            return -SUBTRACT(framework, saved.index, points, queries, backend)
        no_features = framework.empty((points.shape[0], 0), framework.dtype(points), points)
        return GROUP(framework, saved.index, no_features, points, queries, backend)

    def _slopes(
        self, framework: Framework, saved: Saved, ends: dict[str, _Unchanged]
    ) -> tuple[Array, Array]:
        """Each distance's gradient by its point's end, or zeros if it has none; and which have."""
        xp, distance = framework.xp, saved.result[..., None]
        relative = self._relative(framework, saved, ends["points"].rows, ends["queries"].rows)
        if saved.settings.metric == "cosine":  # half a square, which is smooth at 0
            return relative, xp.isfinite(distance)
        apart = (distance > 0) & xp.isfinite(distance)
        return xp.where(apart, relative, 0) / xp.where(apart, distance, 1), apart


DISTANCE = Distance()

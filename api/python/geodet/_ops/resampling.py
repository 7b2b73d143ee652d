"""Values between the pixels, and HEALPix's faces with borders."""

import math
from typing import Any, NamedTuple

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._checks import choose
from geodet._ops.call import Call
from geodet._ops.dtypes import working_dtype
from geodet._ops.framework import Array, Framework
from geodet._ops.grids import as_grid, c_grid
from geodet._ops.operation import Axes, Gradients, Linear, Operation, Results, Saved

# The derivative after one more by each angle. A bilinear function has no second one by either.
_FURTHER: dict[str, tuple[str | None, ...]] = {
    "none": ("colatitude", "longitude"),
    "colatitude": (None, "both"),
    "longitude": ("both", None),
    "both": (None, None),
}


class Interpolation(NamedTuple):
    grid: str
    derivative: str
    backend: str | None

    def by_each_angle(self) -> list["Interpolation | None"]:
        return [
            None if x is None else self._replace(derivative=x) for x in _FURTHER[self.derivative]
        ]


def _product(framework: Framework, factor: Array, slopes: Array) -> Array:
    """A factor of 0 leaves out a NaN, so that a loss which skips a bad direction is not harmed."""
    xp = framework.xp
    return factor * xp.where((factor == 0) & xp.isnan(slopes), 0, slopes)


def _angles_gradient(framework: Framework, saved: Saved, maps: Array, values: Array) -> Array:
    """Of the sum of `values` times the interpolated `maps`."""
    xp, angles = framework.xp, saved.angles
    rows = math.prod(values.shape[: values.ndim - angles.ndim + 1])
    parts = [
        xp.zeros_like(angles[..., 0])
        if settings is None
        else _product(framework, values, INTERPOLATE(framework, maps, angles, settings))
        .reshape((rows, *angles.shape[:-1]))
        .sum(0)
        for settings in saved.settings.by_each_angle()
    ]
    return xp.stack([framework.converted(x, framework.dtype(angles)) for x in parts], -1)


class _Bilinear(Operation):
    """Linear in its first array. The second is the angles."""

    settings = Interpolation

    def _call(
        self, call: Call, maps: Array, values: Array, angles: Array, settings: Interpolation
    ) -> Any:
        """The C call's first arguments, its maps, angles and values, and its size."""
        grid = as_grid(settings.grid)
        rows, count = math.prod(maps.shape[: -len(grid.shape)]), math.prod(angles.shape[:-1])
        arrays = (
            call.array("maps", maps, (rows, grid.pixels)),
            call.array("angles", angles, (count, angles.shape[-1])),
            call.array("values", values, (rows, count)),
        )
        first = context_for(settings.backend), c_grid(settings.grid)
        derivative = choose("derivative", settings.derivative, c.DERIVATIVE)
        return (*first, derivative), arrays, (*first, arrays[0].dtype, rows, count)

    def batch(
        self, framework: Framework, size: int, axes: Axes, /, *arguments: Any, **_: Any
    ) -> Any:
        source, *rest = arguments
        if axes[0] is None or axes[1] is not None:
            return super().batch(framework, size, axes, *arguments)
        return self(framework, framework.moveaxis(source, axes[0], 0), *rest), 0


class Interpolate(_Bilinear):
    name = "sphere_interpolate"
    arrays = keeps = ("maps", "angles")
    keeps_only_for = {"maps": "angles"}  # noqa: RUF012

    def results(
        self, framework: Framework, maps: Array, angles: Array, settings: Interpolation
    ) -> Results:
        batch = maps.shape[: -len(as_grid(settings.grid).shape)]
        return [
            ((*batch, *angles.shape[:-1]), working_dtype("maps", framework.dtype(maps), "real"))
        ]

    def launch(
        self, call: Call, values: Array, maps: Array, angles: Array, settings: Interpolation
    ) -> None:
        first, arrays, size = self._call(call, maps, values, angles, settings)
        c.interpolate(*first, *arrays, call.sized_by(c.interpolate_workspace_bytes, *size))

    def sharing_a_batch(self, maps: Array, _: Array, settings: Interpolation) -> tuple[str, ...]:
        return self.names[: maps.ndim > len(as_grid(settings.grid).shape)]

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        found = {}
        if "maps" in saved.needed:
            found["maps"] = INTERPOLATE_ADJOINT(framework, gradient, saved.angles, saved.settings)
        if "angles" in saved.needed:
            found["angles"] = _angles_gradient(framework, saved, saved.maps, gradient)
        return found

    def jvp(self, framework: Framework, saved: Saved, maps: Array, angles: Array) -> Array:
        total = self(framework, maps, saved.angles, saved.settings)
        moves = framework.converted(angles, framework.dtype(total))
        for axis, settings in enumerate(saved.settings.by_each_angle()):
            if settings is not None:
                slopes = self(framework, saved.maps, saved.angles, settings)
                total = total + _product(framework, moves[..., axis], slopes)
        return total

    def batch(
        self, framework: Framework, size: int, axes: Axes, /, *arguments: Any, **_: Any
    ) -> Any:
        maps, angles, settings = arguments
        if axes[0] is not None or axes[1] is None:
            return super().batch(framework, size, axes, *arguments)
        values = self(framework, maps, framework.moveaxis(angles, axes[1], 0), settings)
        return values, maps.ndim - len(as_grid(settings.grid).shape)


class InterpolateAdjoint(_Bilinear):
    name = "sphere_interpolate_adjoint"
    arrays = keeps = ("values", "angles")
    keeps_only_for = {"values": "angles"}  # noqa: RUF012

    def results(
        self, framework: Framework, values: Array, angles: Array, settings: Interpolation
    ) -> Results:
        shape = *values.shape[: values.ndim - angles.ndim + 1], *as_grid(settings.grid).shape
        return [(shape, working_dtype("values", framework.dtype(values), "real"))]

    def launch(
        self, call: Call, maps: Array, values: Array, angles: Array, settings: Interpolation
    ) -> None:
        first, arrays, size = self._call(call, maps, values, angles, settings)
        options = call.sized_by(c.interpolate_adjoint_workspace_bytes, *size)
        c.interpolate_adjoint(*first, *reversed(arrays), options)

    def sharing_a_batch(self, values: Array, angles: Array, _: Interpolation) -> tuple[str, ...]:
        return self.names[: values.ndim >= angles.ndim]

    def backward(self, framework: Framework, saved: Saved, gradient: Array) -> Gradients:
        found = {}
        if "values" in saved.needed:
            found["values"] = INTERPOLATE(framework, gradient, saved.angles, saved.settings)
        if "angles" in saved.needed:
            found["angles"] = _angles_gradient(framework, saved, gradient, saved.values)
        return found

    def jvp(self, framework: Framework, saved: Saved, values: Array, angles: Array) -> Array:
        total = self(framework, values, saved.angles, saved.settings)
        moves = framework.converted(angles, framework.dtype(total))
        for axis, settings in enumerate(saved.settings.by_each_angle()):
            if settings is not None:
                moved = _product(framework, moves[..., axis], saved.values)
                total = total + self(framework, moved, saved.angles, settings)
        return total


class Padding(NamedTuple):
    width: int
    face_axis: int  # both from the end, so that a batch can be put in front
    row_axis: int
    gradient: bool
    backend: str | None


class Pad(Linear):
    name = "sphere_pad"
    arrays = ("faces",)
    settings = Padding

    def results(self, framework: Framework, faces: Array, settings: Padding) -> Results:
        shape = list(faces.shape)
        for axis in settings.row_axis, settings.row_axis + 1:
            shape[axis] += (-2 if settings.gradient else 2) * settings.width
        return [(tuple(shape), framework.native_dtype(faces))]

    def launch(self, call: Call, result: Array, faces: Array, settings: Padding) -> None:
        face, row = faces.ndim + settings.face_axis, faces.ndim + settings.row_axis

        def described(name: str, array: Array) -> Any:
            shape = array.shape
            between, after = math.prod(shape[face + 1 : row]), math.prod(shape[row + 2 :])
            merged = math.prod(shape[:face]), shape[face], between, *shape[row : row + 2], after
            return call.array(name, array, merged)

        both = described("faces", faces), described("result", result)
        function = c.pad_gradient if settings.gradient else c.pad
        batch, _, channels, nside, _, elements = both[settings.gradient].shape
        context, size = context_for(settings.backend), (nside, settings.width, batch, channels)
        options = call.sized_by(c.pad_workspace_bytes, context, *size, elements)
        function(context, settings.width, 1, 3, *both, options)

    def sharing_a_batch(self, faces: Array, settings: Padding) -> tuple[str, ...]:
        return self.names[: faces.ndim + settings.face_axis > 0]

    def transposed(self, settings: Padding) -> Padding:
        return settings._replace(gradient=not settings.gradient)


INTERPOLATE, INTERPOLATE_ADJOINT, PAD = Interpolate(), InterpolateAdjoint(), Pad()

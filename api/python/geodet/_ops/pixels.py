"""Maps in another order or resolution, and from pixels to directions and back."""

import math
from typing import NamedTuple

from geodet._abi import c
from geodet._abi.contexts import context_for
from geodet._checks import choose
from geodet._ops.call import Call, descriptor
from geodet._ops.dtypes import as_angles, working_dtype
from geodet._ops.framework import Array, Framework
from geodet._ops.grids import as_grid, c_grid
from geodet._ops.operation import Batched, Linear, Results

REDUCTIONS = {name: c.REDUCTION[name] for name in ("mean", "sum")}


class Reordering(NamedTuple):
    source: str
    target: str
    axis: int  # from the end, so that a batch can be put in front
    backend: str | None


class Reorder(Linear):
    name = "sphere_reorder"
    arrays = ("maps",)
    settings = Reordering

    def results(self, framework: Framework, maps: Array, settings: Reordering) -> Results:
        return [(maps.shape, framework.exact_dtype(maps))]

    def launch(self, call: Call, result: Array, maps: Array, settings: Reordering) -> None:
        framework = call.framework
        maps = framework.contiguous(maps, framework.exact_dtype(maps))
        # The library sees each element as a row of bytes, so any dtype will do.
        outer, (pixels, *inner) = maps.shape[: settings.axis], maps.shape[settings.axis :]
        shape = math.prod(outer), pixels, math.prod(inner) * maps.dtype.itemsize
        both = (
            descriptor(framework.pointer(x), "bool", call.device, shape) for x in (maps, result)
        )
        grids = c_grid(settings.source), c_grid(settings.target)
        c.reorder(context_for(settings.backend), *grids, 1, *both, call.options())

    def sharing_a_batch(self, maps: Array, settings: Reordering) -> tuple[str, ...]:
        return self.names if maps.ndim > -settings.axis else ()

    def transposed(self, settings: Reordering) -> Reordering:
        return settings._replace(source=settings.target, target=settings.source)


class Resizing(NamedTuple):
    source: str
    target: str
    reduction: str
    backend: str | None


class Resize(Linear):
    name = "sphere_resize"
    arrays = ("maps",)
    settings = Resizing

    def results(self, framework: Framework, maps: Array, settings: Resizing) -> Results:
        dtype = working_dtype("maps", framework.dtype(maps), "real")
        return [((*maps.shape[:-1], as_grid(settings.target).pixels), dtype)]

    def launch(self, call: Call, result: Array, maps: Array, settings: Resizing) -> None:
        count, context = math.prod(maps.shape[:-1]), context_for(settings.backend)
        grids = c_grid(settings.source), c_grid(settings.target)
        written = call.array("result", result, (count, result.shape[-1]))
        c.resize(
            context,
            *grids,
            choose("reduction", settings.reduction, REDUCTIONS),
            call.array("maps", maps, (count, maps.shape[-1])),
            written,
            call.sized_by(c.resize_workspace_bytes, context, *grids, written.dtype, count),
        )

    def sharing_a_batch(self, maps: Array, settings: Resizing) -> tuple[str, ...]:
        return self.names if maps.ndim > 1 else ()

    def transposed(self, settings: Resizing) -> Resizing:
        reduction = "sum" if settings.reduction == "mean" else "mean"
        return Resizing(settings.target, settings.source, reduction, settings.backend)


class OnGrid(NamedTuple):
    grid: str
    backend: str | None


class Centres(Batched):
    name = "sphere_pixel_centres"
    arrays = ("pixels",)
    settings = OnGrid
    differentiable = False

    def results(self, framework: Framework, pixels: Array, settings: OnGrid) -> Results:
        return [((*pixels.shape, 2), "float64")]

    def launch(self, call: Call, angles: Array, pixels: Array, settings: OnGrid) -> None:
        count = math.prod(pixels.shape)
        both = call.array("pixels", pixels, (count,)), call.array("angles", angles, (count, 2))
        c.pixel_centres(context_for(settings.backend), c_grid(settings.grid), *both, call.options())


class Locate(Batched):
    name = "sphere_locate"
    arrays = ("angles",)
    settings = OnGrid
    differentiable = False

    def results(self, framework: Framework, angles: Array, settings: OnGrid) -> Results:
        return [(angles.shape[:-1], "int64")]

    def launch(self, call: Call, pixels: Array, angles: Array, settings: OnGrid) -> None:
        count = math.prod(pixels.shape)
        read = call.array("angles", as_angles(call.framework, angles), (count, angles.shape[-1]))
        both = read, call.array("pixels", pixels, (count,))
        c.pixel_locate(context_for(settings.backend), c_grid(settings.grid), *both, call.options())


REORDER, RESIZE, CENTRES, LOCATE = Reorder(), Resize(), Centres(), Locate()

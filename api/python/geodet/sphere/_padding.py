"""HEALPix's faces with their neighbours' borders."""

import operator

from geodet._checks import whole_number
from geodet._errors import ArgumentError
from geodet._frameworks.choice import adopt
from geodet._frameworks.entry import entry
from geodet._ops.framework import Array, Framework
from geodet._ops.resampling import PAD, Padding


def _order_in_memory(framework: Framework, faces: Array, face_axis: int) -> list[int]:
    """The axes from the slowest to the fastest, or none if the library cannot read them so."""
    strides = framework.strides(faces)
    if strides is None or all(map(operator.ge, strides, strides[1:])) or min(strides) <= 0:
        return []
    order = sorted(range(faces.ndim), key=lambda axis: -strides[axis])
    rows, columns = order.index(faces.ndim - 2), order.index(faces.ndim - 1)
    return order if order.index(face_axis) < rows == columns - 1 else []


def _face_axis(shape: tuple[int, ...], axis: int) -> int:
    if not hasattr(axis, "__index__") or not -len(shape) <= axis < len(shape):
        raise ArgumentError(
            f"faces has shape {shape}, which has no axis {axis!r}; expected [..., 12, nside, nside]"
        )
    found = operator.index(axis) % len(shape)
    if found >= len(shape) - 2 or shape[found] != 12 or not shape[-2] == shape[-1] > 0:
        advice = "; give the faces' axis, as in axis=1" if 12 in shape[:-3] else ""
        raise ArgumentError(
            f"faces has shape {shape}, expected 12 along axis {axis} and nside along the last "
            f"two{advice}"
        )
    return found


@entry
def pad(faces: Array, width: int, *, axis: int = -3, backend: str | None = None) -> Array:
    """Surrounds each of HEALPix's faces with pixels of its neighbours, like earth2grid's `pad`.

    The result has the faces' dtype, which may be 16-bit. If their channels are last in memory, they
    are read in place, and the result and its gradient are laid out likewise.

    Only three faces meet at the northern and southern corners of a face on the equator. There, each
    half of the padded corner continues the border beside it, and the diagonal is their mean.

    Args:
        faces: `[..., 12, nside, nside]`: maps in the order "xy-n-e", reshaped. That is earth2grid's
            `HEALPIX_PAD_XY`. The nside need not be a power of two.
        width: The pixels to add on each side, at most nside.
        axis: The axis of the 12 faces. For `[batch, 12, channels, nside, nside]`, give 1.
        backend: The name of a back end, in place of `GEODET_BACKEND` and the arrays' device.
    """
    framework, (faces,) = adopt(faces=faces)
    if (dtype := framework.dtype(faces)) not in ("float16", "bfloat16", "float32", "float64"):
        raise ArgumentError(f"faces has dtype {dtype}, expected floats of 16, 32 or 64 bits")
    axis, count = _face_axis(tuple(faces.shape), axis), faces.ndim
    if (width := whole_number("width", width)) > faces.shape[-1]:
        raise ArgumentError(f"width is {width}, expected 0 to the nside, {faces.shape[-1]}")
    order = _order_in_memory(framework, faces, axis)
    if not order:
        return PAD(framework, faces, Padding(width, axis - count, -2, False, backend))
    axes = order.index(axis) - count, order.index(count - 2) - count
    padded = PAD(framework, framework.permuted(faces, order), Padding(width, *axes, False, backend))
    return framework.permuted(padded, [order.index(each) for each in range(count)])

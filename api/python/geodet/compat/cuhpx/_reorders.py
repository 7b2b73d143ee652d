"""cuHPX's seven reorders, along the last axis. Its "flat" orders are the XY ones."""

from torch import Tensor

from geodet import sphere
from geodet._errors import ArgumentError

# Counter-clockwise, then clockwise. In cuHPX, "E" starts from the west corner and "W" from the east
# one. Stored maps and trained models depend on that.
_FLAT = {
    "S": ("xy-s-e", "xy-s-w"),
    "E": ("xy-w-s", "xy-w-n"),
    "N": ("xy-n-w", "xy-n-e"),
    "W": ("xy-e-n", "xy-e-s"),
}


def _flat(origin: str, clockwise: bool, name: str = "origin") -> str:
    if origin not in _FLAT:
        raise ArgumentError(f'{name} is {origin!r}, expected "S", "E", "N" or "W"')
    return _FLAT[origin][1 if clockwise else 0]


def _reorder(data: Tensor, source: str, target: str, nside: int) -> Tensor:
    if data.shape[-1:] != (12 * nside * nside,):
        raise ArgumentError(
            f"data has shape {tuple(data.shape)}, but nside {nside} has {12 * nside * nside} pixels"
        )
    result: Tensor = sphere.reorder(data, source, target)
    return result


def ring2nest(data: Tensor, nside: int) -> Tensor:
    """Moves maps `[..., 12 nside^2]` from RING to NEST order."""
    return _reorder(data, "ring", "nest", nside)


def nest2ring(data: Tensor, nside: int) -> Tensor:
    """Moves maps `[..., 12 nside^2]` from NEST to RING order."""
    return _reorder(data, "nest", "ring", nside)


def ring2flat(data: Tensor, origin: str, clockwise: bool, nside: int) -> Tensor:
    """Moves maps `[..., 12 nside^2]` from RING to a flat order.

    The flat order starts each face from the corner `origin`, and turns `clockwise` or not.
    """
    return _reorder(data, "ring", _flat(origin, clockwise), nside)


def flat2ring(data: Tensor, origin: str, clockwise: bool, nside: int) -> Tensor:
    """Moves maps `[..., 12 nside^2]` from a flat to RING order.

    The flat order starts each face from the corner `origin`, and turns `clockwise` or not.
    """
    return _reorder(data, _flat(origin, clockwise), "ring", nside)


def nest2flat(data: Tensor, origin: str, clockwise: bool, nside: int) -> Tensor:
    """Moves maps `[..., 12 nside^2]` from NEST to a flat order.

    The flat order starts each face from the corner `origin`, and turns `clockwise` or not.
    """
    return _reorder(data, "nest", _flat(origin, clockwise), nside)


def flat2nest(data: Tensor, origin: str, clockwise: bool, nside: int) -> Tensor:
    """Moves maps `[..., 12 nside^2]` from a flat to NEST order.

    The flat order starts each face from the corner `origin`, and turns `clockwise` or not.
    """
    return _reorder(data, _flat(origin, clockwise), "nest", nside)


def flat2flat(
    data: Tensor,
    src_origin: str,
    src_clockwise: bool,
    dest_origin: str,
    dest_clockwise: bool,
    nside: int,
) -> Tensor:
    """Moves maps `[..., 12 nside^2]` from one flat order to another.

    Each order starts a face from the corner that its origin names, and turns clockwise or not.
    """
    source = _flat(src_origin, src_clockwise, "src_origin")
    return _reorder(data, source, _flat(dest_origin, dest_clockwise, "dest_origin"), nside)

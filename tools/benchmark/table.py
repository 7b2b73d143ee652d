"""The rows. A name says all there is to one."""

import fnmatch
import functools
import re
from collections.abc import Callable, Sequence

from . import direction_rows, healpix_rows, latlon_rows, point_rows, sum_rows
from .contest import Work

_WAYS = "synthesis", "analysis"
_WAY = "(analysis|synthesis)"
_N = r"([1-9]\d*)"
_FORMS: dict[str, Callable[..., Work]] = {
    rf"sphere/(?!synthesis.*/i[\dd]){_WAY}/n{_N}(?:/l{_N})?(?:/(s[1-9]\d*|iqu))?/b{_N}/f(32|64)"
    r"(?:/i([1-9]\d*|default))?(/numpy)?": healpix_rows.transform,
    f"sphere/{_WAY}/gauss{_N}x{_N}(?:/s(1))?/b{_N}/f(32|64)": latlon_rows.gauss,
    f"weather/{_WAY}/(equiangular|gauss){_N}x{_N}(?:/s(1))?/b{_N}": latlon_rows.weather,
    f"directions/(evaluate|adjoint)/l{_N}(?:/s{_N})?/q{_N}/f(32|64)(?:/t{_N})?": (
        direction_rows.evaluation
    ),
    f"directions/rotate/l{_N}": direction_rows.rotation,
    f"reorder/(?!ring/ring|nest/nest)(ring|nest)/(ring|nest)/n{_N}/b{_N}": healpix_rows.reorder,
    f"points/knn/{_N}x{_N}/k{_N}": point_rows.knn,
    f"points/knn/{_N}x{_N}/k{_N}/d{_N}": point_rows.knn_of_features,
    f"points/farthest/{_N}x{_N}(/cube)?": point_rows.farthest,
    f"points/(gather|gradient)/{_N}x{_N}/c{_N}": point_rows.gather,
    f"slide/knn/{_N}": point_rows.slide_knn,
    f"slide/join/{_N}": point_rows.slide_join,
    f"sums/(unsorted|csr)/{_N}x{_N}/g{_N}": sum_rows.sums,
}


def _both_ways(family: str, sizes: Sequence[str]) -> list[str]:
    return [f"{family}/{way}/{size}" for size in sizes for way in _WAYS]


def _defaults(device: str) -> list[str]:
    """At lmax 3 nside - 1."""
    sizes = [f"n384/l1151{spin}/b1/f64" for spin in ("", "/s1", "/s2")]
    if device == "cuda":
        sizes = [f"n2048/l6143{field}/b1/f64" for field in ("", "/s2", "/iqu")]
        sizes += [f"n512/l1535/{maps}" for maps in ("b1/f64", "b32/f32", "s2/b32/f32")]
    forms = "synthesis/{}", "analysis/{}", "analysis/{}/i3", "analysis/{}/idefault"
    return [f"sphere/{form.format(size)}" for size in sizes for form in forms]


def _numpy(device: str) -> list[str]:
    size = "n2048/l6143/b1/f64"
    rows = [*_both_ways("sphere", [f"{size}/numpy"]), f"sphere/analysis/{size}/i3/numpy"]
    return rows if device == "cuda" else []


def _gauss(device: str) -> list[str]:
    sizes = [(256, "b1/f64"), (1024, "b1/f64")]
    if device == "cuda":
        sizes = [(256, "b64/f32"), (512, "b64/f32"), (512, "b64/f64")]
        sizes += [(rings, f"b1/f{bits}") for rings in (1024, 4096) for bits in (64, 32)]
    return _both_ways(
        "sphere",
        [f"gauss{rings}x{2 * rings}{spin}/{maps}" for rings, maps in sizes for spin in ("", "/s1")],
    )


def _weather(_: str) -> list[str]:
    sizes = "equiangular721x1440/b73 gauss180x360/b1536 gauss64x128/b4096 gauss180x360/s1/b64"
    return _both_ways("weather", sizes.split())


def _healpix(device: str) -> list[str]:
    """One pass at lmax 2 nside, and reorders."""
    sizes = {
        "cpu": "n64/b32/f32 n128/b32/f32 n256/b1/f64 n512/b1/f64 n1024/b1/f64",
        "cuda": "n32/b8/f32 n64/b256/f32 n128/b64/f32 n256/b64/f32 n512/b1/f32 n512/b1/f64 "
        "n1024/b1/f64 n2048/b1/f64 n2048/s2/b1/f64",
    }
    return [
        *_both_ways("sphere", sizes[device].split()),
        *(f"reorder/{orders}/n1024/b16" for orders in ("ring/nest", "nest/ring")),
    ]


def _directions(device: str) -> list[str]:
    lmax, count = (4096, 50_000_000) if device == "cuda" else (1024, 3_000_000)
    fields = f"q{count}/f64", f"q{count}/f64/t6", f"s2/q{count}/f64", f"q{count}/f32"
    return [
        *(f"directions/{way}/l{lmax}/{it}" for it in fields for way in ("evaluate", "adjoint")),
        *(f"directions/rotate/l{degree}" for degree in (lmax // 4, lmax)),
    ]


def _points(device: str) -> list[str]:
    slide, sweep, features = (10**8, 10**6, 300_000) if device == "cuda" else (10**7, 10**5, 30_000)
    return [
        *(f"points/knn/{it}/k16" for it in ("32x1024", "4x80000", "1x1000000")),
        *(["points/knn/1x10000000/k16"] if device == "cuda" else []),
        *(f"points/knn/1x{sweep}/k{k}" for k in (8, 32, 33, 64, 128, 256)),
        *(f"points/knn/{it}" for it in (f"1x{features}/k16/d128", "32x1024/k20/d64")),
        *(f"points/farthest/{it}" for it in ("32x1024", "32x8192", "4x80000", "1x1000000/cube")),
        *(f"points/{it}/320000x16/c64" for it in ("gather", "gradient")),
        *(f"slide/{it}/{slide}" for it in ("join", "knn")),
    ]


def _sums(_: str) -> list[str]:
    unsorted = "5000000x64/g500000", "20000x64/g2000", "10000000x1/g1000000"
    return [
        *(f"sums/unsorted/{size}" for size in unsorted),
        *(f"sums/csr/{size}" for size in ("5000000x64/g500000", "300000x128/g75000")),
    ]


_TABLES = {
    "defaults": _defaults,
    "numpy": _numpy,
    "gauss": _gauss,
    "weather": _weather,
    "healpix": _healpix,
    "directions": _directions,
    "points": _points,
    "sums": _sums,
}
NAMES = tuple(_TABLES)


def rows_of(tables: Sequence[str], device: str) -> list[str]:
    return [row for name in tables for row in _TABLES[name](device)]


def maker(name: str, device: str) -> Callable[[], Work] | None:
    """None unless the name is complete."""
    for form, make in _FORMS.items():
        if found := re.fullmatch(form, name):
            parts = (int(part) if part and part.isdigit() else part for part in found.groups())
            return functools.partial(make, device, *parts)
    return None


def select(filters: Sequence[str], device: str, tables: Sequence[str] | None = None) -> list[str]:
    """A filter is a complete name, in the tables or not, or else a substring or a glob."""
    names, rows = [], rows_of(tables or NAMES, device)
    for pattern in filters or ["*"]:
        complete = maker(pattern, device) is not None
        found = [pattern] if complete else fnmatch.filter(rows, f"*{pattern}*")
        if not found:
            raise LookupError(f"no row matches {pattern!r}; --list shows the rows")
        names += found
    return list(dict.fromkeys(names))

"""The names of the case table that make sense for code other than ours."""

import fnmatch
import functools
import re
import subprocess
from pathlib import Path
from typing import Literal

from geodet._abi.loader import library
from geodet._errors import ArgumentError, Error

TRANSFORM = re.compile(
    r"sphere/(?P<operation>synthesis|adjoint|analysis|power|cross)"
    r"(/n(?P<nside>\d+)|/(?P<grid>n\d+/(nest|xy-\w-\w)|octahedral\d+"
    r"|(gauss|lobatto|equiangular|midpoint)\d+x\d+))?"
    r"/l(?P<lmax>\d+)(/m(?P<mmax>\d+))?(/s(?P<spin>\d+))?/b(?P<batch>\d+)/f(?P<bits>32|64)"
    r"(?P<dense>/dense)?"
    r"(/i(?P<iterations>\d+))?(?P<ring_weights>/ringweights)?(/(?P<mask>masks?))?"
    r"(?P<no_phase>/nophase)?"
)
TILES = re.compile(
    r"ranks/tile/(?P<op>sum|mean|min|max)/(?P<dtype>f16|bf16|f32|f64|i32|i64)"
    r"/(?P<rows>\d+)x(?P<columns>\d+)/(?P<roots>all|half|reversed|first|last)"
    r"(/in(?P<matrix>\d+))?(/(?P<fill>rankfill|special))?"
)


def parse(pattern: re.Pattern[str], case: str, example: str) -> re.Match[str]:
    parts = pattern.fullmatch(case)
    if not parts:
        raise ArgumentError(f"case is {case!r}, expected a name like {example!r}; see cases()")
    return parts


@functools.cache
def _table(size: str) -> list[str]:
    """The program holds the table. It is installed with the library."""
    folders = list(Path(library._name).resolve().parents)[:3]
    program = next(filter(Path.exists, (folder / "bin" / "geodet" for folder in folders)), None)
    if program is None:
        raise Error(f"the geodet program, which lists the cases, is not beside {library._name}")
    command = [str(program), "diff", "--list", "--size", size]
    names = subprocess.check_output(command, text=True).split()
    names += subprocess.check_output([*command, "--ranks", "1"], text=True).split()
    return [name for name in names if TRANSFORM.fullmatch(name) or TILES.fullmatch(name)]


def cases(pattern: str, *, size: Literal["small", "medium", "large"] = "medium") -> list[str]:
    """Lists the names of cases that `check_kernel` or `check_collective` can run.

    Picking none is an error, since a test of no cases would pass. Cases with the parts `gradient`,
    `pol`, `tableN` or `unaligned` are left out, as are reduced grids other than octahedral ones. Of
    a tile reduction's options, only `inN`, `rankfill` and `special` are taken.

    Args:
        pattern: A part of a name, or a glob that matches a whole name.
        size: The largest cases to list: "small", "medium" or "large".
    """
    if size not in ("small", "medium", "large"):
        raise ArgumentError(f'size is {size!r}, expected "small", "medium" or "large"')
    names = fnmatch.filter(_table(size), pattern if set(pattern) & set("*?[") else f"*{pattern}*")
    if not names:
        raise ArgumentError(f"no case up to size {size} matches {pattern!r}")
    return names

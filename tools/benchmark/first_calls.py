"""Times transforms under jax.jit beside s2fft's, from the first call of a process on.

python -m tools.benchmark.first_calls [NSIDE]...
"""

import argparse
import fcntl
import functools
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from geodet import sphere

from .contest import Array, float64_bound, noise, relative_l2
from .race import Record

WAYS = "synthesis", "analysis"


def _input(way: str, nside: int) -> Array:
    """In float64, up to lmax 2 nside - 1, which is the least that s2fft takes."""
    maps = noise((12 * nside**2,), 64, "cpu")
    if way == "analysis":
        return maps
    return sphere.analysis(maps, lmax=2 * nside - 1, iterations=0, layout="dense")


def _geodet(way: str, nside: int) -> tuple[Callable[[Array], Array], Array]:
    options: dict[str, Any] = {"lmax": 2 * nside - 1, "layout": "dense"}
    if way == "analysis":
        return lambda maps: sphere.analysis(maps, iterations=0, **options), _input(way, nside)
    return lambda sets: sphere.synthesis(sets, nside, **options), _input(way, nside)


def _s2fft(way: str, nside: int) -> tuple[Callable[[Array], Array], Array]:
    """Its sets also hold the negative orders."""
    s2fft, given = importlib.import_module("s2fft"), _input(way, nside)
    options = {"L": 2 * nside, "nside": nside, "sampling": "healpix", "reality": True}
    if way == "analysis":
        return lambda maps: s2fft.forward(maps, method="jax", **options), given
    mirrored = (given * (-1.0) ** np.arange(2 * nside)).conj()[:, :0:-1]
    return lambda sets: s2fft.inverse(sets, method="jax", **options), np.hstack([mirrored, given])


def _measure(library: str, way: str, nside: int, folder: Path) -> None:
    """Processes compile side by side, and take turns to run."""
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)
    function, given = (_geodet if library == "geodet" else _s2fft)(way, nside)
    given = jax.device_put(given).block_until_ready()

    def timed(run: Callable[[], Any]) -> tuple[float, Any]:
        start = time.perf_counter()
        result = jax.block_until_ready(run())
        return time.perf_counter() - start, result

    compiling, program = timed(lambda: jax.jit(function).lower(given).compile())
    with open(folder / "turn", "w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        first, result = timed(lambda: program(given))
        second = timed(lambda: program(given))[0]
        count = max(3, min(100, int(0.5 / second)))
        later = statistics.median(timed(lambda: program(given))[0] for _ in range(count))
    result = np.asarray(result)
    np.save(
        folder / f"{library}-{way}-{nside}", result[:, -2 * nside :] if result.ndim > 1 else result
    )
    device = jax.devices()[0].device_kind
    print(
        json.dumps(
            {"compile": compiling, "first": compiling + first, "later": later, "device": device}
        )
    )


def _in_new_process(library: str, folder: str, seconds: float, row: tuple[str, int]) -> Record:
    command = [sys.executable, "-m", __spec__.name, "--job", library, *map(str, row), folder]
    variables = os.environ | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    try:
        printed = subprocess.check_output(command, env=variables, timeout=seconds)
    except subprocess.TimeoutExpired:
        return {"message": f"did not finish in {seconds:g} s"}
    except subprocess.CalledProcessError as error:
        return {"message": f"failed with status {error.returncode}", "failed": True}
    times: Record = json.loads(printed.splitlines()[-1])
    return times


def _line(times: Record) -> str:
    return times.get("message") or (
        f"compiles in {times['compile']:.3f} s, first call {times['first']:.3f} s, "
        f"later {1e3 * times['later']:.3f} ms on {times['device']}"
    )


def _report(folder: str, way: str, nside: int, ours: Record, theirs: Record) -> bool:
    """Whether nothing went wrong."""
    if "message" not in ours and "message" not in theirs:
        own, peer = (np.load(f"{folder}/{x}-{way}-{nside}.npy") for x in ("geodet", "s2fft"))
        # s2fft's own error against ducc0 is 5e-17 nside^2.
        check = relative_l2(own, peer, float64_bound(2 * nside) + 1e-16 * nside**2)
        message = f"{_line(theirs)}; off by" if check.holds() else "disagrees by"
        theirs = {"message": f"{message} {check.difference:.1e}", "failed": not check.holds()}
    print(f"{way}, nside {nside}\n  geodet {_line(ours)}\n  s2fft {_line(theirs)}", flush=True)
    return not (ours.get("failed") or theirs.get("failed"))


def main() -> int:
    parser = argparse.ArgumentParser("python -m tools.benchmark.first_calls", description=__doc__)
    parser.add_argument("nsides", nargs="*", type=int, default=[64, 128, 256, 512])
    parser.add_argument("--seconds", type=float, default=600, help="the limit for each process")
    parser.add_argument("--job", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.job:
        library, way, nside, folder = options.job
        _measure(library, way, int(nside), Path(folder))
        return 0
    rows = [(way, nside) for nside in options.nsides for way in WAYS]
    side_by_side = max(len(os.sched_getaffinity(0)) // 2, 1)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(side_by_side) as threads:
        ours = [_in_new_process("geodet", folder, options.seconds, row) for row in rows]
        theirs = threads.map(
            functools.partial(_in_new_process, "s2fft", folder, options.seconds), rows
        )
        sound = [_report(folder, *row, a, b) for row, a, b in zip(rows, ours, theirs, strict=True)]
    return int(not all(sound))


if __name__ == "__main__":
    sys.exit(main())

"""Checking and timing one row."""

import importlib
import importlib.metadata
import math
import statistics
import time
from collections.abc import Callable, Collection
from typing import Any

from . import shtns
from .contest import Array, Rival, Unsuited, Work, torch

Record = dict[str, Any]

PEERS = (
    *("almond", "cuhpx", "ducc0", "fpsample", "healpy", "jztree", "pointops"),
    *("scipy", "shapely", "shtns", "sklearn", "torch", "torch_harmonics"),
)


class Clock:
    def __init__(self, device: str, seconds: float) -> None:
        self.wait = torch().cuda.synchronize if device == "cuda" else lambda: None
        self.device, self.seconds = device, seconds

    def time(self, run: Callable[[], Array], calls: int = 1) -> tuple[float, Array]:
        self.wait()
        start = time.perf_counter()
        for _ in range(calls - 1):
            run()
        result = run()
        self.wait()
        return (time.perf_counter() - start) / calls, result

    def median_ms(self, run: Callable[[], Array]) -> float:
        """Of up to nine timings of up to ten calls. `run` has been called before."""
        timings = [self.time(run)[0]]
        affordable = self.seconds / timings[0]
        if affordable >= 1:
            calls = max(1, min(10, int(affordable / 9)))
            count = max(3, min(9, int(affordable / calls)))
            timings = [self.time(run, calls)[0] for _ in range(count)]
        return 1e3 * statistics.median(timings)


def _version(module: Any) -> str:
    try:
        return str(
            getattr(module, "__version__", "") or importlib.metadata.version(module.__name__)
        )
    except importlib.metadata.PackageNotFoundError:
        return "unknown"


def _contest(work: Work, geodet_ms: float, rival: Rival, clock: Clock) -> Record:
    checks = rival.compare((rival.ours or work.run)(), rival.run())
    record = {
        "checks": [
            it._asdict() | ({} if math.isfinite(it.difference) else {"difference": None})
            for it in checks
        ]
    }
    for it in checks:
        if not it.holds():
            message = f"{it.what} is {it.difference:.3g}, expected at most {it.bound:.3g}"
            return {"status": "disagrees", "message": message, **record}
    if rival.ours:
        geodet_ms = clock.median_ms(rival.ours)
    ms = clock.median_ms(rival.run)
    return {"status": "timed", "geodet_ms": geodet_ms, "ms": ms, "ratio": ms / geodet_ms, **record}


def _fastest(work: Work, geodet_ms: float, methods: dict[str, Rival], clock: Clock) -> Record:
    """Of a peer's methods. If any disagrees, so does the peer."""
    records = [
        {"method": name, **_contest(work, geodet_ms, rival, clock)}
        for name, rival in methods.items()
    ]
    return min(records, key=lambda record: record.get("ms", -math.inf))


def _try_peer(name: str, work: Work, geodet_ms: float, clock: Clock) -> Record:
    try:
        module = shtns.load(clock.device) if name == "shtns" else importlib.import_module(name)
    except (ImportError, OSError) as error:
        return {"status": "skipped", "message": f"cannot import it: {error}"}
    try:
        entry = work.peers[name](module)
        if isinstance(entry, Rival):
            record = _contest(work, geodet_ms, entry, clock)
        else:
            record = _fastest(work, geodet_ms, entry, clock)
    except Unsuited as error:
        record = {"status": "skipped", "message": str(error)}
    except Exception as error:  # a peer that runs out of memory should not end the run
        record = {"status": "failed", "message": f"{type(error).__name__}: {error}"}
    return {"version": _version(module), **record}


def race(make: Callable[[], Work], peers: Collection[str], clock: Clock) -> Record:
    work = make()
    work.run()
    ms = clock.median_ms(work.run)
    entered = [name for name in work.peers if name in peers]
    return {"ms": ms, "peers": [{"name": it, **_try_peer(it, work, ms, clock)} for it in entered]}

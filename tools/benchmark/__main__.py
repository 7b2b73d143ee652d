"""The command line."""

import argparse
import json
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import geodet

from . import chart, table
from .contest import threads, torch
from .race import PEERS, Clock, Record, race


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m tools.benchmark",
        description="Times geodet beside the peers that are installed, if their results agree.",
    )
    add = parser.add_argument
    add("filters", nargs="*", metavar="FILTER", help="a substring, a glob or a complete name")
    add("--table", action="append", choices=table.NAMES, help="only its rows; may be repeated")
    add("--device", choices=("cpu", "cuda"), default="cpu", help="where geodet's arrays are")
    add("--peer", action="append", choices=PEERS, help="only this one; may be repeated")
    add("--seconds", type=float, default=1, help="about how long to time each side (default 1)")
    add("--list", action="store_true", help="print the rows' names and run nothing")
    add("--json", action="store_true", help="print JSON, and the table to standard error")
    add("--chart", nargs="+", type=Path, metavar="JSON", help="print an SVG chart of these runs")
    return parser


def _hardware(device: str) -> str:
    found = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    host = f"{threads()} threads of {found[1] if found else 'the host'}"
    return host if device == "cpu" else f"{torch().cuda.get_device_name()}, with {host}"


def _expect_gpu() -> None:
    if problem := geodet.backends()["cuda"].problem:
        raise ValueError(f"--device cuda cannot run here: {problem}")
    if not torch().cuda.is_available():
        raise ValueError("--device cuda cannot run here: PyTorch sees no GPU")


def _lines(row: Record) -> str:
    if "message" in row:
        return f"{row['name']:52} FAILED: {row['message']}"
    lines = [f"{row['name']:52} {row['ms']:12.4f} ms"]
    for it in row["peers"]:
        if it["status"] == "timed":
            against = f"{it['ratio']:.2f} times {it['geodet_ms']:.4f}"
            outcome = f"{it['ms']:12.4f} ms, {against}; off by {it['checks'][0]['difference']:.1e}"
        else:
            outcome = f"{it['status']}: {it['message']}"
        if "method" in it:
            outcome += f" ({it['method']})"
        lines.append(f"  {it['name'] + ' ' + it.get('version', ''):50} {outcome}")
    return "\n".join(lines)


def _run(names: Sequence[str], options: argparse.Namespace) -> int:
    for variable in "GEODET_BACKEND", "GEODET_CHECK":
        if os.environ.get(variable):
            raise ValueError(f"{variable} is set, which would change what is timed")
    if options.device == "cuda":
        _expect_gpu()
        # Or a peer's JAX would take most of the GPU's memory from the later rows.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    log = sys.stderr if options.json else sys.stdout
    clock, hardware = Clock(options.device, options.seconds), _hardware(options.device)
    print(f"# geodet {geodet.__version__} on {hardware}", file=log)
    rows: list[Record] = []
    for name in names:
        make = table.maker(name, options.device)
        assert make
        try:
            rows.append({"name": name, **race(make, options.peer or PEERS, clock)})
        except (geodet.Error, MemoryError, ImportError) as error:
            rows.append({"name": name, "message": str(error), "peers": []})
        print(_lines(rows[-1]), file=log, flush=True)
    if options.json:
        heading = {"version": geodet.__version__, "device": options.device, "hardware": hardware}
        print(json.dumps({**heading, "rows": rows}, indent=1))
    outcomes = {it["status"] for row in rows for it in row["peers"]}
    return int(any("message" in row for row in rows) or not outcomes <= {"timed", "skipped"})


def _read_report(path: Path) -> Record:
    try:
        report: Record = json.loads(path.read_text())
        if {"version", "hardware", "rows"} <= report.keys():
            return report
    except (ValueError, AttributeError):
        pass
    raise ValueError(f"{path} is not what --json prints")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    try:
        if options.chart:
            print(chart.draw([_read_report(path) for path in options.chart]), end="")
            return 0
        names = table.select(options.filters, options.device, options.table)
        if options.list:
            print(*names, sep="\n")
            return 0
        return _run(names, options)
    except (LookupError, ValueError, OSError, ImportError) as error:
        parser.exit(2, f"benchmark: {error}\n")


if __name__ == "__main__":
    sys.exit(main())

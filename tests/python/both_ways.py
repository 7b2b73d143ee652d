"""Runs a program of tests/python/programs as it is, and under `geodet run`."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(__file__).parent / "programs"


class Outcomes(NamedTuple):
    alone: dict
    served: dict
    calls: dict


def geodet_run(*arguments, folder, **options):
    """The finished process, and the report; None if there is none."""
    report = folder / "report.json"
    command = [os.environ["GEODET_PROGRAM"], "run", "--report", report, *arguments]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False, **options
    )
    return done, json.loads(report.read_text()) if report.exists() else None


def both_ways(program, folder, *arguments):
    """The program pickles its results into the file that its first argument names."""
    command = [sys.executable, PROGRAMS / program]
    with subprocess.Popen([*command, "alone", *arguments], cwd=folder) as alone:
        done, calls = geodet_run(*command, "served", *arguments, folder=folder)
    assert (alone.returncode, done.returncode) == (0, 0), done.stderr
    results = (pickle.loads((folder / name).read_bytes()) for name in ("alone", "served"))
    return Outcomes(*results, calls)

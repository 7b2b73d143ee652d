"""Runs small programs under `geodet run`, each in a folder of its own."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

LEFT = " (left to the package)"


def program():
    path = Path(os.environ.get("GEODET_PROGRAM", ""))
    if not path.is_file():
        pytest.skip("GEODET_PROGRAM names no program")
    return path.resolve()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))


def run(folder, source, files=None, *arguments):
    """Return the report of a program that must succeed. It can import `files`."""
    write(folder, {"main.py": source, **(files or {})})
    command = [program(), "run", "--report", "report.json", sys.executable, "main.py", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "report.json").read_text())

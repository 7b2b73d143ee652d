"""Runs the `geodet` program that is installed inside the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

import geodet


def main() -> NoReturn:
    """Replace this process with the program, so that its signals and status are its own."""
    # An editable install has two folders: the sources, and what was compiled.
    programs = [Path(folder, "_native", "bin", "geodet") for folder in geodet.__path__]
    for program in programs:
        if program.exists():
            # Python ignores these, and an ignored signal stays so across an exec.
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            os.execv(program, [str(program), *sys.argv[1:]])
    sys.exit(f"geodet: {programs[0]} is missing; `pip install` builds it")


if __name__ == "__main__":
    main()

"""Usage: python -m tools.manual.tutorials

Runs each tutorial as its reader would, and replaces its picture with the one that it draws.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PAGES = sorted(Path(__file__).parents[2].glob("docs/tutorials/*.md"))


def joined_blocks(page: Path, language: str) -> str:
    fenced = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return "".join(text for kind, text in fenced if kind == language)


def run(page: Path, folder: Path, *arguments: str) -> str:
    """In that folder. Gives what it prints."""
    script = f"{page.stem}.py"
    (folder / script).write_text(joined_blocks(page, "python"))
    command = joined_blocks(page, "sh").replace("torchrun", "-m torch.distributed.run") or script
    return subprocess.check_output(
        [sys.executable, *command.split(), *arguments],
        cwd=folder,
        env=os.environ | {"MPLBACKEND": "agg"},
        text=True,
        timeout=300,
    )


def main() -> None:
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder:
            print(run(page, Path(folder)), end="")
            shutil.copy(Path(folder, f"{page.stem}.png"), page.parent)


if __name__ == "__main__":
    main()

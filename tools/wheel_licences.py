"""Usage: wheel_licences.py CONDA_PREFIX FOLDER PACKAGE...

Copies the licences of conda packages into a new folder, and lists the packages there.
"""

import json
import shutil
import sys
from pathlib import Path

LINKER = "ld_impl_linux-64"
HEADING = """\
Beside geodet's own code, this wheel contains all or part of these conda-forge packages. Each one's
licence is in the folder of its name. Its source and build script are named by its recipe, which
is in the package and in conda-forge's feedstock of that name.

FFTW is linked into reference.so and cpu.so, so those two files are under the GNU GPL, version 2 or
later. Whoever passes this wheel on must offer the source of geodet and of FFTW with it.

"""


def main(prefix: str, target: str, *names: str) -> None:
    records = [json.loads(path.read_bytes()) for path in Path(prefix, "conda-meta").glob("*.json")]
    by_name = {record["name"]: record for record in records}
    lines = []
    for name in names:
        record = by_name[name]
        package = Path(record["link"]["source"])
        texts = [path for path in package.glob("*/licenses/**/*") if path.is_file()]
        if record["license"].startswith("GPL-3"):  # GCC's libraries have only their exception
            texts.append(Path(by_name[LINKER]["link"]["source"], "info/licenses/COPYING3"))
        if not texts:
            sys.exit(f"{package} holds no licence")
        Path(target, name).mkdir(parents=True)
        for text in texts:
            shutil.copy(text, Path(target, name))
        lines.append(f"{name} {record['version']} {record['build']}: {record['license']}\n")
    Path(target, "README").write_text(HEADING + "".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])

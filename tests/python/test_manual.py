"""The manual's examples. A block fenced as `py` is a fragment, and is not run."""

import inspect
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import ranks

ROOT = Path(__file__).parents[2]
# test_jax_calls.py runs the examples of jax.md, since JAX makes a fork unsafe.
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("docs/internals/*.md")]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(language):
    for page in PAGES:
        text = page.read_text()
        for found in FENCED.finditer(text):
            if found[1] == language and page.name != "jax.md":
                yield f"{page.name}:{text.count(os.linesep, 0, found.start()) + 2}", found[2]


def spans_ranks(code):
    return code.startswith("# On every rank")


@pytest.mark.parametrize(
    "code", [pytest.param(code, id=at) for at, code in blocks("python") if not spans_ranks(code)]
)
def test_example(code):
    for peer in re.findall(r"^import (ducc0|healpy|scipy|shapely)\b", code, re.MULTILINE):
        pytest.importorskip(peer)
    names = {}
    exec(code, names)
    # An example may itself be a test with parameters.
    for function in filter(inspect.isfunction, names.values()):
        for mark in getattr(function, "pytestmark", []):
            for value in mark.args[1]:
                function(value)


def run_examples_across_ranks(device):
    chosen = [(at, code) for at, code in blocks("python") if spans_ranks(code)]
    with ranks.process_group(device):
        for at, code in chosen:
            exec(compile(code, at, "exec"), {})
    return len(chosen)


def test_examples_across_ranks():
    assert min(ranks.run(run_examples_across_ranks, "cpu", 2)) >= 3


def test_commands(tmp_path):
    healpy = pytest.importorskip("healpy")
    program = Path(os.environ["GEODET_PROGRAM"])
    if '"fits": true' not in subprocess.check_output([program, "info", "--json"], text=True):
        pytest.skip("the program was built without CFITSIO")
    sky = np.random.default_rng(0).standard_normal((3, 12 * 16**2))
    healpy.write_map(tmp_path / "map.fits", sky, dtype=np.float64)
    lines = [
        line.removeprefix("build/bin/")
        for at, code in blocks("sh")
        for line in code.splitlines()
        if at.startswith(("README.md", "program.md")) and re.match("(build/bin/)?geodet ", line)
    ]
    assert len(lines) >= 8
    environment = os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}"}
    for line in lines:
        subprocess.run(line, shell=True, check=True, cwd=tmp_path, env=environment)


def test_the_readmes_links():
    """tools/docs checks those of the site's own pages."""
    paths = re.findall(r"\]\((?!https:)([^)]*)\)", PAGES[0].read_text())
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []

"""What holds for the descriptions of all operations, and for the layer below them."""

import contextlib
import subprocess
import sys
import types
from pathlib import Path

import torch

import geodet.torch  # noqa: F401
from geodet._frameworks.entry import entry

ROOT = Path(__file__).parents[2]


def test_the_bindings_match_the_headers():
    subprocess.run([sys.executable, ROOT / "tools/generate_abi.py", "--check"], check=True)


def test_programs_that_1_0_0_exported_find_their_operators():
    for line in (Path(__file__).parent / "released_operators.txt").read_text().splitlines():
        name = line.partition("(")[0].removeprefix("geodet::")
        schema = getattr(torch.ops.geodet, name).default._schema
        assert schema.is_backward_compatible_with(torch._C.parse_schema(line)), line


def test_cupy_computes_on_the_device_of_the_arrays(monkeypatch):
    current = ["first"]

    class Array:
        @property
        @contextlib.contextmanager
        def device(self):
            current.append("second")
            yield
            current.pop()

    monkeypatch.setitem(sys.modules, "cupy", types.SimpleNamespace(ndarray=Array))
    where = entry(lambda *arguments, **keywords: current[-1])
    assert [where(1, Array()), where(like=Array()), where(1)] == ["second", "second", "first"]

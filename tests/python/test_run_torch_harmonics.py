"""Unchanged torch-harmonics programs under `geodet run`, against the installed version itself."""

import importlib.util
import json
import os
import pickle
import subprocess
from collections import Counter

import pytest
import torch

import ranks
from both_ways import PROGRAMS, both_ways

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("torch_harmonics"), reason="torch-harmonics is not installed"
)
NAMES = "RealSHT", "InverseRealSHT", "RealVectorSHT", "InverseRealVectorSHT"


def assert_same(found, expected, name):
    if isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair, name)
    elif isinstance(expected, torch.Tensor):
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype), name
        bound = 5e-6 if found.dtype in (torch.float32, torch.complex64) else 1e-13
        assert (found - expected).norm() <= bound * expected.norm(), name
    else:
        assert found == expected, name


@pytest.mark.filterwarnings("ignore")  # torch-harmonics' own, of its extensions
def test_a_program_does_as_it_did(tmp_path):
    alone, served, calls = both_ways("weather.py", tmp_path)
    assert list(served) == list(alone) and "left: shape" in alone
    # A whole model that was saved under geodet loads here, without it.
    loaded = [pickle.loads(results.pop("saved")) for results in (served, alone)]
    assert_same(*(tuple(module.buffers()) for module in loaded), "saved")
    for name, expected in alone.items():
        assert_same(served[name], expected, name)

    import torch_harmonics

    expected = Counter({"torch_harmonics.RealSHT": 13, "torch_harmonics.InverseRealSHT": 12})
    expected["torch_harmonics.RealSHT (left to the package)"] = 6
    for name in NAMES[2:]:
        left = 0 if torch_harmonics.__version__ >= "0.9" else 2  # with norm="schmidt"
        expected[f"torch_harmonics.{name}"] = 8 - left
        expected[f"torch_harmonics.{name} (left to the package)"] = left
    assert calls == +expected


def test_distributed_transforms_keep_the_layout(device, tmp_path):
    reports = [tmp_path / f"{rank}.json" for rank in range(4)]
    unused = iter(reports)

    def start(command, **options):
        program = os.environ["GEODET_PROGRAM"]
        return subprocess.Popen([program, "run", "--report", next(unused), *command], **options)

    ranks.launch([PROGRAMS / "weather_in_blocks.py", device, 2, 2], device, 4, start=start)
    expected = {f"torch_harmonics.distributed.Distributed{name}": 2 for name in NAMES}
    # Reading its table left each plain transform to torch-harmonics, as the reference.
    expected |= {f"torch_harmonics.{name} (left to the package)": 2 for name in NAMES}
    expected |= {"torch_harmonics.RealSHT": 1, "torch_harmonics.distributed.DistributedRealSHT": 3}
    assert [json.loads(report.read_text()) for report in reports] == [expected] * 4

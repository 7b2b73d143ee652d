import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

import geodet


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        problem = geodet.backends()["cuda"].problem
        if problem or not torch.cuda.is_available():
            pytest.skip(problem or "PyTorch sees no GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def jax_platform(request):
    """It is JAX's default for the test."""
    jax = pytest.importorskip("jax")
    try:
        first = jax.devices(request.param)[0]
    except RuntimeError:
        pytest.skip("JAX sees no GPU")
    with jax.default_device(first):
        yield request.param


KINDS = [
    "numpy",
    "numpy-reference",
    "torch",
    pytest.param("torch-cuda", marks=pytest.mark.gpu),
    pytest.param("cupy", marks=pytest.mark.gpu),
]


@pytest.fixture(params=KINDS)
def convert(request, monkeypatch):
    if request.param == "numpy-reference":
        monkeypatch.setenv("GEODET_BACKEND", "reference")
        return np.asarray
    if request.param == "cupy":
        return pytest.importorskip("cupy").asarray
    if request.param == "numpy":
        return np.asarray
    return lambda array: torch.tensor(array, device="cpu" if request.param == "torch" else "cuda")


@pytest.fixture(autouse=True)
def repeatable(monkeypatch):
    monkeypatch.delenv("GEODET_BACKEND", raising=False)
    monkeypatch.delenv("GEODET_CHECK", raising=False)
    torch.manual_seed(0)


@pytest.fixture
def run_program(tmp_path, monkeypatch):
    """Runs `geodet` in an empty folder. A refusal must have those words, and leave no file."""
    program = Path(os.environ.get("GEODET_PROGRAM", ""))
    if not program.is_file():
        pytest.skip("GEODET_PROGRAM names no program")
    monkeypatch.chdir(tmp_path)

    def run(*arguments, refusal=None):
        before = set(tmp_path.iterdir())
        done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
        if "built without it" in done.stderr:
            pytest.skip(done.stderr)
        if refusal:
            assert done.returncode in (1, 2) and refusal in done.stderr, done.stderr
            assert set(tmp_path.iterdir()) == before
        else:
            assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run

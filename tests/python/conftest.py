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

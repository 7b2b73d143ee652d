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


@pytest.fixture(autouse=True)
def repeatable(monkeypatch):
    monkeypatch.delenv("GEODET_BACKEND", raising=False)
    monkeypatch.delenv("GEODET_CHECK", raising=False)
    torch.manual_seed(0)

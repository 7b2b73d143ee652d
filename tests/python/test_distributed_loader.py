"""A DataLoader's forked workers transform on the CPU after their parent has."""

import os

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

import geodet.sphere
import geodet.torch
import ranks

NSIDE = 64  # large enough for the library to use its threads
LMAX = 128


class Coefficients(Dataset):
    def __init__(self):
        self.maps = np.random.default_rng(0).standard_normal((4, 12 * NSIDE**2))
        self.analysis = geodet.torch.Analysis(NSIDE, lmax=LMAX)

    def __len__(self):
        return len(self.maps)

    def __getitem__(self, index):
        known = self.analysis(torch.from_numpy(self.maps[index]))
        # Each item has another lmax, so a worker must also make plans of its own.
        other = geodet.sphere.analysis(self.maps[index], lmax=LMAX + 1 + index)
        return os.getpid(), known, torch.from_numpy(other)


def load_after_transforming(device):
    dataset = Coefficients()
    threads = len(os.listdir("/proc/self/task"))
    geodet.sphere.analysis(dataset.maps, lmax=LMAX)
    assert len(os.listdir("/proc/self/task")) > threads, "the parent started no OpenMP thread"
    dataset.analysis(torch.from_numpy(dataset.maps).to(device)).cpu()

    loader = DataLoader(
        dataset, batch_size=None, num_workers=2, multiprocessing_context="fork", timeout=60
    )
    loaded = list(loader)
    direct = [dataset[index] for index in range(len(dataset))]
    return [[(pid, a.numpy(), b.numpy()) for pid, a, b in items] for items in (loaded, direct)]


def test_forked_workers_equal_their_parent(device):
    # A process of its own can be ended if it hangs.
    [(loaded, direct)] = ranks.run(
        load_after_transforming, device, 1, environment={"OMP_NUM_THREADS": "2"}
    )
    assert len({pid for pid, _, _ in loaded + direct}) == 3
    for (_, *actual), (_, *expected) in zip(loaded, direct, strict=True):
        np.testing.assert_equal(actual, expected)

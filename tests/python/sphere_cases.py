"""Inputs and bounds that the tests of the sphere share."""

import numpy as np
import torch

from geodet import sphere

XY_ORDERS = ["xy-s-e", "xy-s-w", "xy-n-w", "xy-n-e", "xy-e-n", "xy-w-s", "xy-w-n", "xy-e-s"]
EXACT_GRIDS = [
    sphere.Gauss(9, 18),
    sphere.Lobatto(10, 17),
    sphere.Equiangular(17, 20),
    sphere.Equiangular(18, 24, poles=False),
]
"""Each analyses up to l = 8 exactly."""


def angles_of(grid):
    return np.moveaxis(sphere.pixel_centres(grid), -1, 0)


def random_maps(nside, *batch, seed=0):
    return np.random.default_rng(seed).standard_normal((*batch, 12 * nside**2))


def random_coefficients(lmax, *batch, mmax=None, seed=1):
    parts = np.random.default_rng(seed).standard_normal(
        (2, *batch, sphere.coefficient_count(lmax, mmax))
    )
    parts[1, ..., : lmax + 1] = 0
    return parts[0] + 1j * parts[1]


def without_low_degrees(coefficients, lmax, spin):
    return coefficients * (np.triu_indices(lmax + 1)[1] >= spin)


def to_dense(packed, lmax, mmax):
    order, degree = np.triu_indices(mmax + 1, m=lmax + 1)
    dense = np.zeros((*packed.shape[:-1], lmax + 1, mmax + 1), packed.dtype)
    dense[..., degree, order] = packed
    return dense


def to_numpy(array):
    if isinstance(array, torch.Tensor):
        return array.detach().cpu().resolve_conj().numpy()
    return array.get() if hasattr(array, "get") else array


def assert_within_contract(actual, expected, lmax):
    actual, expected = to_numpy(actual), to_numpy(expected)
    assert actual.shape == expected.shape
    bound = 5e-6 if actual.dtype in (np.float32, np.complex64) else 1e-15 * (lmax + 64)
    assert np.linalg.norm(expected) > 0
    assert np.linalg.norm(actual - expected) <= bound * np.linalg.norm(expected)
    assert np.abs(actual - expected).max() <= 300 * bound * np.abs(expected).max()

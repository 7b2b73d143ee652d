"""Against healpy and ducc0, which share no code with geodet."""

import numpy as np
import pytest
import torch

from geodet import sphere
from sphere_cases import assert_within_contract, random_coefficients, random_maps

pytestmark = [
    pytest.mark.parametrize("nside", [8, 21, 64]),
    pytest.mark.parametrize("multiple", [1, 2, 3]),
    pytest.mark.parametrize("real", [torch.float64, torch.float32]),
]


def tensor(array, real, device):
    dtype = real.to_complex() if np.iscomplexobj(array) else real
    return torch.tensor(array, dtype=dtype, device=device)


def test_equals_healpy(nside, multiple, real, device):
    healpy = pytest.importorskip("healpy")
    lmax = multiple * nside
    maps, coefficients = random_maps(nside), random_coefficients(lmax)
    ours = sphere.synthesis(tensor(coefficients, real, device), nside)
    assert_within_contract(ours, healpy.alm2map(coefficients, nside), lmax)
    for iterations in (0, 3):
        ours = sphere.analysis(tensor(maps, real, device), lmax=lmax, iterations=iterations)
        assert_within_contract(ours, healpy.map2alm(maps, lmax, iter=iterations), lmax)
    other = random_coefficients(lmax, seed=2) + coefficients
    ours = sphere.spectrum(tensor(coefficients, real, device), tensor(other, real, device))
    assert_within_contract(ours, healpy.alm2cl(coefficients, other), lmax)


def test_equals_ducc(nside, multiple, real, device):
    ducc0 = pytest.importorskip("ducc0")
    lmax = multiple * nside
    mmax = lmax - 3
    maps, coefficients = random_maps(nside, 1), random_coefficients(lmax, 1, mmax=mmax)
    shared = dict(
        lmax=lmax, mmax=mmax, spin=0, **ducc0.healpix.Healpix_Base(nside, "RING").sht_info()
    )
    ours = sphere.synthesis(tensor(coefficients, real, device), nside, mmax=mmax)
    assert_within_contract(ours, ducc0.sht.synthesis(alm=coefficients, **shared), lmax)
    ours = sphere.adjoint(tensor(maps, real, device), lmax=lmax, mmax=mmax)
    assert_within_contract(ours, ducc0.sht.adjoint_synthesis(map=maps, **shared), lmax)

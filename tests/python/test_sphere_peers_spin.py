"""Spins, latitude-longitude grids and pixels against healpy and ducc0."""

import numpy as np
import pytest
import torch

from geodet import sphere
from sphere_cases import assert_within_contract, random_coefficients

GRIDS = {
    "GL": sphere.Gauss(20, 41),
    "CC": sphere.Equiangular(33, 32),
    "F1": sphere.Equiangular(32, 64, poles=False),
    "healpix": sphere.Healpix(11),
}


@pytest.mark.parametrize("name", GRIDS)
@pytest.mark.parametrize("spin", [0, 1, 2, 4])
@pytest.mark.parametrize("real", [torch.float64, torch.float32])
def test_transforms_equal_duccs(name, spin, real):
    ducc0 = pytest.importorskip("ducc0")
    grid, options = GRIDS[name], {"spin": spin, "lmax": 25, "mmax": 21}
    sets = random_coefficients(25, 2 if spin else 1, mmax=21)
    maps = np.random.default_rng(0).standard_normal((len(sets), *grid.shape))
    if name == "healpix":
        theirs = options | ducc0.healpix.Healpix_Base(grid.nside, "RING").sht_info()
        forth = ducc0.sht.synthesis(alm=sets, **theirs)
        back = ducc0.sht.adjoint_synthesis(map=maps, **theirs)
    else:
        theirs = options | {"geometry": name}
        forth = ducc0.sht.synthesis_2d(alm=sets, ntheta=grid.rings, nphi=grid.longitudes, **theirs)
        back = ducc0.sht.adjoint_synthesis_2d(map=maps, **theirs)
        weights = ducc0.sht.get_gridweights(name, grid.rings) / grid.longitudes
        np.testing.assert_allclose(grid.ring_weights(), weights, rtol=1e-12)
    sets, maps = (
        torch.tensor(sets).to(real.to_complex()),
        torch.tensor(maps).to(real),
    )
    assert_within_contract(sphere.synthesis(sets, grid, **options), forth, 25)
    assert_within_contract(sphere.adjoint(maps, grid, **options), back, 25)


@pytest.mark.parametrize("grid", [sphere.Healpix(13), sphere.Healpix(32, "nest")])
def test_pixels_equal_healpys(grid):
    healpy = pytest.importorskip("healpy")
    nest, angles = grid.order == "nest", np.random.default_rng(0).random((5000, 2)) * (np.pi, 7)
    centres = healpy.pix2ang(grid.nside, np.arange(grid.pixels), nest)
    np.testing.assert_allclose(sphere.pixel_centres(grid).T, centres, rtol=0, atol=1e-14)
    expected = healpy.ang2pix(grid.nside, *angles.T, nest)
    np.testing.assert_array_equal(sphere.locate(angles, grid), expected)

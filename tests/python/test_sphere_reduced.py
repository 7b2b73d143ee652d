"""Reduced and octahedral Gauss grids."""

import pickle

import numpy as np
import pytest
import torch

import geodet
import geodet.torch
from geodet import sphere
from sphere_cases import (
    angles_of,
    assert_within_contract,
    random_coefficients,
    to_numpy,
    without_low_degrees,
)

# The northern half of ECMWF's N32.
N32 = [20, 27, 36, 40, 45, 50, 60, 64, 72, 75, 80, 90, 90, 96, 100, 108, 108, 120, 120, 120]
N32 += [128] * 12
GRIDS = [
    sphere.Octahedral(12),
    sphere.Reduced(N32 + N32[::-1]),
    sphere.Reduced([30, 7, 1, 18, 41, 16, 41, 22, 9]),
]


def test_the_octahedral_grid_is_ecmwfs():
    grid = sphere.Octahedral(640)
    assert (grid.shape, grid.rings, grid.lmax) == ((1_661_440,), 1280, 639)
    assert grid.longitudes[:2] + grid.longitudes[639:641] == (20, 24, 2576, 2576)
    for n in (1, 2, 7, 96, 1280):
        same = sphere.Reduced(np.array(sphere.Octahedral(n).longitudes))
        assert (same.lmax, same.shape) == (n - 1, sphere.Octahedral(n).shape)


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_centres_and_weights_are_those_of_gauss_rings(convert, grid):
    cosines, weights = np.polynomial.legendre.leggauss(grid.rings)
    lengths = np.array(grid.longitudes)
    np.testing.assert_allclose(grid.ring_weights(), 2 * np.pi * weights / lengths, rtol=1e-11)
    pixels = np.arange(grid.pixels)
    centres = to_numpy(sphere.pixel_centres(grid, convert(pixels)))
    longitudes = np.concatenate([2 * np.pi * np.arange(n) / n for n in lengths])
    expected = np.stack([np.repeat(np.arccos(-cosines), lengths), longitudes], -1)
    np.testing.assert_allclose(centres, expected, atol=1e-13)
    for step in (-0.49, 0.49):
        moved = centres + np.outer(np.repeat(2 * np.pi / lengths, lengths), [0, step])
        np.testing.assert_array_equal(to_numpy(sphere.locate(convert(moved), grid)), pixels)


@pytest.mark.parametrize("spin", [0, 2])
@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_transforms_are_duccs(convert, grid, spin):
    ducc = pytest.importorskip("ducc0").sht
    lengths, lmax = np.array(grid.longitudes, np.uint64), 25
    rings = {"theta": grid.colatitudes(), "nphi": lengths, "phi0": np.zeros(grid.rings)}
    rings |= {"ringstart": np.cumsum(lengths) - lengths, "lmax": lmax, "spin": spin}
    sets = without_low_degrees(random_coefficients(lmax, 2 if spin else 1), lmax, spin)
    maps = ducc.synthesis(alm=sets, **rings)
    assert_within_contract(sphere.synthesis(convert(sets), grid, spin=spin), maps, lmax)
    weighted = maps * np.repeat(grid.ring_weights(), grid.longitudes)
    found = sphere.analysis(convert(maps), grid, spin=spin, lmax=lmax, mmax=lmax)
    assert_within_contract(found, ducc.adjoint_synthesis(map=weighted, **rings), lmax)


@pytest.mark.parametrize("spin", [0, 1, 2])
@pytest.mark.parametrize(
    ("grid", "lmax"),
    [(sphere.Octahedral(48), 47), (GRIDS[1], 31), (sphere.Reduced([9, 12, 14] * 5), 4)],
    ids=str,
)
def test_the_default_round_trip_is_accurate(convert, grid, lmax, spin):
    assert grid.lmax == lmax
    sets = without_low_degrees(random_coefficients(lmax, 2), lmax, spin)
    back = sphere.analysis(sphere.synthesis(convert(sets), grid, spin=spin), grid, spin=spin)
    assert np.linalg.norm(to_numpy(back) - sets) < 1e-9 * np.linalg.norm(sets)


def test_what_is_built_on_transforms(convert):
    grid, gauss = sphere.Octahedral(8), sphere.Gauss(8, 16)
    sets = random_coefficients(7)
    maps, full = (sphere.synthesis(convert(sets), each) for each in (grid, gauss))
    assert_within_contract(sphere.regrid(maps, grid, gauss), full, 7)
    smoothed = sphere.regrid(sphere.smooth(full, gauss, fwhm=0.3), gauss, grid)
    assert_within_contract(sphere.smooth(maps, grid, fwhm=0.3), smoothed, 7)
    theta, phi = angles_of(grid)
    fit = sphere.least_squares(maps, grid, mask=convert(np.abs(theta - 1) > 0.1))
    np.testing.assert_allclose(to_numpy(fit.coefficients), sets, atol=1e-9)
    x = sphere.analysis(convert(np.sin(theta) * np.cos(phi)), grid)
    slopes = [np.cos(theta) * np.cos(phi), -np.sin(phi)]
    np.testing.assert_allclose(to_numpy(sphere.slopes(x, grid)), slopes, atol=1e-12)
    both = sphere.divergence_vorticity(convert(np.array(slopes)), grid)
    np.testing.assert_allclose(to_numpy(both[0]), -2 * to_numpy(x), atol=1e-12)
    winds = sphere.winds(both, grid)
    np.testing.assert_allclose(to_numpy(winds), slopes, atol=1e-12)


@pytest.mark.parametrize("grid", [sphere.Octahedral(2), sphere.Reduced([5, 9, 6])], ids=str)
def test_modules_have_gradients_and_can_be_pickled_exported_and_compiled(device, grid):
    model = torch.nn.Sequential(geodet.torch.Analysis(grid), geodet.torch.Synthesis(grid))
    maps = torch.randn(2, grid.pixels, dtype=torch.float64, device=device, requires_grad=True)
    assert torch.autograd.gradcheck(model, maps, check_forward_ad=True, fast_mode=True)
    for same in (
        pickle.loads(pickle.dumps(model)),
        torch.export.export(model, (maps.detach(),)).module(),
        torch.compile(model, fullgraph=True, backend="aot_eager"),
    ):
        assert torch.equal(same(maps), model(maps))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sphere.Octahedral(0), "n is 0"),
        (lambda: sphere.Reduced(5), "longitudes is 5"),
        (lambda: sphere.Reduced([]), "longitudes has 0 rings"),
        (lambda: sphere.Reduced([4, 0]), r"longitudes\[1\] is 0"),
        (lambda: sphere.Reduced([4.5]), r"longitudes\[0\] is 4.5"),
        (lambda: sphere.analysis(np.ones(48), sphere.Octahedral(2)), r"\(88,\) for Octahedral"),
        (lambda: sphere.resize(np.ones(88), sphere.Octahedral(2), 2), "source is Octahedral"),
        (lambda: GRIDS[0].ring_weights("ring"), "ring weights are for HEALPix"),
    ],
)
def test_refusals_name_the_cause(call, message):
    with pytest.raises(geodet.ArgumentError, match=message):
        call()

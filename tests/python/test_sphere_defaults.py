"""The sphere's defaults give the right value, or an error that names the cause."""

import numpy as np
import pytest
import torch

import geodet
from geodet import sphere
from sphere_cases import (
    angles_of,
    assert_within_contract,
    random_coefficients,
    random_maps,
    to_numpy,
    without_low_degrees,
)

UNSEEN = -1.6375e30


def distance(found, expected):
    return np.linalg.norm(to_numpy(found) - expected) / np.linalg.norm(expected)


def random_field(lmax, spin):
    return without_low_degrees(random_coefficients(lmax, *[2][: spin > 0]), lmax, spin)


@pytest.mark.parametrize("spin", [0, 2])
@pytest.mark.parametrize(("nside", "bound"), [(2, 1e-5), (5, 1e-5), (64, 1e-6)])
def test_a_field_below_2_nside_comes_back(convert, nside, bound, spin):
    sets = sphere.filter(random_field(2 * nside, spin), new_lmax=3 * nside - 1)
    maps = sphere.synthesis(convert(sets), nside, spin=spin)
    assert distance(sphere.analysis(maps, spin=spin), sets) < bound


@pytest.mark.parametrize("nside", [2, 4, 32])
def test_so_does_a_point_source_at_the_pole(nside):
    sets = np.zeros(sphere.coefficient_count(3 * nside - 1), complex)
    sets[: 2 * nside + 1] = np.sqrt(2 * np.arange(2 * nside + 1) + 1)
    assert distance(sphere.analysis(sphere.synthesis(sets, nside)), sets) < 1e-5


@pytest.mark.parametrize("spin", [0, 2])
def test_a_full_band_is_about_as_near_as_with_3_iterations(spin):
    sets = sphere.filter(random_field(143, spin), 1 / np.arange(1, 145))
    maps = sphere.synthesis(sets, 48, spin=spin)
    default, counted = (sphere.analysis(maps, spin=spin, iterations=count) for count in (None, 3))
    assert distance(default, sets) < 1.15 * distance(counted, sets)


def test_the_default_is_its_two_levels(convert):
    maps, keep = random_maps(6, 2), random_maps(6, seed=1) > -1
    coarse = sphere.analysis(maps, lmax=12, iterations=4, mask=keep)
    rest = sphere.analysis(maps * keep - sphere.synthesis(coarse, 6), iterations=1)
    found = sphere.analysis(convert(maps), mask=convert(keep))
    assert_within_contract(found, rest + sphere.filter(coarse, new_lmax=17), 17)


@pytest.mark.parametrize("options", [{}, {"spin": 1, "layout": "dense", "mmax": 3}])
def test_its_gradient_is_true(device, options):
    maps = torch.tensor(random_maps(3, 2), device=device, requires_grad=True)
    keep = torch.tensor(random_maps(3, seed=1) > -1, device=device)
    assert torch.autograd.gradcheck(
        lambda maps: sphere.analysis(maps, mask=keep, **options), maps, fast_mode=True
    )


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_slopes_of_a_field_with_a_large_mean(convert, dtype):
    theta = angles_of(64)[0]
    field = (288 + 30 * np.cos(theta) ** 2).astype(dtype)
    slopes = to_numpy(sphere.slopes(sphere.analysis(convert(field)), 64))
    assert abs(slopes - [-30 * np.sin(2 * theta), 0 * theta]).max() < 1


def test_the_default_is_refused_where_it_diverges():
    with pytest.raises(geodet.ArgumentError, match="above 4 nside, which is 8"):
        sphere.analysis(random_maps(2), lmax=9)
    assert sphere.analysis(random_maps(2), lmax=9, iterations=0).shape == (55,)


@pytest.mark.parametrize("layout", ["packed", "dense"])
@pytest.mark.parametrize("grid", [sphere.Gauss(64, 64), sphere.Equiangular(33, 11)])
@pytest.mark.parametrize("lmax", [None, 14])
def test_the_default_mmax_fits_the_longitudes(convert, grid, layout, lmax):
    def projected(maps):
        return sphere.synthesis(
            sphere.analysis(maps, grid, lmax=lmax, layout=layout), grid, layout=layout
        )

    def through_vorticity(winds):
        sets = sphere.divergence_vorticity(winds, grid, lmax=lmax, layout=layout)
        return sphere.winds(sets, grid, layout=layout)

    for project in (projected, through_vorticity):
        once = project(convert(np.random.default_rng(0).standard_normal((2, *grid.shape))))
        assert_within_contract(project(once), once, 63)


@pytest.mark.parametrize(
    "analyse", [sphere.analysis, lambda *given: sphere.least_squares(*given).coefficients]
)
def test_a_packed_set_from_few_longitudes_is_read_rightly_without_its_grid(analyse):
    grid = sphere.Equiangular(181, 36)  # its 1,485 orders and degrees would also be lmax 53
    theta, phi = angles_of(grid)
    sets = analyse(np.sin(theta) * np.cos(phi), grid)
    expected = np.eye(91)[1] * 4 * np.pi / 9
    np.testing.assert_allclose(sphere.spectrum(sets), expected, atol=1e-12)


def beyond(latitude):
    return abs(angles_of(8)[0] - np.pi / 2) > latitude


def test_least_squares_converges_around_a_gap(device):
    sets, keep = random_coefficients(16), torch.tensor(beyond(0.35), device=device)
    given = torch.tensor(sets, device=device, requires_grad=True)
    found = sphere.least_squares(sphere.synthesis(given, 8), lmax=16, mask=keep).coefficients
    assert distance(found, sets) < 1e-6
    (gradient,) = torch.autograd.grad(found, given, given)
    assert distance(gradient, sets) < 1e-6


@pytest.mark.parametrize(("dtype", "latitude"), [(np.float32, 0.35), (np.float64, 0.9)])
def test_or_says_that_it_did_not(convert, dtype, latitude):
    maps = convert(sphere.synthesis(random_coefficients(16), 8).astype(dtype))
    options = {"lmax": 16, "mask": convert(beyond(latitude))}
    with pytest.raises(geodet.ConvergenceError, match="field 0 did not converge"):
        sphere.least_squares(maps, **options)
    assert sphere.least_squares(maps, iterations=7, **options).iterations == 7


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("grid", "keep"),
    [
        (sphere.Gauss(16, 32), np.indices((16, 32))[0] > 0),
        (sphere.Healpix(8), np.arange(768) % 77 == 0),
        (sphere.Healpix(8), np.zeros(768, bool)),
        (sphere.Gauss(8, 32), None),
    ],
)
def test_also_where_the_pixels_miss_some_coefficients_altogether(convert, grid, keep, dtype):
    maps = convert(sphere.synthesis(random_coefficients(15), grid).astype(dtype))
    with pytest.raises(geodet.ConvergenceError, match="field 0 did not converge"):
        sphere.least_squares(maps, grid, lmax=15, mask=None if keep is None else convert(keep))


def test_the_lmax_that_it_advises_converges():
    maps = random_maps(64).astype(np.float32)
    with pytest.raises(geodet.ConvergenceError, match="lower lmax to 160 or less, or give"):
        sphere.least_squares(maps)
    assert sphere.least_squares(maps, lmax=160).iterations < 10


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "call",
    [
        sphere.analysis,
        sphere.adjoint,
        lambda maps: sphere.analysis(torch.tensor(maps), spin=2, layout="dense"),
        lambda maps: sphere.analysis(maps, spin=9),
        lambda maps: sphere.analysis(torch.tensor(maps).bfloat16()),
        lambda maps: sphere.least_squares(maps, lmax=4),
        lambda maps: sphere.smooth(maps, fwhm=0.1),
        lambda maps: sphere.resize(maps, 4, 1),
    ],
)
def test_unseen_is_named(call, dtype):
    maps = random_maps(4, 2).astype(dtype)
    maps[1, [2, -3]] = UNSEEN
    with pytest.raises(geodet.ArgumentError, match=r"pixel 2 of map 1 is UNSEEN .* of 2 such"):
        call(maps)


def test_unseen_under_a_mask_and_other_large_values_pass():
    maps = 1e30 * random_maps(4)
    keep = np.arange(192) != 7
    expected = sphere.analysis(maps * keep)
    np.testing.assert_array_equal(
        sphere.analysis(np.where(keep, maps, UNSEEN), mask=keep), expected
    )


def test_a_list_of_masked_arrays_is_refused():
    rows = [np.ma.masked_less(row, -1) for row in random_maps(2, 2)]
    with pytest.raises(geodet.ArgumentError, match="holds a masked array"):
        sphere.analysis([rows, rows])


@pytest.mark.parametrize("rings", [96, 97])
def test_a_shape_with_two_readings_needs_its_grid(rings):
    maps = np.ones((rings, 192))
    with pytest.raises(geodet.ArgumentError, match=rf"Healpix\(4\), Equiangular\({rings}, 192"):
        sphere.analysis(maps)
    assert sphere.analysis(maps, 4).shape == (rings, 78)

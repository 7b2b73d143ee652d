"""Spins, grids, winds, regridding, filters, least squares and random skies, on closed forms."""

import math
import pickle

import numpy as np
import pytest
import torch

import geodet
from geodet import sphere
from sphere_cases import (
    EXACT_GRIDS,
    angles_of,
    assert_within_contract,
    random_coefficients,
    random_maps,
    to_dense,
    to_numpy,
    without_low_degrees,
)


def spin_harmonic(spin, degree, order, theta, phi):
    """Goldberg's sum, with the Condon-Shortley phase."""
    f, cos, sin = math.factorial, np.cos(theta / 2), np.sin(theta / 2)
    total = sum(
        math.comb(degree - spin, r)
        * math.comb(degree + spin, r + spin - order)
        * (-1) ** (degree - r - spin + order)
        * cos ** (2 * r + spin - order)
        * sin ** (2 * degree - 2 * r - spin + order)
        for r in range(max(0, order - spin), min(degree - spin, degree + order) + 1)
    )
    square = f(degree + order) * f(degree - order) / f(degree + spin) / f(degree - spin)
    return math.sqrt(square * (2 * degree + 1) / (4 * math.pi)) * total * np.exp(1j * order * phi)


@pytest.mark.parametrize("nside", [2, 3, 4, 8, 16])
def test_each_single_spin_2_mode_is_the_closed_form(convert, nside):
    lmax, angles = 6, angles_of(nside)
    modes = [(degree, order) for degree in range(2, lmax + 1) for order in range(degree + 1)]
    sets = np.zeros((len(modes), 2, 2, sphere.coefficient_count(lmax)), complex)
    expected = np.zeros((len(modes), 2, 12 * nside**2), complex)
    for row, (degree, order) in enumerate(modes):
        value = 0.6 + 0.8j if order else 1
        sets[row, ..., sphere.coefficient_index(degree, order, lmax)] = value * np.eye(2)
        field = value * spin_harmonic(2, degree, order, *angles)
        if order:
            field += (-1) ** order * np.conj(value) * spin_harmonic(2, degree, -order, *angles)
        expected[row] = -field, -1j * field
    maps = to_numpy(sphere.synthesis(convert(sets), nside, spin=2))
    np.testing.assert_allclose(maps[:, :, 0] + 1j * maps[:, :, 1], expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize("grid", [*EXACT_GRIDS, sphere.Gauss(65, 130)], ids=lambda it: it.key)
@pytest.mark.parametrize("spin", [0, 1, 4])
def test_a_round_trip_is_exact_to_rounding(convert, grid, spin):
    sets = without_low_degrees(random_coefficients(grid.lmax, 3, 2), grid.lmax, spin)
    maps = sphere.synthesis(convert(sets), grid, spin=spin)
    assert maps.shape == (3, 2, grid.rings, grid.longitudes)
    assert_within_contract(sphere.analysis(maps, grid, spin=spin), sets, grid.lmax)


def test_grids_have_their_nodes_and_weights():
    nodes, weights = np.polynomial.legendre.leggauss(9)
    gauss, lobatto, with_poles, without = EXACT_GRIDS
    np.testing.assert_allclose(np.cos(gauss.colatitudes()), nodes[::-1], atol=1e-15)
    np.testing.assert_allclose(gauss.ring_weights(), weights * 2 * np.pi / 18, rtol=1e-13)
    inner = np.polynomial.Legendre.basis(9).deriv().roots()
    np.testing.assert_allclose(np.cos(lobatto.colatitudes()), [1, *inner[::-1], -1], atol=1e-14)
    np.testing.assert_allclose(with_poles.colatitudes(), np.linspace(0, np.pi, 17))
    np.testing.assert_allclose(without.colatitudes(), (np.arange(18) + 0.5) * np.pi / 18)
    np.testing.assert_allclose(np.cos(sphere.Healpix(1).colatitudes()) * 3, [2, 0, -2], atol=1e-15)
    assert pickle.loads(pickle.dumps(EXACT_GRIDS)) == EXACT_GRIDS
    assert gauss != sphere.Lobatto(9, 18)


def test_iterations_default_to_3_up_to_2_nside_on_healpix_alone():
    for grid, count in ((sphere.Healpix(2), 3), (sphere.Equiangular(12, 4), 0)):
        maps = random_maps(2).reshape(grid.shape)
        default, same, more = (
            sphere.analysis(maps, grid, lmax=4, iterations=it) for it in (None, count, count + 1)
        )
        assert np.array_equal(default, same)
        assert not np.array_equal(default, more)


@pytest.mark.parametrize("grid", [*EXACT_GRIDS, sphere.Healpix(8, "nest")], ids=lambda it: it.key)
@pytest.mark.parametrize("layout", ["packed", "dense"])
def test_winds_and_slopes_are_the_closed_forms(convert, grid, layout):
    theta, phi = angles_of(grid)
    options = {"lmax": 4, "layout": layout}

    def assert_near(actual, *expected):
        np.testing.assert_allclose(to_numpy(actual), np.stack(expected), rtol=0, atol=1e-12)

    eastward = np.stack([0 * theta, np.sin(theta)])
    sets = sphere.divergence_vorticity(convert(eastward), grid, iterations=8, **options)
    assert_near(sphere.synthesis(sets, grid, **options), 0 * theta, 2 * np.cos(theta))
    assert_near(sphere.winds(sets, grid, **options), *eastward)

    scalar = np.sin(theta) * np.cos(phi)
    sets = sphere.analysis(convert(scalar), grid, iterations=8, **options)
    slopes = sphere.slopes(sets, grid, **options)
    assert_near(slopes, np.cos(theta) * np.cos(phi), -np.sin(phi))
    sets = sphere.divergence_vorticity(slopes, grid, iterations=8, **options)
    assert_near(sphere.synthesis(sets, grid, **options), -2 * scalar, 0 * scalar)


@pytest.mark.parametrize("grid", [*EXACT_GRIDS, sphere.Healpix(4, "xy-n-e")], ids=lambda it: it.key)
def test_regridding_keeps_a_field_and_its_sign(convert, grid):
    def field(on):
        theta, phi = angles_of(on)
        return np.sin(theta) * np.cos(phi)

    there = sphere.regrid(convert(field(16)), 16, grid)
    np.testing.assert_allclose(to_numpy(there), field(grid), rtol=0, atol=1e-7)
    back = sphere.regrid(there, grid, 16, lmax=4, iterations=10)
    np.testing.assert_allclose(to_numpy(back), field(16), rtol=0, atol=1e-7)


def test_regridding_keeps_only_the_orders_that_both_grids_resolve():
    wide, narrow = sphere.Gauss(9, 18), sphere.Gauss(9, 6)
    sets = random_coefficients(8, 2)
    found = sphere.regrid(sphere.synthesis(sets, wide, spin=1), wide, narrow, spin=1)
    low = sets[:, : sphere.coefficient_count(8, 2)]
    assert_within_contract(found, sphere.synthesis(low, narrow, spin=1, mmax=2), 8)


@pytest.mark.parametrize("order", ["nest", "xy-w-s"])
def test_the_same_sky_in_another_order_has_the_same_spectra_and_smoothing(convert, order):
    ring, grid = random_maps(8, 3), sphere.Healpix(8, order)
    other = sphere.reorder(convert(ring), "ring", order)
    assert_within_contract(
        sphere.polarised_spectra(sphere.analysis(other, grid, polarised=True)),
        sphere.polarised_spectra(sphere.analysis(ring, polarised=True)),
        23,
    )
    smooth = sphere.reorder(sphere.smooth(other, grid, fwhm=0.3, polarised=True), order, "ring")
    assert_within_contract(smooth, sphere.smooth(ring, fwhm=0.3, polarised=True), 23)


@pytest.mark.parametrize("shape", [(9, 18), (2, 3, 9, 18)])
def test_nan_under_a_mask_is_ignored_with_a_spin(convert, shape):
    grid, random = EXACT_GRIDS[0], np.random.default_rng(0)
    maps, keep = random.standard_normal((2, 3, 9, 18)), random.random(shape) > 0.3
    given = convert(np.where(keep, maps, np.nan))
    found = sphere.analysis(given, grid, polarised=True, mask=convert(keep), iterations=1)
    for part, spin in ((0, 0), (slice(1, 3), 2)):
        expected = sphere.analysis((maps * keep)[:, part], grid, spin=spin, iterations=1)
        assert_within_contract(found[:, part], expected, 8)


@pytest.mark.parametrize("spin", [0, 2])
def test_the_adjoint_identity_holds_under_a_mask(convert, spin):
    maps, sets, keep = random_maps(4, 2), random_coefficients(9, 2), random_maps(4, seed=2) > -1
    given, options = convert(np.where(keep, maps, np.nan)), {"spin": spin, "lmax": 9}
    found = to_numpy(sphere.analysis(given, mask=convert(keep), iterations=0, **options))
    in_sets = (sphere.spectrum(found, sets) @ (2 * np.arange(10) + 1)).sum()
    in_maps = (sphere.synthesis(sets, 4, **options) * maps * keep).sum() * 4 * np.pi / 192
    assert in_sets == pytest.approx(in_maps, rel=1e-12)


def test_least_squares_recovers_a_band_limited_map_and_reports_on_noise(convert):
    sets = random_coefficients(64)
    maps = np.stack([sphere.synthesis(sets, 32), random_maps(32)])
    fit = sphere.least_squares(convert(maps), lmax=64)
    assert {type(it) for it in fit} == {type(convert(maps))}
    found, residuals, iterations = map(to_numpy, fit)
    assert np.linalg.norm(found[0] - sets) < 1e-10 * np.linalg.norm(sets)
    assert residuals[0] < 1e-10
    assert residuals[1] == pytest.approx(sphere.residual(maps, found)[1], rel=1e-10)
    assert ((iterations > 2) & (iterations < 30)).all()
    assert sphere.least_squares(maps[0], lmax=64, iterations=2).iterations == 2
    assert sphere.least_squares(maps[0], lmax=64, tolerance=1e-3).iterations < iterations[0]


@pytest.mark.parametrize("spin", [0, 2])
def test_iterating_inside_least_squares_saves_steps_and_keeps_the_fit(device, spin):
    maps = torch.tensor(np.stack([random_maps(16), random_maps(16)[::-1]]), device=device)
    options = {"lmax": 40, "spin": spin}
    fit = sphere.least_squares(maps, **options)
    plain = sphere.least_squares(maps, iterations=200, **options)
    assert (2 * fit.iterations <= plain.iterations + 1).all()
    assert (fit.coefficients - plain.coefficients).norm() < 1e-11 * plain.coefficients.norm()


def test_least_squares_takes_fields_whose_squares_leave_float64(convert):
    sets, sizes = random_coefficients(3), np.array([[1e-300], [1e-200], [1], [1e200], [1e300]])
    fit = sphere.least_squares(convert(sphere.synthesis(sets, 4) * sizes), lmax=3)
    np.testing.assert_allclose(to_numpy(fit.coefficients) / sizes - sets, 0, atol=1e-11)
    assert (to_numpy(fit.residuals) < 1e-11).all()


def test_least_squares_fits_the_kept_pixels_only(convert):
    grid, sets = sphere.Gauss(12, 24), without_low_degrees(random_coefficients(5, 3, 2), 5, 2)
    keep = np.random.default_rng(0).random(grid.shape) > 0.3
    maps = convert(np.where(keep, sphere.synthesis(sets, grid, spin=2), np.nan))
    fit = sphere.least_squares(maps, grid, spin=2, lmax=5, mask=convert(keep))
    assert fit.residuals.shape == fit.iterations.shape == (3,)
    np.testing.assert_allclose(to_numpy(fit.coefficients), sets, rtol=0, atol=1e-10)


@pytest.mark.parametrize("batch", [(), (2,)])
def test_least_squares_reports_on_intensity_and_polarisation_apart(convert, batch):
    grid, sets = sphere.Gauss(12, 24), without_low_degrees(random_coefficients(5, *batch, 3), 5, 2)
    maps = sphere.synthesis(sets, grid, polarised=True)
    random = np.random.default_rng(0)
    maps[..., 0, :, :] += random.standard_normal(grid.shape)
    keep = random.random(maps.shape) > 0.3
    given = convert(np.where(keep, maps, np.nan))
    fit = sphere.least_squares(given, grid, polarised=True, lmax=5, mask=convert(keep))
    found, residuals, iterations = map(to_numpy, fit)
    assert residuals.shape == iterations.shape == (*batch, 2)
    np.testing.assert_allclose(found[..., 1:, :], sets[..., 1:, :], rtol=0, atol=1e-10)
    assert (residuals[..., 1] < 1e-10).all()
    alone = sphere.least_squares(maps[..., 0, :, :], grid, lmax=5, mask=keep[..., 0, :, :])
    np.testing.assert_allclose(found[..., 0, :], alone.coefficients, rtol=0, atol=1e-10)
    np.testing.assert_allclose(residuals[..., 0], alone.residuals, rtol=1e-10)


def test_a_filter_scales_cuts_pads_and_lays_out(convert):
    sets, factors = random_coefficients(6, 2, 3), np.random.default_rng(0).random((3, 7))
    dense, degree = to_dense(sets, 6, 6), np.arange(7.0)
    found = sphere.filter(convert(sets), convert(factors), scale=-2, root_power=2)
    expected = dense * (-2 * factors * degree * (degree + 1))[..., None]
    assert_within_contract(to_dense(to_numpy(found), 6, 6), expected, 6)
    cut = sphere.filter(convert(sets), new_lmax=4, new_mmax=2, new_layout="dense")
    np.testing.assert_array_equal(to_numpy(cut), dense[..., :5, :3])
    padded = to_numpy(sphere.filter(convert(dense), layout="dense", new_lmax=8))
    np.testing.assert_array_equal(padded, np.pad(dense, [(0, 0), (0, 0), (0, 2), (0, 2)]))


def test_a_beam_falls_to_half_at_half_its_width(convert):
    beam = sphere.gaussian_beam(0.05, 400, like=convert(np.zeros(1)))
    assert type(beam) is type(convert(np.zeros(1)))
    profile = np.polynomial.Legendre(to_numpy(beam) * (2 * np.arange(401) + 1))
    assert profile(np.cos(0.025)) / profile(1) == pytest.approx(0.5, abs=1e-3)
    assert sphere.gaussian_beam(0.5, 2, spin=2)[2] == pytest.approx(
        2 ** -(0.5 / 16 / np.log(2) ** 2)
    )


def test_polarised_spectra_pair_their_sets(convert):
    a, b = random_coefficients(5, 2, 3), random_coefficients(5, 2, 3, seed=2)
    pairs = ["TT", "EE", "BB", "TE", "EB", "TB"]
    expected = [sphere.spectrum(a[:, "TEB".index(x)], b[:, "TEB".index(y)]) for x, y in pairs]
    found = sphere.polarised_spectra(convert(a), convert(b))
    assert_within_contract(found, np.stack(expected, 1), 5)


def philox(counter, key):
    for _ in range(10):
        low, high = 0xD2511F53 * counter[0], 0xCD9E8D57 * counter[2]
        counter = high >> 32 ^ counter[1] ^ key[0], high, low >> 32 ^ counter[3] ^ key[1], low
        counter = [it % 2**32 for it in counter]
        key = (key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32
    return counter


@pytest.mark.parametrize("seed", [0, 0xA4093822299F31D0])
def test_random_coefficients_come_from_philox(convert, seed):
    # Random123's known answer for Philox4x32-10, which is also the first draw of seed 0.
    assert philox((0, 0, 0, 0), (0, 0)) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    expected = np.zeros((2, 4, 4), complex)
    for sky, degree, order in np.argwhere(np.tril(np.ones((2, 4, 4)))).tolist():
        w = philox((degree, order, sky, 0), (seed % 2**32, seed >> 32))
        u, v = ((w[0] << 21) + (w[1] >> 11) + 1) / 2**53, ((w[2] << 21) + (w[3] >> 11)) / 2**53
        z = math.sqrt(-math.log(u)) * np.exp(2j * np.pi * v)
        expected[sky, degree, order] = 3 * (z if order else math.sqrt(2) * z.real)
    found = sphere.random_coefficients(convert(np.full(4, 9.0)), seed=seed, batch=2, layout="dense")
    assert_within_contract(found, expected, 3)


def test_random_skies_have_their_spectra(convert):
    grid, spectra = EXACT_GRIDS[0], np.outer([4, 2, 1, 1.5, -0.5, 0.8], np.arange(9) > 1)
    skies = sphere.random_sky(convert(spectra), grid, seed=5, batch=(20, 30))
    assert skies.shape == (20, 30, 3, 9, 18)
    found = to_numpy(sphere.polarised_spectra(sphere.analysis(skies, grid, polarised=True)))
    # 600 skies of 77 modes put the standard error of TT at 0.026.
    mean = found.mean((0, 1)) @ (2 * np.arange(9) + 1) / 77
    np.testing.assert_allclose(mean, spectra[:, 2], rtol=0, atol=0.1)


MAPS, SETS, GAUSS = random_maps(2, 3), random_coefficients(3, 3), sphere.Gauss(6, 8)
BAD_CALLS = [
    (lambda c: sphere.Healpix(3, "nest"), "nside is 3, expected a power of two"),
    (lambda c: sphere.Healpix(4, "xy"), "order is 'xy'"),
    (lambda c: sphere.Lobatto(1, 4), "rings is 1, expected 2"),
    (lambda c: sphere.Gauss(4, 0), "longitudes is 0"),
    (lambda c: GAUSS.ring_weights("ring"), "weights"),
    (lambda c: sphere.analysis(c(MAPS), GAUSS), r"\(3, 48\), expected it to end in \(6, 8\)"),
    (lambda c: sphere.analysis(c(MAPS), (6, 8)), r"grid is \(6, 8\)"),
    (lambda c: sphere.analysis(c(MAPS), spin=2), "expected 2 along axis -2 for spin 2"),
    (lambda c: sphere.analysis(c(MAPS[:2]), spin=33), "spin is 33"),
    (lambda c: sphere.analysis(c(MAPS[:2]), polarised=True), "expected 3 along axis -2"),
    (lambda c: sphere.analysis(c(MAPS), polarised=True, spin=2), "spin is 2, expected 0"),
    (lambda c: sphere.analysis(c(MAPS), polarised=True, mask=c(MAPS[:2] > 0)), "mask has shape"),
    (lambda c: sphere.synthesis(c(SETS[0]), 2, spin=1), r"coefficients have shape \(10,\)"),
    (lambda c: sphere.residual(c(MAPS), c(SETS), mask=c(MAPS)), "mask has dtype float64"),
    (lambda c: sphere.regrid(c(MAPS), 2, None), "target is None"),
    (lambda c: sphere.smooth(c(MAPS), fwhm=-1), "fwhm is -1"),
    (lambda c: sphere.smooth(c(MAPS), fwhm=c(np.ones(2))), r"fwhm has shape \(2,\)"),
    (lambda c: sphere.least_squares(c(np.ones(48)), polarised=True), "expected 3 along axis -2"),
    (lambda c: sphere.least_squares(c(MAPS), tolerance=-1), "tolerance is -1"),
    (lambda c: sphere.least_squares(c(MAPS), iterations=-1), "iterations is -1"),
    (lambda c: sphere.polarised_spectra(c(SETS[:2])), "expected 3 along axis -2"),
    (lambda c: sphere.filter(c(SETS), c(np.ones(5))), r"factors have shape \(5,\), .*\(3, 4\)"),
    (lambda c: sphere.filter(c(SETS), c(np.ones(4) * 1j)), "factors have dtype complex128"),
    (lambda c: sphere.filter(c(SETS), root_power=3), "root_power is 3"),
    (lambda c: sphere.filter(c(SETS), scale=1j), "scale is 1j"),
    (lambda c: sphere.gaussian_beam("10deg", 3), "fwhm is '10deg'"),
    (lambda c: sphere.least_squares(c(np.ones(48)), tolerance="1"), "tolerance is '1'"),
    (lambda c: sphere.filter(c(SETS), new_mmax=4), "new_mmax is 4"),
    (lambda c: sphere.random_sky(c(np.ones(4)), 2, seed=-1), "seed is -1"),
    (lambda c: sphere.random_sky(c(np.ones((4, 4))), 2, seed=0), r"spectra have shape \(4, 4\)"),
    (lambda c: sphere.random_sky(c(-np.ones(4)), 2, seed=0), "spectra"),
    (lambda c: sphere.random_sky(c(np.ones(4)), 2, seed=0, batch=-1), "batch is -1"),
]


@pytest.mark.parametrize(("call", "words"), BAD_CALLS)
def test_bad_input_is_named(convert, call, words):
    with pytest.raises(geodet.ArgumentError, match=words):
        call(convert)

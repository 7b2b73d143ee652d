"""geodet.compat.healpy against healpy itself, and geodet.sphere on the WMAP maps."""

import inspect
import os
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import geodet
from geodet import sphere
from geodet.compat import healpy as ours
from healpix_files import make_files
from sphere_cases import assert_within_contract, random_coefficients, random_maps

try:
    import astropy.units
    import healpy
except ImportError:  # --require-gpu would fail a file that is skipped as a whole
    pytestmark = pytest.mark.skip("healpy is not installed")

MAPS, OTHER, SETS = random_maps(8, 3), random_maps(8, 3, seed=5), random_coefficients(16, 3)
HOLED = np.where(OTHER > 1, ours.UNSEEN, MAPS)
HOLED[:, :4] = ours.UNSEEN  # a whole pixel at nside 4, in NEST order
LOW = SETS[:, : sphere.coefficient_count(16, 5)]
CALLS = {
    "map2alm": lambda hp: hp.map2alm(MAPS[0].astype(np.float32)),
    "map2alm-one": lambda hp: hp.map2alm([MAPS[0]], 12, 5, iter=1),
    "map2alm-unseen": lambda hp: hp.map2alm(HOLED.astype(np.float32), lmax=16),
    "map2alm-masked": lambda hp: hp.map2alm([healpy.ma(it) for it in HOLED[:2]], pol=False),
    "map2alm-cut": lambda hp: hp.map2alm(MAPS, gal_cut=30, iter=0),
    "alm2map": lambda hp: hp.alm2map(SETS[0], 7),
    "alm2map-beam": lambda hp: hp.alm2map(tuple(SETS), 8, fwhm=0.2),
    "alm2map-rows": lambda hp: hp.alm2map(SETS[:2], 8, sigma=0.1, pol=False),
    "alm2map-mmax": lambda hp: hp.alm2map(LOW, 8, 16, 5),
    "map2alm_spin": lambda hp: hp.map2alm_spin(HOLED[1:], 3, 14, 9),
    "map2alm_spin-0": lambda hp: hp.map2alm_spin(MAPS[1:], 0),
    "alm2map_spin": lambda hp: hp.alm2map_spin(LOW[1:], 8, 1, 16, 5),
    "alm2map_spin-0": lambda hp: hp.alm2map_spin(SETS[1:], 8, 0, 16),
    "anafast": lambda hp: hp.anafast(HOLED),
    "anafast-cross": lambda hp: hp.anafast(MAPS, OTHER, nspec=5, lmax=12, mmax=7, alm=True),
    "anafast-rows": lambda hp: hp.anafast(MAPS[:2], pol=False, iter=0, alm=True),
    "alm2cl": lambda hp: hp.alm2cl(LOW[0], LOW[1], mmax=5, lmax_out=9),
    "alm2cl-rows": lambda hp: hp.alm2cl(SETS[[0, 1, 2, 0]], SETS[[2, 2, 1, 0]]),
    "almxfl": lambda hp: hp.almxfl(LOW[0], [1, 2j, 3], mmax=5),
    "almxfl-long": lambda hp: hp.almxfl(SETS[0] + 1j, np.arange(40)),
    "gauss_beam": lambda hp: hp.gauss_beam(0.01),
    "gauss_beam-pol": lambda hp: hp.gauss_beam(0.3, 20, pol=True),
    "smoothing": lambda hp: hp.smoothing(HOLED, 0.3),
    "smoothing-masked": lambda hp: hp.smoothing(healpy.ma(HOLED[0]), sigma=0.1, lmax=12, iter=1),
    "smoothing-nest": lambda hp: hp.smoothing(MAPS[:2], 0.3, pol=False, nest=True),
    "smoothing-window": lambda hp: hp.smoothing(MAPS, beam_window=[1, 0.9, 0.5, 0.2]),
    "reorder": lambda hp: hp.reorder(np.arange(768, dtype=np.int16), "nested", "RING"),
    "reorder-fits": lambda hp: hp.reorder(MAPS[0].astype(">f4"), r2n=True),
    "reorder-masked": lambda hp: hp.reorder(healpy.ma(HOLED), r2n=True),
    "ud_grade": lambda hp: hp.ud_grade(HOLED, 4, order_in="NESTED", order_out="RING"),
    "ud_grade-pess": lambda hp: hp.ud_grade(healpy.ma(HOLED[0]), 4, pess=True, power=-2),
    "ud_grade-up": lambda hp: hp.ud_grade(HOLED[0], 16, dtype=np.float32),
    "ud_grade-integers": lambda hp: hp.ud_grade(np.arange(768), 2),
}


def assert_alike(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_alike(*pair)
        return
    assert found.dtype == expected.dtype
    np.testing.assert_array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(expected))
    found, expected = np.ma.filled(found), np.ma.filled(expected)
    unseen = healpy.mask_bad(expected)
    np.testing.assert_array_equal(healpy.mask_bad(found), unseen)
    assert_within_contract(found[~unseen], expected[~unseen], 16)


@pytest.mark.parametrize("name", CALLS)
def test_equals_healpy(name):
    with warnings.catch_warnings():
        # healpy 1.20 does this, and NumPy 2.5 deprecates it.
        warnings.filterwarnings("ignore", "Setting the dtype", DeprecationWarning)
        expected = CALLS[name](healpy)
    assert_alike(CALLS[name](ours), expected)


@pytest.mark.parametrize("name", sorted(set(ours.__all__) - {"UNSEEN"}))
def test_signatures_are_healpys(name):
    found, expected = (
        [(key, it.default) for key, it in inspect.signature(getattr(hp, name)).parameters.items()]
        for hp in (ours, healpy)
    )
    assert found == expected


def test_ring_weights_are_those_of_healpys_files():
    found, expected = (hp.map2alm(MAPS, 16, iter=0, use_weights=True) for hp in (ours, healpy))
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-13)


@pytest.mark.parametrize(
    "call",
    [
        lambda hp, files: hp.map2alm(HOLED, use_pixel_weights=True, datapath=files),
        lambda hp, files: hp.anafast(MAPS[0], use_pixel_weights=True),
        lambda hp, files: hp.map2alm(HOLED, 16, 5, use_weights=True, datapath=files),
        lambda hp, files: hp.smoothing(MAPS, 0.2, use_pixel_weights=True, nest=True),
        lambda hp, files: hp.smoothing(MAPS[0], 0.2, datapath=files),
        lambda hp, files: hp.alm2map(SETS, 4, pixwin=True, fwhm=0.1),
        lambda hp, files: hp.alm2map(SETS[:2], 4, pixwin=True, pol=False),
    ],
)
def test_healpix_files_are_read_as_healpy_reads_them(call, tmp_path, monkeypatch):
    files = make_files(tmp_path, monkeypatch)
    assert_alike(call(ours, files), call(healpy, files))


def test_other_names_are_an_installed_healpys(monkeypatch):
    from geodet.compat.healpy import Alm

    assert Alm is healpy.Alm and ours.pixwin is healpy.pixwin
    assert not hasattr(ours, "no_such_name")
    monkeypatch.setitem(sys.modules, "healpy", None)
    with pytest.raises(AttributeError, match=r"mollview .* healpy, which is not installed"):
        ours.mollview(MAPS[0])
    with pytest.raises(geodet.UnsupportedError, match="pixwin needs healpy"):
        ours.alm2map(SETS, 8, pixwin=True)


@pytest.mark.parametrize(("maps", "pol"), [(MAPS[0], True), (MAPS, True), (MAPS[:2], False)])
def test_least_squares_finds_healpys_fit(maps, pol):
    found, expected = (hp.map2alm_lsq(maps, 12, 12, pol, tol=1e-13) for hp in (ours, healpy))
    np.testing.assert_allclose(found[0], expected[0], rtol=0, atol=1e-12)
    assert found[1] == pytest.approx(expected[1], rel=1e-12)
    assert 2 < found[2] < 20


def test_missing_pixels_stay_missing_where_healpy_loses_them():
    plain_mask = np.ma.masked_array(MAPS[0], HOLED[0] < -1e30)
    np.testing.assert_array_equal(ours.map2alm(plain_mask), ours.map2alm(HOLED[0]))
    nested = ours.smoothing(ours.reorder(HOLED, r2n=True), 0.3, nest=True)
    assert_alike(ours.reorder(nested, n2r=True), healpy.smoothing(HOLED, 0.3))
    assert ours.ud_grade(HOLED[0], 16, power=-2).min() == healpy.UNSEEN
    assert_alike(ours.ud_grade(plain_mask.filled(np.nan), 2), healpy.ud_grade(HOLED[0], 2))
    sets = random_coefficients(6)
    fit = ours.map2alm_lsq(np.where(plain_mask.mask, ours.UNSEEN, ours.alm2map(sets, 8)), 6, 6)
    np.testing.assert_allclose(fit[0], sets, rtol=0, atol=1e-8)


def test_mmax_counts_without_lmax():
    assert_alike(ours.alm2map(LOW, 8, mmax=5), healpy.alm2map(LOW, 8, 16, 5))


def test_almxfl_changes_its_input_only_in_place():
    sets = SETS[0].copy()
    doubled = ours.almxfl(sets, np.full(17, 2))
    assert ours.almxfl(sets, np.full(17, 2), inplace=True) is sets
    np.testing.assert_array_equal([sets, doubled], [2 * SETS[0]] * 2)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ours.anafast(MAPS, use_pixel_weights=True, datapath="no"), "no/full_weights/"),
        (lambda: ours.smoothing(MAPS, use_weights=True, datapath="no"), "no/weight_ring_n00008"),
        (lambda: ours.map2alm(MAPS, use_weights=True, use_pixel_weights=True), "both set"),
        (lambda: ours.map2alm(MAPS[:2]), "maps has 2 rows"),
        (lambda: ours.map2alm([MAPS[0], MAPS[0, :48]]), r"maps has shapes \[\(768,\), \(48,\)\]"),
        (lambda: ours.map2alm(MAPS * 1j), "maps has dtype complex128"),
        (lambda: ours.map2alm_spin(MAPS, 2), "expected 2 rows"),
        (lambda: ours.map2alm_spin(MAPS[1:], -2), "spin is -2"),
        (lambda: ours.alm2cl(SETS, lmax=20), "lmax 20"),
        (lambda: ours.alm2cl(SETS, lmax_out=-3), "lmax_out is -3"),
        (lambda: ours.smoothing(MAPS, beam_window=np.ones((9, 4))), "beam_window has shape"),
        (lambda: ours.gauss_beam(np.nan), "fwhm is nan"),
        (lambda: ours.reorder(MAPS), "inp is None"),
        (lambda: ours.ud_grade(MAPS, 3), "nside"),
    ],
)
def test_what_is_refused_is_named(call, words):
    with pytest.raises(geodet.Error, match=words):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda hp: hp.map2alm(MAPS[0] * astropy.units.K),
        lambda hp: hp.anafast(MAPS * astropy.units.K),
        lambda hp: hp.smoothing(MAPS[0] * astropy.units.K, fwhm=-0.1),
        lambda hp: hp.reorder(MAPS[0] * astropy.units.K, r2n=True),
        lambda hp: hp.alm2map(SETS[0] * astropy.units.K, 8, lmax=-1),
        lambda hp: hp.map2alm(MAPS, lmax=16.0, mmax=4.7, iter=1.0),
        lambda hp: hp.map2alm_spin(MAPS[1:], 2.0, lmax=16.0),
        lambda hp: hp.gauss_beam(0.1, 16.0),
        lambda hp: hp.alm2cl(SETS, lmax=8),
        lambda hp: hp.map2alm(np.tile(MAPS[0, :48], (24, 1)), pol=False),
    ],
)
def test_what_healpy_lets_pass(call):
    assert_within_contract(np.array(call(ours)), np.array(call(healpy)), 23)


def wmap(pattern):
    if not os.environ.get("GEODET_TEST_DATA"):
        pytest.skip("GEODET_TEST_DATA is unset")
    (path,) = Path(os.environ["GEODET_TEST_DATA"], "wmap").glob(pattern)
    return path


def assert_near_each_peak(found, expected):
    assert (abs(found - expected).max(-1) < 1e-6 * abs(expected).max(-1)).all()


def test_wmaps_polarised_spectra():
    maps = healpy.read_map(wmap("wmap_band*_masked.fits"), (0, 1, 2), np.float64)
    keep = ~healpy.mask_bad(maps)
    maps[0, keep[0]] -= maps[0, keep[0]].mean()
    expected = healpy.read_cl(wmap("cl_*_IQU_*"))[[0, 1, 2, 3, 5, 4]]  # the file has TB before EB
    sets = sphere.analysis(maps, polarised=True, lmax=64, mask=keep)
    assert_near_each_peak(sphere.polarised_spectra(sets), expected)
    assert_near_each_peak(ours.anafast(maps, lmax=64), expected)


def test_wmaps_smoothed_maps():
    maps = healpy.read_map(wmap("wmap_band*_udgraded32.fits"), (0, 1, 2), np.float64)
    expected = healpy.read_map(wmap("*_smoothed10deg_*"), (0, 1, 2))
    options = {"fwhm": np.radians(10), "lmax": 64}
    assert_near_each_peak(sphere.smooth(maps, polarised=True, **options), expected)
    assert_near_each_peak(sphere.smooth(maps[0], **options), expected[0])
    assert_near_each_peak(ours.smoothing(maps, **options), expected)

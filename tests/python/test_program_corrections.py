"""What `geodet spectrum` removes, divides by and bins, against healpy."""

from xml.etree import ElementTree

import numpy as np
import pytest

healpy = pytest.importorskip("healpy")
fits = pytest.importorskip("astropy.io.fits")
Table = pytest.importorskip("astropy.table").Table

LMAX = 20
SKY, OTHER = np.random.default_rng(0).normal(size=(2, 3, 12 * 8**2))
PAIRS = [0, 1, 2, 0, 1, 0], [0, 1, 2, 1, 2, 2]  # TT, EE, BB, TE, EB, TB
# At l = 2, 10 and 20, from HEALPix's pixel_window_n0008.fits: temperature, then polarisation.
WINDOWS = [[0.9956526, 0.92272134, 0.73053599], [0.99855012, 0.92544413, 0.73279332]]


@pytest.fixture
def spectrum(run_program):
    healpy.write_map("sky.fits", SKY, dtype=np.float64)
    healpy.write_map("other.fits", OTHER, dtype=np.float64)

    def run(*arguments, **options):
        printed = run_program("spectrum", f"--lmax={LMAX}", *arguments, **options)
        return None if options else np.loadtxt(printed.splitlines(), ndmin=2).T

    return run


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-13)


@pytest.mark.parametrize("nside", [8, 3])
def test_the_dipole_of_the_unmasked_temperature_is_removed(run_program, nside):
    directions = np.array(healpy.pix2vec(nside, np.arange(12 * nside**2)))
    sky = SKY[:, : 12 * nside**2].copy()
    sky[0] += 2725 + [3, -2, 1] @ directions
    sky[:, directions[0] + directions[2] > 0.6] = healpy.UNSEEN
    healpy.write_map("sky.fits", sky, dtype=np.float64)
    printed = run_program("spectrum", "sky.fits", "--pol", "--remove-dipole")
    sky[0], monopole, dipole = healpy.remove_dipole(sky[0], fitval=True)
    found = np.loadtxt(printed.splitlines()).T[1:]
    np.testing.assert_allclose(found, healpy.anafast(sky), rtol=0, atol=1e-10)
    said = [line.partition("removed:")[2] for line in printed.splitlines()]
    assert_close(np.array(" ".join(said).split(), float), [monopole, *dipole])


def test_one_ring_has_no_dipole(spectrum):
    healpy.write_map("ring.fits", np.arange(768) < 4, dtype=np.float64)
    spectrum("sky.fits", "--mask=ring.fits", "--remove-dipole", refusal="4 unmasked pixels do not")


@pytest.mark.parametrize("nside", [2, 32])
def test_a_mask_of_another_nside_is_resized(spectrum, nside):
    mask = (np.random.default_rng(1).random(12 * nside**2) > 0.3).astype(float)
    stored = healpy.reorder(np.where(mask, 1, healpy.UNSEEN), r2n=True)
    healpy.write_map("mask.fits", stored, nest=True, dtype=np.float64)
    expected = healpy.anafast(SKY[0] * healpy.ud_grade(mask, 8), lmax=LMAX)
    assert_close(spectrum("sky.fits", "--mask=mask.fits")[1], expected)


def test_each_field_of_each_map_has_its_own_beam(spectrum):
    first = healpy.gauss_beam(np.radians(9), LMAX, pol=True).T
    second = np.random.default_rng(2).uniform(0.5, 1, (3, LMAX + 9))
    healpy.write_cl("beam.fits", second)
    found = spectrum("sky.fits", "other.fits", "--pol", "--beam=9deg", "--beam2=beam.fits")[1:]
    beams = first[PAIRS[0]] * second[PAIRS[1], : LMAX + 1]
    assert_close(found, healpy.anafast(SKY, OTHER, lmax=LMAX) / beams)
    without_t = spectrum("sky.fits", "--pol", "--column=2,3", "--beam=beam.fits")[1:]
    beams = (second[PAIRS[0]] * second[PAIRS[1]])[:, : LMAX + 1]
    assert_close(without_t, (healpy.anafast(SKY, lmax=LMAX) / beams)[[1, 2, 4]])


def test_a_beams_multipoles_and_errors_are_not_beams(spectrum):
    beam = np.linspace(1, 0.5, LMAX + 1)
    Table({"ell": np.arange(LMAX + 1), "bl": beam, "sigma": beam / 100}).write("beam.fits")
    found = spectrum("sky.fits", "--pol", "--beam=beam.fits")[1:]
    assert_close(found, healpy.anafast(SKY, lmax=LMAX) / beam**2)


def test_the_pixel_window_is_the_power_that_averaging_leaves(spectrum):
    """Of each Y(l, m), whose mean square over m is the same everywhere."""
    window = (spectrum("sky.fits")[1] / spectrum("sky.fits", "--pixel-window")[1]) ** 0.5
    for degree in 1, 9, LMAX:
        power = 0
        for order in range(degree + 1):
            for part in (1, 1j) if order else (1,):
                alm = np.zeros(healpy.Alm.getsize(degree), complex)
                alm[healpy.Alm.getidx(degree, degree, order)] = part / (1 + bool(order)) ** 0.5
                power += np.mean(healpy.ud_grade(healpy.alm2map(alm, 128), 8) ** 2)
        # Averaging 16 by 16 samples leaves out 1/256 of the pixel's second moment.
        measured = (4 * np.pi * power / (2 * degree + 1)) ** (0.5 * 256 / 255)
        assert window[degree] == pytest.approx(measured, rel=2e-4)


def test_the_pixel_windows_are_those_of_healpix_files(spectrum):
    ratios = (
        spectrum("sky.fits", "--pol")[1:, 2:]
        / spectrum("sky.fits", "--pol", "--pixel-window")[1:, 2:]
    )
    t, p = np.array(WINDOWS)
    np.testing.assert_allclose(
        ratios[:, [0, 8, 18]], [t * t, p * p, p * p, t * p, p * p, t * p], 3e-5
    )


def test_bins_are_means_from_l_2_in_every_output(spectrum, run_program):
    whole = spectrum("sky.fits", "--pol", "--beam=5deg")
    expected = np.stack([whole[:, first : first + 8].mean(1) for first in (2, 10, 18)], 1)
    assert_close(spectrum("sky.fits", "--pol", "--beam=5deg", "--bin=8"), expected)
    options = "--pol", "--beam=5deg", "--bin=8", f"--lmax={LMAX}", "-ocl.fits", "--plot=cl.svg"
    run_program("spectrum", "sky.fits", *options)
    assert_close(healpy.read_cl("cl.fits"), np.roll(expected, -1, 0))
    assert fits.getdata("cl.fits").names[-1] == "ELL"
    curve = ElementTree.parse("cl.svg").find("{*}polyline").get("points").split()
    assert len({point.split(",")[1] for point in curve}) == 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--beam=10", "--beam is '10', expected a FITS file or an angle"),
        ("--beam2=1deg", "--beam2 needs a second map"),
        ("--beam=other.fits", "not a beam: it is a map"),
        ("--beam=short.fits", "ends at l = 9, and lmax is 20"),
        ("--beam=late.fits", "row 1 is for l = 2"),
        ("--beam=zero.fits", "is 0 at l = 15"),
        ("--beam=9rad", "give a lower --lmax"),
        ("--beam=zero.fits --force -ozero.fits", "it is an input"),
        ("--pixel-window --lmax=33 --allow-aliasing", "reaches l = 32"),
        ("--bin=0", "--bin takes a whole number"),
        ("--bin=2 --lmax=1", "needs an lmax of 2"),
    ],
)
def test_what_cannot_be_done_is_named(spectrum, options, words):
    healpy.write_cl("short.fits", np.ones(10))
    healpy.write_cl("zero.fits", 1.0 * (np.arange(30) < 15))
    Table({"L": np.arange(2, 40), "BEAM": np.ones(38)}).write("late.fits")
    spectrum("sky.fits", *options.split(), refusal=words)

"""What the program writes from maps, as healpy and Pillow read it."""

import os
from pathlib import Path

import numpy as np
import pytest

healpy = pytest.importorskip("healpy")
fits = pytest.importorskip("astropy.io.fits")

WMAP = "wmap_band_iqumap_r9_7yr_W_v4_udgraded32"
STOKES = (0, 1, 2)


@pytest.fixture
def wmap():
    if not os.environ.get("GEODET_TEST_DATA"):
        pytest.skip("GEODET_TEST_DATA is unset")
    return Path(os.environ["GEODET_TEST_DATA"], "wmap")


@pytest.fixture
def sky():
    maps = np.random.default_rng(0).normal(size=(3, 12 * 16**2))
    maps[:, 100:130] = healpy.UNSEEN
    return maps


def assert_within_peak(found, expected, share):
    for ours, theirs in zip(found, expected, strict=True):
        assert np.abs(ours - theirs).max() <= share * np.abs(theirs[theirs > -1e29]).max()


def test_wmap_polarised_spectra(run_program, wmap):
    arguments = "spectrum", wmap / f"{WMAP}_masked.fits", "--pol", "--lmax=64", "--remove-monopole"
    printed = run_program(*arguments)
    assert "# l TT EE BB TE EB TB\n" in printed
    spectra = np.loadtxt(printed.splitlines()).T[1:]
    fortran = healpy.read_cl(wmap / f"cl_{WMAP}_IQU_lmax64_rmmono_3iter.fits")
    assert_within_peak(spectra, fortran[[0, 1, 2, 3, 5, 4]], 1e-6)
    run_program(*arguments, "-o", "cl.fits")
    np.testing.assert_array_equal(healpy.read_cl("cl.fits"), spectra)


def test_wmap_smoothed(run_program, wmap):
    run_program(
        "smooth", wmap / f"{WMAP}.fits", "--pol", "--fwhm=10deg", "--lmax=64", "-o", "out.fits"
    )
    fortran = healpy.read_map(wmap / f"{WMAP}_smoothed10deg_fortran.fits", STOKES)
    assert_within_peak(healpy.read_map("out.fits", STOKES), fortran, 1e-6)


def test_order_convention_and_units_survive(run_program, sky):
    healpy.write_map("ring.fits", sky, dtype=np.float64)
    flipped = np.where(sky == healpy.UNSEEN, sky, sky * [[1], [1], [-1]])
    options = {"nest": True, "coord": "G", "column_units": "mK", "dtype": np.float64}
    iau = [("POLCCONV", "IAU")]
    healpy.write_map("nest.fits", healpy.reorder(flipped, r2n=True), extra_header=iau, **options)

    for second in ([], ["ring.fits"]):
        spectra = np.loadtxt(run_program("spectrum", "nest.fits", *second, "--pol").splitlines())
        assert_within_peak(spectra.T[1:], healpy.anafast(sky), 1e-10)

    run_program("smooth", "nest.fits", "--pol", "--fwhm=0.2rad", "-o", "out.fits")
    smoothed, header = healpy.read_map("out.fits", STOKES, h=True)
    smoothed[2, sky[2] != healpy.UNSEEN] *= -1
    assert_within_peak(smoothed, np.ma.filled(healpy.smoothing(sky, 0.2), healpy.UNSEEN), 1e-10)
    wanted = {"ORDERING": "NESTED", "POLCCONV": "IAU", "COORDSYS": "G", "TUNIT3": "mK"}
    assert wanted.items() <= dict(header).items()

    run_program("smooth", "ring.fits", "--column=2", "--fwhm=600arcmin", "-o", "one.fits")
    expected = np.ma.filled(healpy.smoothing(sky[1], np.radians(10)), healpy.UNSEEN)
    assert_within_peak([healpy.read_map("one.fits")], [expected], 1e-10)


@pytest.mark.parametrize("form", [{}, {"fits_IDL": False}, {"partial": True}])
def test_reorder_keeps_every_column(run_program, sky, form):
    maps = [sky[0].astype(np.float32), sky[1]]
    if "partial" not in form:
        maps += [np.arange(sky.shape[1]) + 2**60, np.arange(sky.shape[1], dtype=np.int16)]
    options = {"dtype": [it.dtype for it in maps], "extra_header": [("TELESCOP", "mine")], **form}
    healpy.write_map("ring.fits", maps, column_units="K", **options)
    run_program("reorder", "ring.fits", "--order=nest", "-o", "nest.fits")
    for field, values in enumerate(maps):
        found, header = healpy.read_map("nest.fits", field, nest=None, h=True)
        np.testing.assert_array_equal(found, healpy.reorder(values, r2n=True))
    assert {"ORDERING": "NESTED", "TELESCOP": "mine", "TUNIT2": "K"}.items() <= dict(header).items()
    run_program("reorder", "nest.fits", "--order=ring", "-o", "back.fits")
    assert fits.getdata("back.fits", checksum=True).tobytes() == fits.getdata("ring.fits").tobytes()


def write_table(name, kind, *columns, **keywords):
    table = kind.from_columns(list(columns))
    table.header.update({"ORDERING": "RING", "NSIDE": 1, **keywords})
    table.writeto(name)


def overwrite(name, old, new):
    content = Path(name).read_bytes()
    assert content.count(old) == 1 and len(old) == len(new)
    Path(name).write_bytes(content.replace(old, new))


def test_null_values_are_masked(run_program):
    values = np.array([1.0, 0, 1, 1, 0, 1, 1, 1, 0, 0, 1, 1])
    write_table("nan.fits", fits.BinTableHDU, fits.Column("T", "D", array=[np.nan, *values[1:]]))
    write_table("text.fits", fits.TableHDU, fits.Column("T", "F4.1", array=values), TNULL1="none")
    overwrite("text.fits", b" 1.0 0.0 1.0 1.0 0.0", b"none 0.0 1.0 1.0 0.0")
    write_table("truths.fits", fits.BinTableHDU, fits.Column("T", "L", array=values > 0))
    overwrite("truths.fits", b"TFTTF", b"\0FTTF")
    expected, *found = (
        np.loadtxt(run_program("spectrum", name, "--remove-monopole").splitlines())
        for name in ("nan.fits", "text.fits", "truths.fits")
    )
    np.testing.assert_array_equal(found, [expected, expected])


def test_null_and_fractional_pixel_numbers_are_refused(run_program):
    columns = fits.Column("PIXEL", "I4", array=[3, 11]), fits.Column("T", "F4.1", array=[1, 2])
    write_table("map.fits", fits.TableHDU, *columns, TNULL1="none")
    overwrite("map.fits", b"  11 2.0", b"none 2.0")
    run_program("spectrum", "map.fits", refusal="pixel number -1")
    run_program("reorder", "map.fits", "--order=nest", "-o", "out.fits", refusal="pixel number -1")
    columns = fits.Column("PIXEL", "J", array=[3, 11]), fits.Column("T", "E", array=[1, 2])
    write_table("halves.fits", fits.BinTableHDU, *columns, TSCAL1=0.5)
    run_program("spectrum", "halves.fits", refusal="whole pixel number")


def test_refusals(run_program, sky):
    healpy.write_map("one.fits", sky[0], dtype=np.float64)
    healpy.write_map("three.fits", np.ones(108), dtype=np.float64)
    healpy.write_map("odd.fits", sky, extra_header=[("POLCCONV", "mine")], dtype=np.float64)
    for refusal, *arguments in [
        ("no Q or U", "spectrum", "one.fits", "--pol"),
        ("POLCCONV is 'mine'", "spectrum", "odd.fits", "--pol"),
        ("such as 10deg", "smooth", "one.fits", "--fwhm=10", "-o", "out.fits"),
        ("such as 10deg", "smooth", "one.fits", "--fwhm=-1deg", "-o", "out.fits"),
        ("it is an input", "smooth", "one.fits", "--fwhm=1deg", "-o", "one.fits", "--force"),
        ("power of two", "reorder", "three.fits", "--order=nest", "-o", "out.fits"),
        ("expected ring or nest", "reorder", "one.fits", "--order=xy", "-o", "out.fits"),
        ("no --output", "reorder", "one.fits", "--order=nest"),
        ("is a PNG file", "view", "one.fits", "-o", "out.svg"),
        ("is a FITS file", "smooth", "one.fits", "--fwhm=1deg", "-o", "out.png"),
        ("is a FITS file", "reorder", "one.fits", "--order=nest", "-o", "out.txt"),
        ("is text or FITS", "spectrum", "one.fits", "-o", "out.png"),
        ("the map's greatest value", "view", "one.fits", "--min=1e9", "-o", "out.png"),
        ("the map's least value", "view", "one.fits", "--max=-1e9", "-o", "out.png"),
        ("expected robust or full", "view", "one.fits", "--range=all", "-o", "out.png"),
        ("less than --max", "view", "one.fits", "--min=1", "--max=1", "-o", "out.png"),
    ]:
        run_program(*arguments, refusal=refusal)

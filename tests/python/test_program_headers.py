"""FITS files mean what their headers say. Astropy writes them, and healpy gives the values."""

from pathlib import Path

import numpy as np
import pytest

healpy = pytest.importorskip("healpy")
fits = pytest.importorskip("astropy.io.fits")

NSIDE = 4
PIXELS = 12 * NSIDE**2
SKY = np.random.default_rng(0).normal(size=(3, PIXELS))
HITS = np.arange(PIXELS) % 7
SHUFFLED = np.random.default_rng(1).permutation(PIXELS)


def table(columns, **keywords):
    """A keyword of None is left out."""
    made = fits.BinTableHDU.from_columns(
        [
            fits.Column(name, "K" if np.asarray(values).dtype.kind == "i" else "D", array=values)
            for name, values in columns.items()
        ]
    )
    header = {"PIXTYPE": "HEALPIX", "ORDERING": "RING", "NSIDE": NSIDE} | keywords
    made.header.update({key: value for key, value in header.items() if value is not None})
    return made


def other_table(columns, **keywords):
    return table(columns, PIXTYPE=None, ORDERING=None, NSIDE=None, **keywords)


def write(*tables, name="map.fits", **primary):
    hdus = fits.HDUList([fits.PrimaryHDU(header=fits.Header(primary)), *tables])
    hdus.writeto(name, overwrite=True, checksum=True)


@pytest.fixture
def has_spectra(run_program):
    def compare(expected, *arguments):
        printed = run_program("spectrum", "map.fits", "--backend=cpu", *arguments)
        found = np.loadtxt(printed.splitlines()).T[1:]
        np.testing.assert_allclose(found, np.atleast_2d(expected), rtol=1e-9, atol=1e-12)
        return printed

    return compare


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"U": SKY[2], "N_OBS": HITS, "Q": SKY[1], "T": SKY[0]}, []),
        ({"MAP": SKY[0], "Q_RMS": HITS, "Q-POLARISATION": SKY[1], "U-POLARISATION": SKY[2]}, []),
        ({"A": SKY[0], "B": SKY[1], "C": SKY[2]}, []),
        ({"EBV": SKY[0], "Q": SKY[1], "U": SKY[2], "TEMP": HITS}, []),
        ({"MASK": HITS, "I": SKY[0], "Q": SKY[1], "U": SKY[2]}, []),
        ({"A": SKY[2], "B": SKY[1], "C": SKY[0]}, ["--column=C,2,a"]),
        (
            {"I": HITS, "I_INP": SKY[0], "Q": HITS, "Q_INP": SKY[1], "U": HITS, "U_INP": SKY[2]},
            ["--column=I_INP"],
        ),
    ],
)
def test_stokes_columns_are_found(has_spectra, columns, options):
    write(table(columns))
    has_spectra(healpy.anafast(SKY), "--pol", *options)


@pytest.mark.parametrize("more", [{}, {"N_OBS": HITS}])
def test_q_and_u_alone(run_program, has_spectra, more):
    write(table({"Q": SKY[1], "U": -SKY[2]} | more, POLCCONV="IAU"))
    expected = healpy.anafast(SKY)[[1, 2, 4]]
    assert "# l EE BB EB\n" in has_spectra(expected, "--pol")
    run_program("spectrum", "map.fits", "--pol", "-o", "cl.fits")
    np.testing.assert_allclose(fits.getdata("cl.fits")["C-G"], expected[2], atol=1e-12)

    write(table(dict(zip("IUQ", SKY, strict=True))), name="second.fits")
    crossed = healpy.anafast(SKY, SKY[[0, 2, 1]])[[1, 2, 4]]
    has_spectra(crossed, "second.fits", "--pol")

    run_program("smooth", "map.fits", "--pol", "--fwhm=0.3rad", "-o", "out.fits")
    smoothed = healpy.read_map("out.fits", None) * [[1], [-1]]
    np.testing.assert_allclose(smoothed, healpy.smoothing(SKY, 0.3)[1:], atol=1e-10)


@pytest.mark.parametrize(
    "names",
    [
        ("I_STOKES", "HITS", "II_COV"),
        ("T", "Q", "N_OBS"),
        ("T", "Q_RMS", "U_RMS"),
        ("CHANNEL0", "CHANNEL1", "CHANNEL2"),
    ],
)
def test_other_columns_are_no_polarisation(run_program, names):
    write(table(dict(zip(names, SKY, strict=True))))
    run_program("spectrum", "map.fits", "--pol", refusal="no Q or U")


def test_a_cut_sky_in_three_tables(run_program, has_spectra):
    write(
        *(
            table({"PIXEL": SHUFFLED, "SIGNAL": stokes[SHUFFLED], "N_OBS": HITS, "SERROR": HITS})
            for stokes in SKY
        )
    )
    has_spectra(healpy.anafast(SKY), "--pol")
    has_spectra(healpy.anafast(SKY[2]), "--hdu=3")
    run_program("reorder", "map.fits", "--order=nest", "-o", "nest.fits")
    assert [fits.getval("nest.fits", "ORDERING", hdu) for hdu in (1, 2, 3)] == ["NESTED"] * 3
    has_spectra(healpy.anafast(SKY), "nest.fits", "--pol")


@pytest.mark.parametrize(
    ("columns", "keywords"),
    [
        ({"HPXPIXEL": SHUFFLED, "T": SKY[0, SHUFFLED]}, {}),
        ({"T": SKY[0, SHUFFLED], "PIXEL": SHUFFLED}, {}),
        ({"PIX": SHUFFLED, "CHANNEL0": SKY[0, SHUFFLED]}, {"NSIDE": None, "ORDER": 2}),
        ({"N_OBS": HITS, "TEMPERATURE": SKY[0]}, {}),
        ({"SPECTRAL_INDEX": SKY[0]}, {}),
        ({"id": np.arange(PIXELS), "SIGNAL": SKY[0]}, {"NSIDE": None}),
        ({"cell_ids": SHUFFLED, "SIGNAL": SKY[0, SHUFFLED]}, {}),
        ({"ROW": np.arange(PIXELS) + 1, "SIGNAL": SKY[0]}, {}),
    ],
)
def test_pixel_numbers_and_counts_are_not_the_map(run_program, has_spectra, columns, keywords):
    write(table(columns, **keywords))
    run_program("reorder", "map.fits", "--order=nest", "-o", "nest.fits")
    has_spectra(healpy.anafast(SKY[0]), "nest.fits")


@pytest.mark.parametrize("name", ["TAU353", "EBV", "E(B-V)", "BETA", "MASK", "LABEL"])
def test_a_first_column_that_is_a_map_wins(run_program, has_spectra, name):
    write(table({name: HITS, "ERR_TAU": SKY[1], "TEMP": SKY[2]}))
    has_spectra(healpy.anafast(HITS * 1.0))
    assert f"# column {name}\n" in run_program("view", "map.fits", "--width=300", "-o", "x.png")
    assert f"# column {name}\n" in run_program("smooth", "map.fits", "--fwhm=1rad", "-o", "x.fits")


def test_a_table_of_one_column_of_integers(run_program, has_spectra):
    for name, values in ("PIXELS", HITS), ("RAMP", np.arange(PIXELS)):
        write(table({name: values}))
        has_spectra(healpy.anafast(values * 1.0))
    write(table({"PIXELS": SHUFFLED}))
    run_program("spectrum", "map.fits", refusal="pixel numbers and no values")

    write(table({"T": SKY[0]}))
    write(table({"UNIQ": [5, 4 * 8**2]}, ORDERING="NUNIQ", NSIDE=None), name="mask.fits")
    shares = np.r_[0.25, np.zeros(15), np.ones(16), np.zeros(PIXELS - 32)]
    has_spectra(healpy.anafast(SKY[0] * healpy.reorder(shares, n2r=True)), "--mask=mask.fits")
    write(table({"PIXEL": np.flatnonzero(HITS)}), name="mask.fits")
    has_spectra(healpy.anafast(SKY[0] * (HITS > 0)), "--mask=mask.fits")


def test_an_image_is_not_called_truncated(run_program):
    write(fits.ImageHDU(SKY[0]), PIXTYPE="HEALPIX", ORDERING="RING")
    fits.writeto("primary.fits", SKY[0])
    for name in "map.fits", "primary.fits":
        run_program("spectrum", name, refusal="it holds an image")


def test_keywords_in_the_primary_header(run_program, has_spectra):
    nested = healpy.reorder(SKY * [[1], [1], [-1]], r2n=True)
    bare = other_table(dict(zip("IQU", nested, strict=True)))
    for key in "POLCCONV", "POLCONV":
        write(other_table({"NOTE": np.ones(5)}), bare, ORDERING="NESTED", **{key: "IAU"})
        has_spectra(healpy.anafast(SKY), "--pol")
    run_program("reorder", "map.fits", "--order=ring", "-o", "ring.fits")
    assert fits.getval("ring.fits", "ORDERING", 0) == "RING"
    has_spectra(healpy.anafast(SKY), "ring.fits", "--pol")

    write(
        table(dict(zip("IQU", SKY, strict=True)), POLCONV="COSMO"), ORDERING="NEST", POLCCONV="IAU"
    )
    has_spectra(healpy.anafast(SKY), "--pol")


@pytest.mark.parametrize("name", ["map.fits", "map.fits.gz"])
def test_the_map_in_a_later_table(run_program, has_spectra, name):
    first = other_table({"L": np.ones(PIXELS)})
    write(first, table({"T": SKY[0]}), table({"T": SKY[1]}, EXTNAME="NOISE"), name=name)
    Path(name).rename("map.fits")
    has_spectra(healpy.anafast(SKY[0]))
    has_spectra(healpy.anafast(SKY[1]), "--hdu=noise")
    run_program("spectrum", "map.fits", "--hdu=4", refusal="no table '4' among its 3")


@pytest.mark.parametrize("mark", [healpy.UNSEEN, healpy.UNSEEN / 1e-3])
def test_unseen_under_a_scale(has_spectra, mark):
    stored = table({"T": np.where(HITS == 0, mark, SKY[0])})
    stored.header["XSCAL1"] = 1e-3  # astropy would apply it under its real name
    stored.writeto("map.fits")
    Path("map.fits").write_bytes(Path("map.fits").read_bytes().replace(b"XSCAL1", b"TSCAL1"))
    has_spectra(healpy.anafast(np.where(HITS == 0, 0, 1e-3 * SKY[0])))


def without_mean(values, kept):
    return np.where(kept, values - values[kept].mean(), 0)


@pytest.mark.parametrize("region", [None, "DISK(110.,30.,50.)", "HPX_PIXEL(NESTED,0,5)"])
def test_gamma_ray_regions(has_spectra, region):
    inside = np.ones(PIXELS, bool)
    if region and "DISK" in region:
        centre = healpy.ang2vec(110, 30, lonlat=True)
        inside = np.isin(np.arange(PIXELS), healpy.query_disc(NSIDE, centre, np.radians(50)))
    elif region:
        inside = healpy.ring2nest(NSIDE, np.arange(PIXELS)) // NSIDE**2 == 5
    listed = np.flatnonzero(inside & (HITS > 2))
    bands = {"PIX": np.tile(listed, 2), "CHANNEL": np.repeat([0, 1], len(listed))}
    write(table(bands | {"VALUE": SKY[:2, listed].ravel()}, INDXSCHM="SPARSE", HPX_REG=region))
    for band, options in enumerate([[], ["--column=CHANNEL1"]]):
        expected = healpy.anafast(without_mean(np.where(HITS > 2, SKY[band], 0), inside))
        has_spectra(expected, "--remove-monopole", *options)

    local = {"PIX": np.arange(inside.sum()), "CHANNEL0": SKY[0, inside]}
    write(table(local, INDXSCHM="LOCAL", HPX_REG=region))
    has_spectra(healpy.anafast(without_mean(SKY[0], inside)), "--remove-monopole")


def test_each_band_has_its_nside(run_program, has_spectra):
    rows = {
        "PIX": np.r_[:PIXELS, :48],
        "CHANNEL": np.repeat([0, 1], [PIXELS, 48]),
        "VALUE": np.r_[SKY[0], SKY[1, :48]],
    }
    write(table(rows, INDXSCHM="SPARSE"), other_table({"NSIDE": [NSIDE, 2]}, EXTNAME="EBOUNDS"))
    has_spectra(healpy.anafast(SKY[1, :48]), "--column=2")
    run_program("spectrum", "map.fits", "--column=3", refusal="CHANNEL0 to CHANNEL1")
    run_program("reorder", "map.fits", "--order=nest", "-o", "x.fits", refusal="differ in nside")


def test_a_multi_order_map(run_program, has_spectra):
    """The first face is in 16 cells, the last is absent, and each of the others is one cell."""
    uniq = np.r_[4 * NSIDE**2 + np.arange(16), 5:15]
    values = SKY[0, : len(uniq)]
    write(table({"PROBDENSITY": values[::-1], "UNIQ": uniq[::-1]}, ORDERING="NUNIQ", NSIDE=None))
    spread = healpy.reorder(np.r_[values[:16], values[16:].repeat(16), np.zeros(16)], n2r=True)
    has_spectra(healpy.anafast(spread))
    for nside in 2, 8:
        has_spectra(healpy.anafast(healpy.ud_grade(spread, nside)), f"--nside={nside}")
    run_program("reorder", "map.fits", "--order=ring", "-o", "x.fits", refusal="NUNIQ")

    write(table({"UNIQ": [4, 17], "T": [1.0, 1.0]}, ORDERING="NUNIQ"))
    run_program("spectrum", "map.fits", refusal="overlap")
    write(table({"UNIQ": np.r_[4:10], "T": np.ones(6)}, ORDERING="NUNIQ"), name="mask.fits")
    write(table({"T": SKY[0]}))
    kept = healpy.ring2nest(NSIDE, np.arange(PIXELS)) < PIXELS // 2
    has_spectra(healpy.anafast(SKY[0] * kept), "--mask=mask.fits")
    run_program("spectrum", "map.fits", "--nside=2", refusal="only a multi-order map")


def test_a_mask_that_smooth_apodised(run_program, has_spectra):
    write(table({"T": SKY[0]}))
    write(table({"MASK": (np.arange(PIXELS) < 88) * 1.0}), name="sharp.fits")
    run_program("smooth", "sharp.fits", "--fwhm=25deg", "-o", "mask.fits")
    weights = healpy.read_map("mask.fits")
    assert weights.min() < 0
    has_spectra(healpy.anafast(SKY[0] * weights), "--mask=mask.fits")


def test_view_gives_infinities_the_end_colours(run_program):
    extremes = {"finite": SKY[0].max(), "infinite": np.inf}
    for name, value in extremes.items():
        write(table({"T": np.where(HITS == 0, value, SKY[0].clip(-1))}))
        run_program("view", "map.fits", "--width=300", "--max=1", "-o", f"{name}.png")
    assert Path("finite.png").read_bytes() == Path("infinite.png").read_bytes()
    assert f"to {SKY[0, HITS > 0].max():.10g}" in run_program("view", "map.fits", "-o", "all.png")

"""The pictures of `geodet view`, read back from their pixels."""

import os
import re
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

healpy = pytest.importorskip("healpy")
image = pytest.importorskip("PIL.Image")

INK, WHITE, GREY = [31, 41, 51], [255] * 3, [160] * 3
TIMES = "\N{MULTIPLICATION SIGN}"
CHARACTERS = bytes(range(32, 127)).decode() + f"µ°±²³{TIMES}·Δσ…□"
X, Y, Z = healpy.pix2vec(32, np.arange(12 * 32**2))
NOISE = np.random.default_rng(0).normal(size=Z.size)
COUNTS = np.random.default_rng(1).poisson(0.05, Z.size).astype(float)


def runs(flags):
    """The start and stop of each stretch that is true."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


class Picture:
    def __init__(self, path, printed):
        self.printed = printed
        self.limits = tuple(map(float, re.search(r"from (\S+) to ([^,\s]+)", printed).groups()))
        with image.open(path) as opened:
            self.pixels, self.text = np.asarray(opened), opened.text
        self.width = self.pixels.shape[1]
        self.dot = (self.width + 300) // 600
        self.left = self.width // 10
        self.bar_top = len(self.pixels) - 43 * self.dot
        row = self.pixels[self.bar_top + 5 * self.dot]
        self.bar = row[self.left : self.width - self.left + 1].astype(int)
        beyond = row[: self.left], row[self.width - self.left + 1 :]
        self.arrows = tuple(bool((it != WHITE).any()) for it in beyond)
        sky_top = 12 * self.dot + 9 * (self.dot * 3 // 2)
        self.sky = self.pixels[sky_top : self.bar_top - 6 * self.dot]

    def share(self, colour):
        return np.abs(self.bar - colour).sum(1).argmin() / (len(self.bar) - 1)

    def ink(self, top, height):
        return (self.pixels[top : top + height] == INK).all(2)

    def read(self, font, top, centre=None):
        """A line of small text, or the word in it that lies around `centre`."""
        dots = self.ink(top, 9 * self.dot)[:: self.dot]
        if centre is not None:
            near = np.convolve(dots.any(0), np.ones(6 * self.dot), "same") > 0
            ((start, stop),) = [it for it in runs(near) if it[0] <= centre < it[1]]
            dots = dots[:, start:stop]
        columns = np.flatnonzero(dots.any(0))
        if not columns.size:
            return ""
        dots = dots[:, columns[0] : columns[-1] + 1 : self.dot]
        for bearing in range(5):
            cells = np.pad(dots, ((0, 0), (bearing, -(bearing + dots.shape[1]) % 6)))
            found = [font.get(it.tobytes()) for it in np.hsplit(cells, cells.shape[1] // 6)]
            if all(found):
                return "".join(found)
        raise AssertionError("the text is not legible")

    def caption(self, font):
        return self.read(font, self.bar_top + 28 * self.dot)

    def ticks(self, font):
        """The column and the label of each."""
        marks = runs(self.ink(self.bar_top + 12 * self.dot, 1)[0]).sum(1) // 2
        return [(int(x), self.read(font, self.bar_top + 16 * self.dot, x)) for x in marks]


@pytest.fixture
def view(run_program):
    def draw(source, *options, width=300, unit=None):
        if not isinstance(source, Path):
            keywords = {"column_names": ["T"], "column_units": unit, "overwrite": True}
            healpy.write_map("map.fits", source, dtype=np.float64, **keywords)
            source = Path("map.fits").resolve()
        arguments = source, f"--width={width}", "--force", "-o", "map.png", *options
        return Picture("map.png", run_program("view", *arguments))

    return draw


@pytest.fixture
def font(view):
    """Each character, by its dots."""
    drawn = view(Z, f"--title={CHARACTERS}", width=800).ink(6, 9)
    left = 400 - (6 * len(CHARACTERS) - 1) // 2
    cells = np.hsplit(drawn[:, left : left + 6 * len(CHARACTERS)], len(CHARACTERS))
    glyphs = {cell.tobytes(): it for cell, it in zip(cells, CHARACTERS, strict=True)}
    assert len(glyphs) == len(CHARACTERS), "two characters look the same"
    return glyphs


def test_projection(view):
    drawn = view(np.where(X > 0.95, healpy.UNSEEN, Y + Z), "--min=-1", "--max=1", width=600)
    assert drawn.printed == "# column T\n# colours from -1 to 1\n"
    # The poles, longitude 90 on the left, and longitude -30.
    places = (1, 300), (292, 300), (147, 153), (147, 349)
    shown = [2 * drawn.share(drawn.sky[it]) - 1 for it in places]
    np.testing.assert_allclose(shown, [1, -1, 1, -0.5], atol=0.1)
    assert drawn.sky[147, 300].tolist() == GREY and drawn.sky[12, 20].tolist() == WHITE


@pytest.mark.parametrize("form", ["", "_masked", "_smoothed10deg_fortran"])
def test_wmap_shows_the_sky_off_the_plane(view, form):
    if not os.environ.get("GEODET_TEST_DATA"):
        pytest.skip("GEODET_TEST_DATA is unset")
    name = f"wmap_band_iqumap_r9_7yr_W_v4_udgraded32{form}.fits"
    path = Path(os.environ["GEODET_TEST_DATA"], "wmap", name)

    def spread(drawn):
        caps = np.concatenate([drawn.sky[:45], drawn.sky[-45:]]).reshape(-1, 3).tolist()
        shares = [drawn.share(it) for it in caps[::7] if it not in (WHITE, GREY)]
        return np.ptp(np.percentile(shares, [5, 95]))

    robust, full = view(path), view(path, "--range=full")
    values = healpy.ma(healpy.read_map(path))
    assert full.limits == pytest.approx((values.min(), values.max()), rel=1e-7)
    assert spread(robust) > 0.3 and full.arrows == (False, False)
    has_plane = form != "_masked"
    assert robust.arrows == (False, has_plane) and (spread(full) < 0.15) == has_plane


def beam(degrees):
    return np.exp(-0.5 * (np.degrees(np.arccos(X)) / degrees) ** 2) / 50


def smoothed(values):
    return healpy.smoothing(values.astype(float), fwhm=np.radians(10))


def hot(values, *outliers):
    return np.concatenate([outliers, values[len(outliers) :]])


WITHOUT_OUTLIERS = {
    "mask": 1.0 * (abs(Z) > 0.3),
    "mask with one hole": hot(np.ones_like(Z), 0),
    "mask with one pixel": hot(np.zeros_like(Z), 1),
    "smoothed mask": smoothed(abs(Z) > 0.05),
    "sparse counts": COUNTS,
    "probability": np.where(beam(5) > 1e-9, beam(5), 0),
    "smoothed probability": smoothed(beam(2)),
    **{f"beam of {it} degrees": beam(it) for it in (2, 10, 20, 25, 30, 35, 60)},
    "dipole": 2.7255 + 3e-3 * Z,
    "zonal harmonic": np.polynomial.Legendre.basis(20)(Z),
    "sectoral harmonic": ((X + 1j * Y) ** 20).real,
    "noise": NOISE,
    "partial sky": np.where(Z > 0.9, 5 + NOISE, healpy.UNSEEN),
    "partial sky among zeros": np.where(Z > 0.9, NOISE, 0),
    "every magnitude": 1.7e308 * Z,
}


@pytest.mark.parametrize("name", WITHOUT_OUTLIERS)
def test_a_map_without_outliers_keeps_its_range(view, name):
    values = WITHOUT_OUTLIERS[name]
    drawn, seen = view(values), values[values != healpy.UNSEEN]
    assert drawn.limits == pytest.approx((seen.min(), seen.max()), rel=1e-9, abs=0)
    assert drawn.arrows == (False, False)


WITH_OUTLIERS = {
    "both ends": (hot(NOISE, 1e30, -1e4), (-3.4, 3.4), (True, True)),
    "marked pixels": (np.where(Z > 0.98, 1e20, NOISE), (-3.6, 3.4), (False, True)),
    "plane": (np.where(abs(Z) < 0.1, 1e3 * (2 + X), NOISE), (-3.8, 4), (False, True)),
    "partial sky": (hot(np.where(Z > 0.5, NOISE, np.nan), -99), (-3.4, 3.4), (True, False)),
    "among zeros": (hot(np.where(Z > 0.5, NOISE, 0), 99), (-3.8, 3.4), (False, True)),
    "counts": (hot(COUNTS, 1e6), (0, 1), (False, True)),
    "sampled": (hot(np.tile(NOISE, 64), 1e6), (-3.8, 3.4), (False, True)),
}


@pytest.mark.parametrize("name", WITH_OUTLIERS)
def test_outliers_are_left_out(view, name):
    values, limits, arrows = WITH_OUTLIERS[name]
    drawn = view(values)
    assert drawn.limits == pytest.approx(limits, rel=0.1) and drawn.arrows == arrows


@pytest.mark.parametrize("value", [0, 2.7255, -1e-300])
def test_a_constant_has_one_colour_and_one_tick(view, font, value):
    drawn = view(np.full_like(Z, value))
    assert drawn.limits == (value, value) and drawn.arrows == (False, False)
    assert (drawn.bar == drawn.sky[70, 150]).all() and drawn.ticks(font) == [(150, str(value))]


def test_given_limits(view):
    values = hot(NOISE, 100, -100)
    low, high = view(values).limits
    for options, limits, arrows in [
        (["--min=-1"], (-1, high), (True, True)),
        (["--max=100"], (low, 100), (True, False)),
        (["--min=50"], (50, 100), (True, False)),
        (["--max=-50"], (-100, -50), (False, True)),
        (["--max=1", "--range=full"], (-100, 1), (False, True)),
    ]:
        drawn = view(values, *options)
        assert (drawn.limits, drawn.arrows) == (limits, arrows)
    assert view(hot(Z, -np.inf), "--range=full").arrows == (True, False)


def check_ticks(view, font, low, high, width):
    drawn = view(Z[:12], f"--min={low!r}", f"--max={high!r}", width=width)
    caption = re.fullmatch(rf"(?:{TIMES} (\S+))? ?([+-] \S+)?", drawn.caption(font))
    factor, offset = Decimal(caption[1] or 1), Decimal((caption[2] or "0").replace(" ", ""))
    ticks = drawn.ticks(font)
    assert len(ticks) >= 2
    (step,) = {Decimal(b) - Decimal(a) for (_, a), (_, b) in pairwise(ticks)}
    assert step.normalize().as_tuple().digits in [(1,), (2,), (5,)]
    for column, label in ticks:
        share = (Decimal(label) * factor + offset - Decimal(low)) / (Decimal(high) - Decimal(low))
        assert abs(drawn.left + float(share) * (len(drawn.bar) - 1) - column) <= 1
        assert Decimal(label) % step == 0
    return [label for _, label in ticks]


@pytest.mark.parametrize("width", [300, 899, 900, 1501])
def test_labels_are_round_legible_and_true(view, font, width):
    for low, high in [
        (2.7254, 2.7256),
        (-2.72550003, -2.72549998),
        (1.0, 1 + 2**-52),
        (-1.7e308, 1.7e308),
        (5e-324, 2e-323),
        (-0.00101, -0.00007),
        (-999999, -123456),
        (1e15, 1e15 + 7),
        (-3e-5, 4e-4),
    ]:
        check_ticks(view, font, low, high, width)


def test_labels_need_no_conversion_where_they_fit(view, font):
    assert check_ticks(view, font, 0.1, 0.7, 300) == [f"0.{it}" for it in range(1, 8)]
    assert check_ticks(view, font, 2.7254, 2.7256, 300)[::2] == ["2.72540", "2.72550", "2.72560"]


def test_title_and_unit(view, font):
    drawn = view(Z, unit="mK")
    assert drawn.read(font, 6) == drawn.text["Title"] == "map.fits: T"
    assert drawn.caption(font) == "mK" and drawn.printed.endswith(", unit: mK\n")
    assert view(Z, unit="unknown").caption(font) == ""
    assert view(Z, "--unit=\N{GREEK SMALL LETTER MU}K²", unit="K").caption(font) == "µK²"
    caption = view(Z * 1e-9, "--unit=" + "u" * 99).caption(font)
    assert re.fullmatch(f"{TIMES} 1e-12 u+…u+", caption)
    assert view(Z, "--title= ").read(font, 6) == ""


@pytest.mark.parametrize(
    ("title", "shown", "stored"),
    [
        ("Ångstro\u0308m — 宇宙🌌", "Angstrom - □□□", None),
        ("A" + "b" * 5000 + "C", "A" + "b" * 23 + "…" + "b" * 22 + "C", None),
        (b"a\nb\xff\xe2", "a?b??", "a?b??"),
    ],
    ids=["unicode", "long", "bytes"],
)
def test_awkward_titles(view, font, title, shown, stored):
    drawn = view(Z, "--title", title)
    assert (drawn.read(font, 6), drawn.text["Title"]) == (shown, stored or title)

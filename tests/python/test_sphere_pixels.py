"""Orders, resolutions and directions of pixels."""

import numpy as np
import pytest
import torch

import geodet
from geodet import sphere
from sphere_cases import EXACT_GRIDS, XY_ORDERS, angles_of, random_maps, to_numpy

# RING numbers of the NEST pixels of two faces at nside 2.
FIRST_FACE, FIFTH_FACE = [13, 5, 4, 0], [28, 20, 27, 12]


def test_nest_is_healpixs(convert):
    nested = to_numpy(sphere.reorder(convert(np.arange(48)), "ring", "nest"))
    assert (nested[:4].tolist(), nested[16:20].tolist()) == (FIRST_FACE, FIFTH_FACE)


@pytest.mark.parametrize("order", XY_ORDERS)
def test_an_xy_order_starts_at_its_corner_and_runs_to_the_next(convert, order):
    # Face 6 straddles the equator at longitude pi, so its corners are plain to see.
    faces = sphere.reorder(convert(sphere.pixel_centres(8)), "ring", order, axis=0)
    theta, phi = to_numpy(faces).reshape(12, 64, 2)[6].T
    corners = {"n": theta.argmin(), "s": theta.argmax(), "w": phi.argmin(), "e": phi.argmax()}
    assert (corners[order[3]], corners[order[5]]) == (0, 7)
    np.testing.assert_array_equal(to_numpy(faces), sphere.pixel_centres(sphere.Healpix(8, order)))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "float32", "int64", "complex128"])
@pytest.mark.parametrize(("shape", "axis"), [((2, 192), -1), ((192, 3), 0), ((2, 192, 5, 1), -3)])
def test_any_dtype_and_element_is_reordered(convert, dtype, shape, axis):
    maps = np.random.default_rng(0).integers(0, 100, shape).astype(dtype)
    index = sphere.reorder(np.arange(192), "nest", "xy-e-n")
    found = to_numpy(sphere.reorder(convert(maps), "nest", "xy-e-n", axis=axis))
    np.testing.assert_array_equal(found, maps.take(index, axis), strict=True)


def test_dtypes_of_one_framework_alone_are_reordered(device):
    index = sphere.reorder(np.arange(48), "ring", "nest")
    for dtype in (">f4", "U3", "datetime64[s]", [("a", "u1"), ("b", "f8")]):
        maps = np.arange(96).astype(dtype)[::2]
        np.testing.assert_array_equal(
            sphere.reorder(maps, "ring", "nest"), maps[index], strict=True
        )
    for maps in (torch.randn(48).bfloat16().to(device), (torch.randn(48).to(device) * 1j).conj()):
        assert torch.equal(sphere.reorder(maps, "ring", "nest"), maps[index])
    assert sphere.reorder(np.zeros((0, 48)), "ring", "nest").shape == (0, 48)


def test_resizing_merges_and_splits_nested_pixels(convert):
    nested, fine, coarse = random_maps(8, 2), sphere.Healpix(8, "nest"), sphere.Healpix(2, "nest")
    means = nested.reshape(2, 48, 16).mean(-1)
    ring = sphere.resize(convert(nested), fine, 2)
    np.testing.assert_allclose(to_numpy(sphere.reorder(ring, "ring", "nest")), means, atol=1e-15)
    sums = sphere.resize(convert(nested), fine, coarse, reduction="sum")
    np.testing.assert_allclose(to_numpy(sums), 16 * means, atol=1e-14)
    for split in (sphere.resize(ring, 2, fine), sphere.resize(sums, coarse, fine, reduction="sum")):
        np.testing.assert_allclose(to_numpy(split), means.repeat(16, -1), atol=1e-15)


@pytest.mark.parametrize(
    "grid", [*EXACT_GRIDS, sphere.Healpix(3), sphere.Healpix(4, "nest")], ids=lambda it: it.key
)
def test_a_centre_is_in_its_pixel_and_nonsense_is_in_none(convert, grid):
    pixels = np.arange(-1, grid.pixels, dtype=np.int32)
    centres = sphere.pixel_centres(grid, convert(pixels))
    assert np.isnan(to_numpy(centres[0])).all()
    expected = angles_of(grid).reshape(2, -1)
    np.testing.assert_allclose(to_numpy(centres[1:]).T, expected, rtol=0, atol=1e-14)
    np.testing.assert_array_equal(to_numpy(sphere.locate(centres, grid)), pixels)
    nonsense = convert(np.array([[[-0.1, 0], [3.2, 0], [1, np.inf]]]))
    assert to_numpy(sphere.locate(nonsense, grid)).tolist() == [[-1, -1, -1]]
    south = np.float32([[np.pi, 1], [np.nextafter(np.float32(np.pi), np.float32(4)), 1]])
    pole = int(sphere.locate([np.pi, 1], grid))
    assert pole >= 0 and to_numpy(sphere.locate(convert(south), grid)).tolist() == [pole, -1]


@pytest.mark.parametrize("grid", EXACT_GRIDS, ids=lambda it: it.key)
def test_a_direction_goes_to_the_nearest_ring_and_longitude(convert, grid):
    angles = np.random.default_rng(0).random((500, 2)) * (np.pi, 40) - (0, 20)
    theta, phi = angles_of(grid)
    np.testing.assert_allclose(phi[3], np.arange(grid.longitudes) * 2 * np.pi / grid.longitudes)
    ring = abs(angles[:, :1] - theta[:, 0]).argmin(1)
    step = np.cos(angles[:, 1:] - phi[0]).argmax(1)
    found = to_numpy(sphere.locate(convert(angles), grid))
    np.testing.assert_array_equal(found, ring * grid.longitudes + step)


MAPS = random_maps(2)
BAD_CALLS = [
    (lambda c: sphere.reorder(c(MAPS), "RING", "nest"), "source is 'RING'"),
    (lambda c: sphere.reorder(c(MAPS), "ring", "xy-s-n"), "target is 'xy-s-n'"),
    (lambda c: sphere.reorder(c(MAPS), "ring", "nest", axis=1), r"axis is 1, .*\(48,\)"),
    (lambda c: sphere.reorder(c(MAPS[1:]), "ring", "nest"), "47 pixels"),
    (lambda c: sphere.reorder(c(random_maps(3)), "ring", "nest"), "nside is 3"),
    (lambda c: sphere.reorder(MAPS.astype(object), "ring", "nest"), "dtype object"),
    (lambda c: sphere.resize(c(MAPS), 4, 2), "48 pixels, but nside 4"),
    (lambda c: sphere.resize(c(MAPS), 2, 3), "nside"),
    (lambda c: sphere.resize(c(MAPS), 2, EXACT_GRIDS[0]), "target is Gauss"),
    (lambda c: sphere.resize(c(MAPS), 2, 1, reduction="max"), "reduction is 'max'"),
    (lambda c: sphere.resize(c(MAPS > 0), 2, 1), "dtype bool"),
    (lambda c: sphere.pixel_centres(2, c(MAPS)), "pixels has dtype float64"),
    (lambda c: sphere.pixel_centres(2, [48]), "48"),
    (lambda c: sphere.pixel_centres(EXACT_GRIDS[0], [162]), "holds 162, expected -1 to 161"),
    (lambda c: sphere.locate(c(MAPS), 2), r"angles has shape \(48,\)"),
]


@pytest.mark.parametrize(("call", "words"), BAD_CALLS)
def test_bad_input_is_named(convert, call, words):
    with pytest.raises(geodet.ArgumentError, match=words):
        call(convert)

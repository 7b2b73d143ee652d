"""geodet.compat.cuhpx keeps cuHPX's signatures, defaults, signs and weights."""

import inspect
import math

import numpy as np
import pytest
import scipy.special
import torch

from geodet import sphere
from geodet.compat import cuhpx
from sphere_cases import angles_of, assert_within_contract, random_maps


def rings_of(nside, lmax, mmax):
    """Each ring's pixels, and its harmonics without the phase at the first of them."""
    theta, phi = angles_of(nside)
    degree, order = np.arange(lmax)[:, None], np.arange(mmax)
    for pixels in np.split(np.arange(len(phi)), np.flatnonzero(np.diff(theta)) + 1):
        first = theta[pixels[0]], phi[pixels[0]]
        yield pixels, scipy.special.sph_harm_y(degree, order, *first) * (-1) ** order


def analysis_by_real_ffts(maps, nside, lmax, mmax, weights):
    sets = np.zeros((len(maps), lmax, mmax), complex)
    ring_weights = sphere.Healpix(nside).ring_weights(weights)
    for (pixels, harmonics), weight in zip(rings_of(nside, lmax, mmax), ring_weights, strict=True):
        spectrum = np.fft.rfft(maps[:, pixels])[:, None, :mmax]
        held = spectrum.shape[-1]
        sets[..., :held] += weight * spectrum * harmonics[:, :held].conj()
    return sets


@pytest.mark.parametrize("counts", [(15, 9), (12, 12), (9, 3)])
def test_synthesis_is_a_real_fft_of_each_ring(device, counts):
    sets = np.random.default_rng(2).standard_normal((*counts, 2)) @ [1, 1j]
    expected = [
        np.fft.irfft((sets * harmonics).sum(0), len(pixels), norm="forward")
        for pixels, harmonics in rings_of(4, *counts)
    ]
    found = cuhpx.iSHT(4, *counts)(torch.tensor(sets, device=device))
    assert_within_contract(found, np.concatenate(expected), counts[0])


@pytest.mark.parametrize(
    ("kind", "shape"),
    [("SHT", (48,)), ("iSHT", (7, 5)), ("VectorSHT", (2, 48)), ("VectoriSHT", (2, 7, 5))],
)
def test_gradients_are_true(device, kind, shape):
    dtype = torch.complex128 if "iSHT" in kind else torch.float64
    given = torch.randn(shape, dtype=dtype, device=device, requires_grad=True)
    assert torch.autograd.gradcheck(getattr(cuhpx, kind)(2), given, fast_mode=True)


def test_a_smooth_field_survives_round_trips(device):
    theta, phi = angles_of(64)
    field = torch.tensor(np.exp(np.sin(theta) * np.cos(phi) + np.cos(theta)), device=device)
    there, back = cuhpx.SHTCUDA(64, 192, 192), cuhpx.iSHTCUDA(64, 192, 192)
    found = field
    for _ in range(10):
        found = back(there(found))
    assert (found - field).norm() < 1e-4 * field.norm()


@pytest.mark.parametrize(
    ("name", "defaults"),
    [
        (
            "SHT",
            {
                "grid": "healpix",
                "quad_weights": "ring",
                "norm": "ortho",
                "csphase": True,
                "use_bluestein": False,
            },
        ),
        ("iSHT", {"grid": "healpix", "norm": "ortho", "csphase": True, "use_bluestein": False}),
        ("SHTCUDA", {"quad_weights": "ring", "norm": "ortho", "csphase": True}),
        ("iSHTCUDA", {"quad_weights": "ring", "norm": "ortho", "csphase": True}),
    ],
)
def test_signatures_and_default_sizes(name, defaults):
    kind = getattr(cuhpx, name)
    found = [(key, it.default) for key, it in inspect.signature(kind).parameters.items()]
    assert found == [
        ("nside", inspect.Parameter.empty),
        ("lmax", None),
        ("mmax", None),
        *defaults.items(),
    ]
    module = kind(8)
    assert (module.nside, module.lmax, module.mmax, module.nlat, module.nlon) == (8, 31, 17, 31, 32)


@pytest.mark.parametrize("kind", [cuhpx.SHT, cuhpx.SHTCUDA])
@pytest.mark.parametrize("csphase", [True, False])
@pytest.mark.parametrize(("given", "weights"), [("ring", "ring"), ("none", "default")])
def test_analysis_is_weighted_once_and_has_no_phase(device, kind, csphase, given, weights):
    maps = random_maps(8, 2)
    expected = analysis_by_real_ffts(maps, 8, 31, 17, weights)
    result = kind(8, quad_weights=given, csphase=csphase)(torch.tensor(maps, device=device))
    assert_within_contract(result, expected, 30)


@pytest.mark.parametrize("kind", [cuhpx.iSHT, cuhpx.iSHTCUDA])
def test_synthesis_has_no_phase(device, kind):
    coefficients = torch.zeros(3, 5, dtype=torch.complex64, device=device)
    coefficients[1, 1] = 1
    on_equator_at_phi_0 = kind(1, 3, 5)(coefficients)[4].item()
    assert on_equator_at_phi_0 == pytest.approx(2 * math.sqrt(3 / (8 * math.pi)), rel=1e-6)


@pytest.mark.parametrize(
    ("norm", "scale"),
    [("four-pi", lambda degree: 1), ("schmidt", lambda degree: (2 * degree + 1) ** -0.5)],
)
def test_other_norms(norm, scale):
    maps = torch.tensor(random_maps(4))
    plain, scaled = cuhpx.SHT(4, 6, 9)(maps), cuhpx.SHT(4, 6, 9, norm=norm)(maps)
    assert plain.shape == (6, 9)
    assert not plain.triu(1).any()
    torch.testing.assert_close(
        scaled, plain * math.sqrt(4 * math.pi) * scale(torch.arange(6.0).double()[:, None])
    )
    torch.testing.assert_close(cuhpx.iSHT(4, 6, 9, norm=norm)(scaled), cuhpx.iSHT(4, 6, 9)(plain))
    with pytest.warns(UserWarning, match="orthonormal whatever"):
        assert torch.equal(cuhpx.SHTCUDA(4, 6, 9, norm=norm)(maps), plain)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="grid is 'gauss'"):
        cuhpx.SHT(4, grid="gauss")
    with pytest.raises(ValueError, match="dtype complex64"):
        cuhpx.SHT(2)(torch.zeros(48, dtype=torch.complex64))
    with pytest.raises(ValueError, match=r"ends in \(7, 5\)"):
        cuhpx.iSHT(2)(torch.zeros(7, 4, dtype=torch.complex64))


@pytest.mark.parametrize("csphase", [True, False])
def test_vectors_are_spin_1_with_the_phase(device, csphase):
    maps, degree = random_maps(4, 3, 2), np.arange(1, 9)[:, None]
    options = {"spin": 1, "layout": "dense", "short_rings": "drop"}
    spin = sphere.analysis(maps, lmax=8, iterations=0, weights="ring", **options)
    sets = cuhpx.VectorSHT(4, 9, csphase=csphase)(torch.tensor(maps, device=device))
    signs = np.array([1, -1])[:, None, None] * (1 if csphase else (-1) ** np.arange(9))
    expected = signs * spin[..., 1:, :] / np.sqrt(degree * (degree + 1))
    assert_within_contract(sets[..., 1:, :], expected, 8)
    back = cuhpx.VectoriSHT(4, 9, csphase=csphase)(sets)
    assert_within_contract(back, sphere.synthesis(spin, 4, **options), 8)


# The corner where x and y are 0 and the one that x runs to, for each origin and direction.
FLAT = dict(
    zip(
        [(origin, clockwise) for clockwise in (False, True) for origin in "SNEW"],
        ["s-e", "n-w", "w-s", "e-n", "s-w", "n-e", "w-n", "e-s"],
        strict=True,
    )
)


@pytest.mark.parametrize("flat", FLAT)
def test_the_seven_reorders(device, flat):
    ring = torch.randn(2, 192, device=device, requires_grad=True)
    nest, own, other = (
        sphere.reorder(ring, "ring", it) for it in ("nest", f"xy-{FLAT[flat]}", "xy-n-e")
    )
    for found, expected in (
        (cuhpx.ring2nest(ring, 4), nest),
        (cuhpx.nest2ring(nest, 4), ring),
        (cuhpx.ring2flat(ring, *flat, 4), own),
        (cuhpx.flat2ring(own, *flat, 4), ring),
        (cuhpx.nest2flat(nest, *flat, 4), own),
        (cuhpx.flat2nest(own, *flat, 4), nest),
        (cuhpx.flat2flat(own, *flat, "N", True, 4), other),
    ):
        assert torch.equal(found, expected)
        assert torch.equal(torch.autograd.grad(found, ring, found, retain_graph=True)[0], ring)


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("equiangular", sphere.Equiangular(19, 36)),
        ("legendre-gauss", sphere.Gauss(19, 36)),
        ("lobatto", sphere.Lobatto(19, 36)),
    ],
)
def test_regridding_turns_nothing_and_uses_the_grid(device, name, grid):
    fields = [
        torch.tensor(np.sin(theta) * np.cos(phi) + np.cos(theta), device=device)
        for theta, phi in (angles_of(8), angles_of(grid))
    ]
    healpix, latlon = cuhpx.Grid("healpix", 8), cuhpx.Grid(name, grid.shape)
    forth, back = (
        cuhpx.Regridding(healpix, latlon, device=device),
        cuhpx.Regridding(latlon, healpix),
    )
    assert (forth.lmax, forth.mmax) == (17, 17)
    sets = sphere.analysis(fields[0], lmax=16, weights="ring", short_rings="drop")
    once = sphere.synthesis(sets, grid)
    assert_within_contract(forth.execute(fields[0]), once, 16)
    # Without iterations, HEALPix is exact only for orders that its rings of 4 pixels tell apart.
    low = cuhpx.Regridding(healpix, latlon, mmax=2)
    torch.testing.assert_close(low.execute(fields[0]), fields[1], rtol=0, atol=1e-12)
    torch.testing.assert_close(back.execute(fields[1]), fields[0], rtol=0, atol=1e-12)


def test_bad_orders_and_grids_are_named():
    with pytest.raises(ValueError, match="dest_origin is 'NE'"):
        cuhpx.flat2flat(torch.zeros(48), "S", False, "NE", True, 2)
    with pytest.raises(ValueError, match="nside 4 has 192"):
        cuhpx.ring2nest(torch.zeros(48), 4)
    with pytest.raises(ValueError, match="grid_size is 8"):
        cuhpx.Grid("lobatto", 8)
    with pytest.raises(ValueError, match="dest_grid has norm 'schmidt'"):
        cuhpx.Regridding(cuhpx.Grid("healpix", 2), cuhpx.Grid("healpix", 4, "schmidt"))

"""Bilinear interpolation."""

import numpy as np
import pytest
import torch

import geodet
from geodet import sphere
from sphere_cases import EXACT_GRIDS, angles_of, random_maps, to_numpy

GRIDS = [
    *EXACT_GRIDS,
    sphere.Octahedral(4),
    sphere.Reduced([5, 9, 1, 6]),
    sphere.Healpix(2, "nest"),
]


def random_angles(*shape):
    return np.random.default_rng(2).uniform([0, -10], [np.pi, 10], (*shape, 2))


def hard_angles():
    colatitudes = [0, 1e-9, 0.01, np.arccos(2 / 3), np.pi / 2, np.pi - 0.01, np.pi]
    longitudes = [0, -1e-20, 1e-9, -1e-9, np.pi / 4, -np.pi, 2 * np.pi, 6.28, 100]
    return np.stack(np.meshgrid(colatitudes, longitudes), -1).reshape(-1, 2)


@pytest.mark.parametrize(
    ("nside", "order"), [(1, "ring"), (7, "ring"), (16, "ring"), (16, "nest"), (4, "xy-n-e")]
)
def test_it_is_healpys(convert, nside, order):
    healpy = pytest.importorskip("healpy")
    maps, angles = random_maps(nside, 2), np.concatenate([random_angles(3000), hard_angles()])
    expected = healpy.get_interp_val(maps, angles[:, 0], angles[:, 1] % (2 * np.pi) % (2 * np.pi))
    ordered = convert(sphere.reorder(maps, "ring", order))
    found = sphere.interpolate(ordered, convert(angles), sphere.Healpix(nside, order))
    np.testing.assert_allclose(to_numpy(found), expected, atol=1e-12)


@pytest.mark.parametrize("grid", [*EXACT_GRIDS, *GRIDS[4:6]], ids=str)
def test_other_grids_are_linear_along_rings_and_then_between_them(convert, grid):
    maps = np.random.default_rng(0).standard_normal(grid.shape)
    angles = np.concatenate([random_angles(200), hard_angles()])
    lengths = np.broadcast_to(grid.longitudes, grid.rings)
    rings, knots = np.split(maps.ravel(), np.cumsum(lengths)[:-1]), grid.colatitudes()
    along = [
        np.interp(angles[:, 1], 2 * np.pi * np.arange(len(x)) / len(x), x, period=2 * np.pi)
        for x in rings
    ]
    if knots[0] > 0:
        poles = [np.full(len(angles), rings[end].mean()) for end in (0, -1)]
        knots, along = [0, *knots, np.pi], [poles[0], *along, poles[1]]
    columns = zip(angles[:, 0], np.transpose(along), strict=True)
    expected = [np.interp(theta, knots, column) for theta, column in columns]
    found = sphere.interpolate(convert(maps), convert(angles), grid)
    np.testing.assert_allclose(to_numpy(found), expected, atol=1e-12)


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_the_centres_give_the_maps_back(convert, grid):
    maps = np.random.default_rng(0).standard_normal((2, 3, *grid.shape))
    found = sphere.interpolate(convert(maps), convert(np.stack(angles_of(grid), -1)), grid)
    np.testing.assert_allclose(to_numpy(found), maps, atol=1e-13)


def test_float32_pi_is_the_south_pole(convert):
    maps = random_maps(4).astype(np.float32)
    beyond = np.nextafter(np.float32(np.pi), np.float32(4))
    angles = np.array([[np.pi, 1], [beyond, 1]], np.float32)
    found = to_numpy(sphere.interpolate(convert(maps), convert(angles)))
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, [maps[-4:].mean(), np.nan], rtol=1e-6)


@pytest.mark.parametrize("grid", [GRIDS[0], GRIDS[2], *GRIDS[5:]], ids=str)
def test_derivatives_of_two_orders(device, grid):
    maps = torch.randn(2, *grid.shape, dtype=torch.float64, device=device, requires_grad=True)
    near_poles = [[0.01, 0.3], [3.13, -2.0]]
    angles = torch.tensor(np.stack([*random_angles(3, 2), near_poles]), device=device)
    arguments = (lambda *both: sphere.interpolate(*both, grid)), (maps, angles.requires_grad_())
    options = {"check_batched_grad": False, "fast_mode": True}
    assert torch.autograd.gradcheck(*arguments, check_forward_ad=True, **options)
    assert torch.autograd.gradgradcheck(*arguments, check_fwd_over_rev=True, **options)


@pytest.mark.parametrize("skips", [False, True])
def test_a_bad_direction_harms_no_other(device, skips):
    bad = [[np.nan, 0], [1, np.inf], [-np.inf, np.nan], [-1e-9, 0], [np.pi + 1e-9, 0]]
    results = []
    for given in (random_angles(6), np.concatenate([random_angles(6), bad])):
        maps = torch.tensor(random_maps(2, 3), device=device, requires_grad=True)
        angles = torch.tensor(given, device=device, requires_grad=True)
        values = sphere.interpolate(maps, angles)
        (values[:, :6] if skips else values).square().sum().backward()
        results.append((values[:, :6], maps.grad, angles.grad[:6]))
    torch.testing.assert_close(*results, rtol=1e-14, atol=0)
    assert values[:, 6:].isnan().all()
    assert (angles.grad[6:] == 0).all() if skips else angles.grad[6:].isnan().all()


def test_it_maps_and_compiles_with_mixed_precisions(device):
    maps = torch.randn(3, 2, 48, device=device, requires_grad=True)
    angles = torch.tensor(random_angles(3, 5), device=device, requires_grad=True)
    whole = sphere.interpolate(maps, angles)
    assert (whole.shape, whole.dtype) == ((3, 2, 3, 5), torch.float32)
    assert torch.equal(torch.vmap(sphere.interpolate, (1, None), 1)(maps, angles), whole)
    assert torch.equal(torch.vmap(sphere.interpolate, (None, 1), 3)(maps, angles), whole)
    paired = torch.vmap(sphere.interpolate)(maps, angles)
    assert torch.equal(paired, torch.stack([whole[i, :, i] for i in range(3)]))
    compiled = torch.compile(sphere.interpolate, fullgraph=True, backend="aot_eager")(maps, angles)
    gradients = (torch.autograd.grad(x.square().sum(), (maps, angles)) for x in (whole, compiled))
    torch.testing.assert_close(*gradients)


def test_one_direction_and_none(device):
    maps = torch.ones(48, device=device, requires_grad=True)
    for shape in ((), (0,)):
        angles = torch.ones(*shape, 2, device=device, requires_grad=True)
        values = sphere.interpolate(maps, angles)
        of_maps, of_angles = torch.autograd.grad(values.sum(), (maps, angles))
        assert (values.shape, of_angles.shape) == (shape, angles.shape)
        assert float(of_maps.sum()) == pytest.approx(values.numel())


@pytest.mark.parametrize(
    ("maps", "angles", "grid", "message"),
    [
        (np.ones(48), np.ones((2, 3)), None, r"angles has shape \(2, 3\)"),
        (np.ones(48), None, None, "angles is None"),
        (np.ones(47), np.ones(2), None, "47 pixels"),
        (np.ones(48), np.ones(2), sphere.Gauss(4, 8), r"end in \(4, 8\) for Gauss"),
        (np.ones(48, complex), np.ones(2), None, "maps has dtype complex128"),
        (np.ones(48), np.ones(2, complex), None, "angles has dtype complex128"),
    ],
)
def test_refusals_name_the_cause(maps, angles, grid, message):
    with pytest.raises(geodet.ArgumentError, match=message):
        sphere.interpolate(maps, angles, grid)

"""Fields at any directions, rotations, and the exact analysis of equiangular grids."""

import numpy as np
import pytest
import torch

import geodet
from geodet import sphere
from sphere_cases import (
    assert_within_contract,
    random_coefficients,
    to_dense,
    to_numpy,
    without_low_degrees,
)

AWKWARD = [
    (0, 0),
    (0, 2),
    (np.pi, 0),
    (np.pi, 5),
    (0.01, 1),
    (np.pi / 2, 0),
    (1, 2 * np.pi - 1e-12),
]


def random_angles(count, seed=2):
    cosines, longitudes = np.random.default_rng(seed).uniform((-1, 0), (1, 2 * np.pi), (count, 2)).T
    return np.stack([np.arccos(cosines), longitudes], -1)


def on_rings_of_one_pixel(angles):
    """For ducc's ordinary transforms, which interpolate nothing."""
    count = len(angles)
    return {
        "theta": angles[:, 0].copy(),
        "phi0": angles[:, 1].copy(),
        "nphi": np.ones(count, np.uint64),
        "ringstart": np.arange(count, dtype=np.uint64),
    }


@pytest.mark.parametrize(
    ("spin", "lmax", "mmax"), [(0, 64, 64), (1, 5, 5), (2, 47, 20), (7, 30, 30)]
)
@pytest.mark.parametrize("real", [np.float64, np.float32])
def test_evaluation_and_its_adjoint_equal_duccs_sums(convert, spin, lmax, mmax, real):
    ducc0 = pytest.importorskip("ducc0")
    angles = np.concatenate([AWKWARD, random_angles(200)])
    options = {"spin": spin, "lmax": lmax, "mmax": mmax}
    sets = random_coefficients(lmax, 2 if spin else 1, mmax=mmax).astype(np.result_type(real, 1j))
    values = np.random.default_rng(0).standard_normal((len(sets), len(angles))).astype(real)
    theirs = options | on_rings_of_one_pixel(angles)
    forth = sphere.evaluate(convert(sets), convert(angles), **options)
    back = sphere.evaluate_adjoint(convert(values), convert(angles), **options)
    assert (to_numpy(forth).dtype, to_numpy(back).dtype) == (real, sets.dtype)
    assert_within_contract(forth, ducc0.sht.synthesis(alm=sets.astype(complex), **theirs), lmax)
    assert_within_contract(
        back, ducc0.sht.adjoint_synthesis(map=values.astype(float), **theirs), lmax
    )


@pytest.mark.parametrize("tolerance", [0.3, 1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12])
@pytest.mark.parametrize("order", [0, 45, 64])
def test_the_tolerance_holds_for_the_last_degree_alone(tolerance, order):
    sets = np.zeros(sphere.coefficient_count(64), complex)
    sets[sphere.coefficient_index(64, order, 64)] = 1
    # The second grid's points are on the fine map's own, where the kernel is at its worst.
    for grid in (sphere.Healpix(32), sphere.Equiangular(73, 128)):
        exact = sphere.synthesis(sets, grid)
        found = sphere.evaluate(sets, sphere.pixel_centres(grid), tolerance=tolerance)
        error = np.linalg.norm(found - exact) / np.linalg.norm(exact)
        assert tolerance * 1e-3 < error < tolerance


def test_batches_layouts_and_polarised_fields_follow_synthesis(convert):
    grid, sets = sphere.Gauss(7, 9), to_dense(random_coefficients(10, 2, 3), 10, 10)
    options = {"polarised": True, "layout": "dense", "condon_shortley": False}
    angles, maps = convert(sphere.pixel_centres(grid)), sphere.synthesis(sets, grid, **options)
    assert_within_contract(sphere.evaluate(convert(sets), angles, **options), maps, 10)
    back = sphere.evaluate_adjoint(convert(maps), angles, 10, **options)
    assert_within_contract(back, sphere.adjoint(maps, grid, lmax=10, **options), 10)


def test_what_is_no_direction_gives_nan_and_harms_no_other(convert):
    sets, good = random_coefficients(12), random_angles(5)
    bad = [(np.nan, 1), (1, np.nan), (1, np.inf), (-np.inf, 0), (-0.01, 1), (3.15, 1)]
    angles = convert(np.concatenate([bad, good]))
    values = sphere.evaluate(convert(sets), angles)
    assert np.isnan(to_numpy(values)[:6]).all()
    assert_within_contract(values[6:], sphere.evaluate(sets, good), 12)
    expected = sphere.evaluate_adjoint(to_numpy(values)[6:], good, 12)
    assert_within_contract(sphere.evaluate_adjoint(values, angles, 12), expected, 12)


def test_a_nan_direction_leaves_the_gradients_finite():
    sets = torch.tensor(random_coefficients(6), requires_grad=True)
    angles = torch.tensor([[np.nan, 0.0], [1.0, 2.0]], dtype=torch.float64, requires_grad=True)
    sphere.evaluate(sets, angles).square().nansum().backward()
    assert sets.grad.isfinite().all() and sets.grad.abs().sum() > 0
    assert angles.grad[0].tolist() == [0, 0] and angles.grad[1].abs().min() > 0


def test_longitudes_wrap_and_float32_has_a_south_pole():
    sets = random_coefficients(9)
    turns = np.array([[1, 0.5 + 2 * np.pi * turn] for turn in (0, -1, 3, -9, 40)])
    np.testing.assert_allclose(sphere.evaluate(sets, turns), sphere.evaluate(sets, turns[0]), 1e-11)
    pole = np.array([np.pi, 0])
    assert sphere.evaluate(sets, pole.astype(np.float32)) == pytest.approx(
        sphere.evaluate(sets, pole), abs=1e-5
    )


def test_no_directions_give_nothing_and_sum_to_zero(convert):
    angles = convert(np.zeros((0, 2)))
    assert tuple(sphere.evaluate(convert(random_coefficients(3, 4)), angles).shape) == (4, 0)
    sums = to_numpy(sphere.evaluate_adjoint(convert(np.zeros((4, 0))), angles, 3))
    np.testing.assert_array_equal(sums, np.zeros((4, 10)))


@pytest.mark.parametrize("real", [torch.float32, torch.float64])
def test_a_million_values_in_one_place_keep_the_contract(device, real):
    angles = torch.tensor([1.0, 2.0], device=device).expand(1_000_000, 2)
    one = sphere.evaluate_adjoint(np.ones(1), np.array([[1.0, 2.0]]), 8)
    found = sphere.evaluate_adjoint(torch.ones(len(angles), dtype=real, device=device), angles, 8)
    assert_within_contract(found, 1e6 * one, 8)


def leaves(device, *arrays):
    return [torch.tensor(array, device=device, requires_grad=True) for array in arrays]


def assert_derivatives_are_right(function, inputs):
    assert torch.autograd.gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, inputs, check_fwd_over_rev=True, fast_mode=True)


@pytest.mark.parametrize("spin", [0, 1])
def test_evaluation_has_every_derivative(device, spin):
    sets, angles, values = leaves(
        device, random_coefficients(4, 2), random_angles(5), np.linspace(-1, 2, 10).reshape(2, 5)
    )
    assert_derivatives_are_right(lambda *x: sphere.evaluate(*x, spin=spin), (sets, angles))
    assert_derivatives_are_right(
        lambda *x: sphere.evaluate_adjoint(*x, 4, spin=spin), (values, angles)
    )


def test_slopes_by_the_angles_are_right_at_the_poles_too():
    grid, sets = sphere.Equiangular(9, 8), random_coefficients(20)
    (angles,) = leaves("cpu", sphere.pixel_centres(grid))
    sphere.evaluate(torch.tensor(sets), angles).sum().backward()
    south, east = sphere.slopes(sets, grid)
    expected = np.stack([south, east * np.sin(to_numpy(angles)[..., 0])], -1)
    assert_within_contract(angles.grad, expected, 20)


@pytest.mark.parametrize("axes", [(0, None), (None, 0), (0, 0)])
def test_vmap_maps_the_sets_the_angles_or_both(axes):
    whole = (
        torch.tensor(random_coefficients(5, 3, 2)),
        torch.tensor(random_angles(12)).view(3, 4, 2),
    )
    given = [array if axis == 0 else array[0] for array, axis in zip(whole, axes, strict=True)]
    expected = [
        sphere.evaluate(*(x[i if axis == 0 else 0] for x, axis in zip(whole, axes, strict=True)))
        for i in range(3)
    ]
    assert_within_contract(torch.vmap(sphere.evaluate, axes)(*given), torch.stack(expected), 5)


def test_both_compile_whole():
    def lensed(sets, angles, tilt):
        return sphere.evaluate(sphere.rotate(sets, 0.1, tilt, 0.3), angles).square().sum()

    inputs = leaves("cpu", random_coefficients(5), random_angles(4), np.float64(0.2))
    compiled = torch.compile(lensed, fullgraph=True, backend="aot_eager")
    found, expected = (torch.autograd.grad(run(*inputs), inputs) for run in (compiled, lensed))
    torch.testing.assert_close(found, expected)


@pytest.mark.parametrize("angles", [(0.3, 1.1, -2.0), (1, 0, 2), (0, np.pi, 0), (7, -4, 100)])
@pytest.mark.parametrize("dtype", [np.complex128, np.complex64])
def test_rotation_equals_healpys(convert, angles, dtype):
    healpy = pytest.importorskip("healpy")
    sets = random_coefficients(70, 3).astype(dtype)
    expected = sets.astype(complex)
    for each in expected:
        healpy.rotate_alm(each, *angles)
    assert_within_contract(sphere.rotate(convert(sets), *angles), expected, 70)


def test_rotation_keeps_each_degree_to_itself_where_its_functions_underflow(device):
    ducc0 = pytest.importorskip("ducc0")
    lmax, angles = 1200, (0.4, 0.9, 1.7)
    fall = 0.8 ** np.triu_indices(lmax + 1)[1]
    sets = random_coefficients(lmax)
    found = sphere.rotate(torch.tensor(sets * fall, device=device), *angles)
    assert_within_contract(to_numpy(found) / fall, ducc0.sht.rotate_alm(sets, lmax, *angles), lmax)


def test_rotation_follows_the_layout_and_the_phase():
    sets, signs = random_coefficients(6), (-1.0) ** np.arange(7)
    expected = to_dense(sphere.rotate(sets, 1, 2, 3), 6, 6) * signs
    found = sphere.rotate(
        to_dense(sets, 6, 6) * signs, 1, 2, 3, layout="dense", condon_shortley=False
    )
    assert_within_contract(found, expected, 6)


def test_rotation_has_every_derivative(device):
    inputs = leaves(device, random_coefficients(4, 2), *np.array([0.3, 1.2, -0.7]))
    assert_derivatives_are_right(sphere.rotate, inputs)
    assert_derivatives_are_right(lambda sets: sphere.rotate(sets, 1, 2, 3), inputs[:1])
    sets, _, tilts, _ = (x.detach() for x in inputs)
    turned = torch.vmap(lambda tilt: sphere.rotate(sets, 0.5, tilt, 2))(tilts.expand(2))
    assert_within_contract(turned[1], sphere.rotate(sets, 0.5, 1.2, 2), 4)


FULL_BANDS = [
    (sphere.Equiangular(73, 144), 71),
    (sphere.Equiangular(12, 21), 10),
    (sphere.Equiangular(14, 28, poles=False), 13),
    (sphere.Equiangular(11, 23, poles=False), 10),
    (sphere.Equiangular(12, 30), 6),
]


@pytest.mark.parametrize(("grid", "lmax"), FULL_BANDS)
@pytest.mark.parametrize("spin", [0, 1, 2])
def test_equiangular_analysis_is_exact_up_to_the_full_band(convert, grid, lmax, spin):
    sets = without_low_degrees(random_coefficients(lmax, 2), lmax, spin)
    maps = convert(sphere.synthesis(sets, grid, spin=spin))
    assert_within_contract(sphere.analysis(maps, grid, lmax=lmax, spin=spin), sets, lmax)


def test_a_count_of_iterations_keeps_the_grids_own_weights():
    grid = sphere.Equiangular(12, 24)
    maps = np.random.default_rng(0).standard_normal(grid.shape)
    expected = sphere.adjoint(maps * grid.ring_weights()[:, None], grid, lmax=10)
    assert_within_contract(sphere.analysis(maps, grid, lmax=10, iterations=0), expected, 10)


@pytest.mark.parametrize("grid", [sphere.Equiangular(6, 10), sphere.Equiangular(5, 9, poles=False)])
def test_exact_analysis_has_every_derivative_and_a_mask(device, grid):
    (maps,) = leaves(device, np.random.default_rng(0).standard_normal((2, *grid.shape)))
    mask = maps.detach()[0] > -1
    assert_derivatives_are_right(
        lambda x: sphere.analysis(x, grid, lmax=4, spin=1, mask=mask), (maps,)
    )
    found = sphere.analysis(maps.where(mask, np.nan), grid, lmax=4, mask=mask)
    assert_within_contract(found, sphere.analysis(maps * mask, grid, lmax=4), 4)


SETS, ANGLES = random_coefficients(3), random_angles(4)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sphere.evaluate(SETS, ANGLES.T), r"angles has shape \(2, 4\)"),
        (lambda: sphere.evaluate(SETS, None), "angles is None"),
        (lambda: sphere.evaluate(SETS, ANGLES + 0j), "angles has dtype complex128"),
        (lambda: sphere.evaluate(SETS[:-1], ANGLES), r"coefficients have shape \(9,\)"),
        (lambda: sphere.evaluate(SETS, ANGLES, spin=2), "expected 2 along axis -2 for spin 2"),
        (lambda: sphere.evaluate(SETS, ANGLES, tolerance=0), "tolerance is 0.0"),
        (
            lambda: sphere.evaluate(SETS.astype(np.complex64), ANGLES, tolerance=1e-9),
            "at least 1e-06 in float32",
        ),
        (lambda: sphere.evaluate_adjoint(np.ones(5), ANGLES, 3), r"values have shape \(5,\)"),
        (lambda: sphere.evaluate_adjoint(np.full(4, -1.6375e30), ANGLES, 3), "UNSEEN"),
        (lambda: sphere.evaluate_adjoint(np.ones(4), ANGLES, 70000, mmax=0), "lmax is 70000"),
        (lambda: sphere.rotate(SETS, 0, np.nan, 0), "theta is nan"),
        (lambda: sphere.rotate(SETS, np.ones(2), 0, 0), r"psi has shape \(2,\)"),
        (lambda: sphere.rotate(np.ones((4, 2), complex), 0, 1, 0, layout="dense"), "every order"),
        (lambda: sphere.rotate(SETS[:7], 0, 1, 0, lmax=3), "every order up to lmax 3"),
    ],
)
def test_a_refusal_names_its_cause(call, words):
    with pytest.raises(geodet.ArgumentError, match=words):
        call()

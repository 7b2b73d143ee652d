"""geodet.compat.torch_harmonics keeps the sizes, signs and norms of torch-harmonics."""

import math

import numpy as np
import pytest
import torch

from geodet import sphere
from geodet.compat import torch_harmonics as th
from sphere_cases import angles_of, assert_within_contract

GRIDS = {
    "equiangular": sphere.Equiangular(9, 16),
    "legendre-gauss": sphere.Gauss(9, 16),
    "lobatto": sphere.Lobatto(9, 16),
}
# A coefficient of degree 2 over its orthonormal value.
NORMS = {"ortho": 1, "four-pi": math.sqrt(4 * math.pi), "schmidt": math.sqrt(4 * math.pi / 5)}


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("csphase", [True, False])
def test_one_harmonic_and_its_slopes(device, grid, norm, csphase):
    theta, phi = angles_of(GRIDS[grid])
    size = 2 * math.sqrt(15 / (8 * math.pi)) * (-1 if csphase else 1)  # of 2 Re Y(2, 1)
    scalar = size * np.sin(theta) * np.cos(theta) * np.cos(phi)
    south, east = size * np.cos(2 * theta) * np.cos(phi), -size * np.cos(theta) * np.sin(phi)
    one = np.zeros((4, 4), complex)
    one[2, 1] = NORMS[norm]
    vectors = np.array([[south, east], [east, -south]])
    for forth, back, maps, sets in (
        (th.RealSHT, th.InverseRealSHT, scalar, one),
        (th.RealVectorSHT, th.InverseRealVectorSHT, vectors, np.multiply.outer(np.eye(2), one)),
    ):
        options = 9, 16, 4, None, grid, norm, csphase
        assert_within_contract(forth(*options)(torch.tensor(maps, device=device)), sets, 3)
        assert_within_contract(back(*options)(torch.tensor(sets, device=device)), maps, 3)


def test_default_sizes_are_cut_to_the_smaller():
    modules = [th.RealSHT(9, 32, grid=it) for it in GRIDS]
    modules += [th.InverseRealSHT(9, 32, 8, 3), th.RealVectorSHT(40, 10)]
    assert [(it.lmax, it.mmax) for it in modules] == [(5, 5), (9, 9), (8, 8), (3, 3), (6, 6)]


def test_orders_end_at_half_the_longitudes_as_in_a_real_fft(device):
    options = {"lmax": 9, "mmax": 9, "grid": "legendre-gauss"}
    sets = torch.randn(9, 9, dtype=torch.float64, device=device).tril() + 0j
    maps = th.InverseRealSHT(9, 12, **options)(sets)
    found = th.RealSHT(9, 12, **options)(maps)
    assert_within_contract(found, sets * (torch.arange(9, device=device) <= 6), 8)


def test_a_model_compiles_whole_and_holds_no_tensors(device):
    options = {"nlat": 5, "nlon": 8, "grid": "legendre-gauss", "norm": "schmidt"}
    model = torch.nn.Sequential(th.RealVectorSHT(**options), th.InverseRealVectorSHT(**options))
    assert not list(model.buffers())
    x = torch.randn(2, 8, 5, device=device).mT.requires_grad_()
    compiled = torch.compile(model, fullgraph=True, backend="aot_eager")
    found, expected = ((y, *torch.autograd.grad(y.sin().sum(), x)) for y in (compiled(x), model(x)))
    torch.testing.assert_close(found, expected)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="grid is 'equiangular-trapezoidal'"):
        th.RealSHT(8, 16, grid="equiangular-trapezoidal")
    with pytest.raises(ValueError, match="norm is 'backward'"):
        th.RealSHT(8, 16, norm="backward")
    with pytest.raises(ValueError, match=r"end in \(8, 16\)"):
        th.RealSHT(8, 16)(torch.zeros(16, 8))
    with pytest.raises(ValueError, match=r"ends in \(2, 4, 4\)"):
        th.InverseRealVectorSHT(8, 16)(torch.zeros(4, 4, dtype=torch.complex64))

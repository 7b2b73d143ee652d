"""geodet.compat.cuhpx keeps cuHPX's signatures, defaults, signs and weights."""

import inspect
import math

import numpy as np
import pytest
import torch

from geodet import sphere
from geodet.compat import cuhpx
from sphere_cases import assert_within_contract, random_maps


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
    healpys = sphere.analysis(maps, lmax=30, mmax=16, iterations=0, weights=weights, layout="dense")
    result = kind(8, quad_weights=given, csphase=csphase)(torch.tensor(maps, device=device))
    assert_within_contract(result, healpys * (-1) ** np.arange(17), 30)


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

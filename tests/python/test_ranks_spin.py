"""Transforms with a spin, spread over two ranks."""

import pytest
import torch

import geodet
import ranks
from geodet import sphere
from geodet.ranks import SpreadTransform
from sphere_cases import assert_within_contract


def check(own, grid, spin, layout):
    torch.manual_seed(0)
    options = {"spin": spin, "lmax": 7, "layout": layout}
    transform = SpreadTransform(grid, **options)
    is_flat = len(grid.shape) == 1
    part = (..., transform.pixels()) if is_flat else (..., transform.rings(), slice(None))
    whole = torch.randn(3, 2, *grid.shape, dtype=torch.float64, requires_grad=True)
    keep = torch.rand(grid.shape) > 0.2
    sets = sphere.analysis(whole, grid, mask=keep, **options)
    back = sphere.synthesis(sets, grid, **options)
    back.square().sum().backward()

    share = whole.detach()[part].to(own).requires_grad_()
    own_sets = transform.analysis(share, mask=keep[part].to(own))
    own_back = transform.synthesis(own_sets)
    own_back.square().sum().backward()
    assert_within_contract(own_sets, sets[..., transform.coefficients()], 7)
    assert_within_contract(own_back, back[part], 7)
    assert_within_contract(share.grad, whole.grad[part], 7)
    with pytest.raises(geodet.ArgumentError, match=r"expected it to end in \(2, "):
        transform.adjoint(share[:, :1])
    return share[0, 0].numel()


def everything(device):
    with ranks.process_group(device) as own:
        return [
            check(own, sphere.Healpix(4), 2, "packed"),
            check(own, sphere.Gauss(9, 16), 1, "dense"),
            check(own, sphere.Equiangular(8, 15), 3, "packed"),
            check(own, sphere.Octahedral(8), 1, "packed"),
            check(own, sphere.Reduced([9, 14, 25, 20, 31, 18, 22, 11, 6]), 2, "dense"),
        ]


def test_shares_equal_the_whole_transform(device):
    pixels = [sum(shares) for shares in zip(*ranks.run(everything, device), strict=True)]
    assert pixels == [192, 144, 120, 544, 156]

"""HEALPix's faces with their neighbours' borders."""

import zlib

import numpy as np
import pytest
import torch

import geodet
from geodet import sphere
from sphere_cases import angles_of, to_numpy


@pytest.mark.parametrize(
    ("nside", "width", "checksum"),
    [(1, 1, 2969108641), (4, 1, 722021904), (8, 3, 1039534602), (8, 8, 1666877177)],
)
def test_it_gives_earth2grids_numbers(convert, nside, width, checksum):
    """The checksums are of earth2grid's `healpix.pad`, at its commit 8fdff5a."""
    faces = np.arange(12.0 * nside**2).reshape(1, 12, nside, nside) ** 2
    assert zlib.crc32(to_numpy(sphere.pad(convert(faces), width)).tobytes()) == checksum


def test_neighbours_in_a_padded_face_are_neighbours_on_the_sphere(convert):
    nside = 16
    theta, phi = angles_of(sphere.Healpix(nside, "xy-n-e"))
    points = np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)])
    faces = points.reshape(3, 12, nside, nside)
    padded = to_numpy(sphere.pad(convert(faces), 1))
    np.testing.assert_array_equal(padded[..., 1:-1, 1:-1], faces)
    for axis in (-2, -1):
        assert np.linalg.norm(np.diff(padded, axis=axis), axis=0).max() < 2 / nside


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_narrow_dtypes_round_once(device, dtype):
    faces = torch.randint(-999, 999, (2, 12, 8, 8), device=device).to(dtype).requires_grad_()
    wide = faces.detach().double().requires_grad_()
    weights = torch.randint(-999, 999, (2, 12, 14, 14), device=device).to(dtype)
    padded, exact = sphere.pad(faces, 3), sphere.pad(wide, 3)
    padded.backward(weights)
    exact.backward(weights.double())
    torch.testing.assert_close(
        (padded, faces.grad), (exact.to(dtype), wide.grad.to(dtype)), rtol=0, atol=0
    )


@pytest.mark.parametrize(("nside", "width"), [(1, 1), (4, 0), (4, 1), (5, 3), (4, 4)])
def test_the_gradient_is_the_transpose(device, nside, width):
    basis = torch.eye(12 * nside**2, dtype=torch.float64, device=device).reshape(
        -1, 12, nside, nside
    )
    matrix = sphere.pad(basis, width)
    weights = torch.randint_like(matrix[0], -99, 99)
    gradient = torch.func.vjp(lambda x: sphere.pad(x, width), basis[0])[1](weights)[0]
    assert torch.equal(gradient.flatten(), matrix.flatten(1) @ weights.flatten())
    assert torch.equal(
        torch.func.jvp(lambda x: sphere.pad(x, width), (basis[0],), (basis[1],))[1], matrix[1]
    )


@pytest.mark.parametrize("channels", [3, 8, 12])
@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4), (0, 1, 3, 4, 2), (0, 2, 1, 3, 4)])
def test_channels_keep_their_place_in_memory(device, channels, order):
    plain = torch.randn(2, 12, channels, 4, 4, device=device, requires_grad=True)
    faces = plain.permute(order).contiguous().permute(*np.argsort(order))
    expected = torch.stack([sphere.pad(plain[:, :, i], 2) for i in range(channels)], 2)
    padded = sphere.pad(faces, 2, axis=1)
    assert torch.equal(padded, expected) and padded.permute(order).is_contiguous()
    gradient = torch.autograd.grad(padded, faces, padded)[0]
    assert gradient.permute(order).is_contiguous()
    assert torch.equal(gradient, torch.autograd.grad(expected, plain, expected)[0])


def test_it_maps_compiles_and_takes_any_strides(device):
    faces = torch.randn(2, 12, 4, 4, 3, device=device).permute(0, 1, 4, 2, 3)
    expected = sphere.pad(faces.contiguous(), 1, axis=1)
    compiled = torch.compile(sphere.pad, fullgraph=True, backend="aot_eager")
    assert torch.equal(compiled(faces, 1, axis=1), expected)
    assert torch.equal(torch.vmap(lambda x: sphere.pad(x, 1), 2, 2)(faces), expected)
    assert torch.equal(sphere.pad(faces.mT.contiguous().mT, 1, axis=1), expected)
    np.testing.assert_array_equal(sphere.pad(to_numpy(faces), 1, axis=1), to_numpy(expected))


@pytest.mark.parametrize(
    ("faces", "width", "message"),
    [
        (np.ones(48), 1, r"faces has shape \(48,\)"),
        (np.ones((11, 4, 4)), 1, r"shape \(11, 4, 4\), expected 12"),
        (np.ones((12, 4, 5)), 1, r"shape \(12, 4, 5\)"),
        (np.ones((1, 12, 3, 4, 4)), 1, "axis=1"),
        (np.ones((12, 4, 4)), 5, "width is 5"),
        (np.ones((12, 4, 4)), -1, "width is -1"),
        (np.ones((12, 4, 4), int), 1, "faces has dtype int64"),
    ],
)
def test_refusals_name_the_cause(faces, width, message):
    with pytest.raises(geodet.ArgumentError, match=message):
        sphere.pad(faces, width)

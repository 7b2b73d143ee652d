"""Values, derivatives and maps under JAX, against PyTorch's."""

import functools

import numpy as np
import pytest
import torch

from geodet import segments, sphere
from jax_cases import DIFFERENTIABLE, ENDS, assert_close, enable_x64, jax, leaves, real, sets

pytestmark = pytest.mark.usefixtures("jax_platform")
jnp = jax.numpy


def loss_of(function):
    return lambda *arrays: (abs(leaves(function(*arrays))[0] + 3) ** 3).sum()


@functools.cache
def from_pytorch(name):
    """The outputs, the first one's tangent, a loss's gradients, and their tangents."""
    call, *arrays = DIFFERENTIABLE[name]
    function = functools.partial(call, torch.tensor)
    arrays = tuple(map(torch.tensor, arrays))
    moves = tuple(array.sin() for array in arrays)
    tangent = torch.func.jvp(lambda *x: leaves(function(*x))[0], arrays, moves)[1]
    gradient = torch.func.grad(loss_of(function), tuple(range(len(arrays))))
    both = torch.func.jvp(gradient, arrays, moves)
    return function(*arrays), tangent, *([x.numpy().conj() for x in part] for part in both)


def from_jax(name, *arrays):
    function = functools.partial(DIFFERENTIABLE[name][0], np.array)
    moves = tuple(map(jnp.sin, arrays))
    tangent = jax.jvp(lambda *x: leaves(function(*x))[0], arrays, moves)[1]
    gradient = jax.grad(loss_of(function), tuple(range(len(arrays))))
    return function(*arrays), tangent, *jax.jvp(gradient, arrays, moves)


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_two_derivatives_under_jit_in_default_precision(name):
    found = jax.jit(functools.partial(from_jax, name))(*DIFFERENTIABLE[name][1:])
    assert all(
        part.dtype.itemsize == (8 if jnp.iscomplexobj(part) else 4)
        for part in jax.tree.leaves(found)
    )
    for part, expected in zip(found, from_pytorch(name), strict=True):
        assert_close(part, expected, 2e-4)


@pytest.mark.parametrize("name", ["synthesis", "filter", "knn", "aggregate", "softmax"])
def test_the_gradient_of_a_tangent_in_float64(name):
    call, *arrays = DIFFERENTIABLE[name]
    loss = loss_of(functools.partial(call, np.array))
    with enable_x64(True):
        moves = tuple(map(np.sin, arrays))
        gradient = jax.grad(lambda *x: jax.jvp(loss, x, moves)[1], tuple(range(len(arrays))))
        assert_close(jax.jit(gradient)(*arrays), from_pytorch(name)[3], 1e-11)


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_vmap_gives_each_item_its_own_call(name):
    call, first, *rest = DIFFERENTIABLE[name]
    function = functools.partial(call, np.array)
    items = [first, 1.5 * first[::-1]]
    with enable_x64(True):
        mapped = jax.vmap(function, (-1, *[None] * len(rest)))
        found = leaves(jax.jit(mapped)(np.stack(items, -1), *rest))
    for place, item in enumerate(items):
        assert_close([np.asarray(part)[place] for part in found], function(item, *rest), 1e-11)


def test_derivatives_outside_jit():
    with enable_x64(True):
        found = from_jax("synthesis", jnp.asarray(DIFFERENTIABLE["synthesis"][1]))
    for part, expected in zip(found, from_pytorch("synthesis"), strict=True):
        assert_close(part, expected, 1e-12)


def test_jacobians_and_hessians():
    values = real(7)

    def function(v):
        return segments.softmax(v, offsets=ENDS)

    expected = torch.func.jacrev(function)(torch.tensor(values))
    for jacobian in jax.jacfwd, jax.jacrev:
        assert_close(jax.jit(jacobian(function))(values), expected, 1e-5)
    expected = torch.func.hessian(loss_of(function))(torch.tensor(values))
    for hessian in jax.hessian, lambda f: jax.jacrev(jax.jacrev(f)):
        assert_close(jax.jit(hessian(loss_of(function)))(values), expected, 1e-5)


def test_linear_transpose_has_the_pairing_of_jax():
    a, maps = sets(10).astype(np.complex64), real(48).astype(np.float32)
    (back,) = jax.linear_transpose(lambda x: sphere.synthesis(x, 2), a)(maps)
    assert np.sum(np.asarray(back) * a).real == pytest.approx(sphere.synthesis(a, 2) @ maps, 1e-5)


def test_scan_and_checkpoint():
    def step(maps, _=None):
        return sphere.smooth(maps * maps, fwhm=0.3) / 4, None

    def scanned(maps):
        return jax.lax.scan(jax.checkpoint(step), maps, length=2)[0].sum()

    maps = real(48)
    expected = torch.func.grad(lambda m: step(step(m)[0])[0].sum())(torch.tensor(maps))
    assert_close(jax.jit(jax.grad(scanned))(maps), expected, 1e-4)

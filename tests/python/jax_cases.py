"""JAX for the tests, and calls whose first arguments are the arrays that have derivatives."""

import os

import numpy as np
import pytest

from geodet import points, polygons, segments, sphere

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
os.environ.setdefault("JAX_NUM_CPU_DEVICES", "4")
jax = pytest.importorskip("jax")
enable_x64 = jax.enable_x64 if hasattr(jax, "enable_x64") else jax.experimental.enable_x64
_random = np.random.default_rng(0)


def real(*shape):
    return _random.standard_normal(shape)


def sets(*shape):
    return real(*shape) + 1j * real(*shape)


def leaves(found):
    return list(found) if isinstance(found, tuple | list) else [found]


def assert_close(found, expected, tolerance):
    for pair in zip(leaves(found), leaves(expected), strict=True):
        one, other = map(np.asarray, pair)
        assert one.shape == other.shape
        scale = np.abs(other[np.isfinite(other)]).max(initial=0) if other.dtype.kind in "fc" else 0
        np.testing.assert_allclose(one, other, rtol=0, atol=tolerance * scale)


ANGLES = np.linspace((0.2, 0.1), (3, 6), 5)
GAUSS = sphere.Gauss(5, 10)
MASK = real(48) > -1
GROUPS = np.array([2, 0, -1, 2, 2, 0, 3])
INDEX = np.array([[0, 3], [2, -1], [4, 4]])
ENDS = [0, 1, 1, 5, 7]

# Each is a function of an upload and of the arrays, and then the arrays.
DIFFERENTIABLE = {
    "synthesis": (lambda _, a: sphere.synthesis(a, GAUSS, spin=2), sets(2, 15)),
    "analysis": (lambda up, m: sphere.analysis(m, mask=up(MASK), layout="dense"), real(2, 48)),
    "least squares": (lambda _, m: sphere.least_squares(m, lmax=3)[0], real(48)),
    "smooth": (
        lambda _, m, w: sphere.smooth(m, fwhm=w, polarised=True),
        real(3, 48),
        np.array(0.4),
    ),
    "spectrum": (lambda _, a, b: sphere.spectrum(a, b), sets(2, 10), sets(2, 10)),
    "filter": (lambda _, a, f: sphere.filter(a, f, new_lmax=2), sets(2, 10), real(3)),
    "pixels": (lambda _, m: sphere.resize(sphere.reorder(m, "nest", "ring"), 2, 1), real(48)),
    "evaluate": (lambda _, a, t: sphere.evaluate(a, t, spin=2), sets(2, 15), ANGLES),
    "evaluate's adjoint": (lambda _, v, t: sphere.evaluate_adjoint(v, t, 4), real(2, 5), ANGLES),
    "rotate": (lambda _, a, t: sphere.rotate(a, 0.1, t, 0.3), sets(15), np.array(0.4)),
    "bilinear": (lambda _, m, t: sphere.interpolate(m, t), real(2, 48), ANGLES),
    "pad": (lambda _, m: sphere.pad(m, 1), real(12, 2, 2)),
    "octahedral": (lambda _, m: sphere.analysis(m, sphere.Octahedral(2)), real(88)),
    "random": (lambda _, s: sphere.random_coefficients(s, seed=2**63 + 5), real(4) ** 2 + 1),
    "knn": (lambda _, p, q: points.knn(p, 3, queries=q)[::-1], real(7, 3), real(4, 3)),
    "cosine": (
        lambda up, p: points.ball(p, 0.9, 2, offsets=up(ENDS), metric="cosine")[::-1],
        real(7, 4),
    ),
    "group": (
        lambda up, f, p, q: points.group(f, up(INDEX), points=p, queries=q),
        real(5, 2),
        real(5, 3),
        real(3, 3),
    ),
    "subtract": (lambda up, c, f: points.subtract(c, f, up(INDEX)), real(3, 2), real(5, 2)),
    "aggregate": (
        lambda up, f, w, p: points.aggregate(f, w, up(INDEX), positions=p),
        real(5, 4),
        real(3, 2, 2),
        real(3, 2, 4),
    ),
    "interpolate": (
        lambda _, f, p, q: points.interpolate(f, p, q),
        real(6, 2),
        real(6, 2),
        real(3, 2),
    ),
    "mean": (lambda up, v: segments.mean(v, up(GROUPS), 5, allow_missing=True), real(7, 2)),
    "max": (lambda up, v: segments.max(v, up(GROUPS), 5, allow_missing=True), real(7, 2)),
    "product": (lambda _, v: segments.product(v, offsets=[0, 1, 1, 4]), real(4, 2)),
    "softmax": (lambda up, v: segments.softmax(v, offsets=up(ENDS)), real(7, 2)),
    "measure": (lambda _, v: polygons.measure(v, [0, 3])[1], real(3, 2)),
}

"""Several devices: the host's four, or the GPUs that there are."""

import numpy as np
import pytest

from geodet import points, segments, sphere
from jax_cases import ENDS, MASK, assert_close, jax, real

pytestmark = pytest.mark.usefixtures("jax_platform")
P, AxisType = jax.sharding.PartitionSpec, jax.sharding.AxisType
FACTORS = real(6).astype("float32")


def mesh_of(jax_platform, kind):
    return jax.sharding.Mesh(np.array(jax.devices(jax_platform)), ("batch",), axis_types=(kind,))


def filtered(maps, factors):
    return sphere.synthesis(sphere.filter(sphere.analysis(maps, mask=MASK), factors), 2)


def with_gradients(function):
    return jax.jit(jax.value_and_grad(lambda *x: (function(*x) ** 2).sum(), (0, 1)))


def assert_as_on_one_device(function, mesh, maps):
    """Gives the compiled program's text."""
    spread = jax.device_put(maps, jax.NamedSharding(mesh, P("batch")))
    program = with_gradients(function).lower(spread, FACTORS).compile()
    found, expected = program(spread, FACTORS), with_gradients(filtered)(maps, FACTORS)
    assert_close(jax.tree.leaves(found), jax.tree.leaves(expected), 1e-5)
    return program.as_text()


def test_shard_map(jax_platform):
    mesh = mesh_of(jax_platform, AxisType.Auto)
    mapped = jax.shard_map(filtered, mesh=mesh, in_specs=(P("batch"), P()), out_specs=P("batch"))
    assert_as_on_one_device(mapped, mesh, real(2 * mesh.size, 48).astype("float32"))


@pytest.mark.parametrize("kind", [AxisType.Auto, AxisType.Explicit])
def test_a_sharded_batch_is_not_gathered(jax_platform, kind):
    mesh = mesh_of(jax_platform, kind)
    maps = real(2 * mesh.size, 48).astype("float32")
    assert "all-gather" not in assert_as_on_one_device(filtered, mesh, maps)
    found = sphere.analysis(jax.device_put(maps, jax.NamedSharding(mesh, P("batch"))))
    assert len(found.addressable_shards[0].data) == 2
    assert_close(found, sphere.analysis(maps), 1e-5)


def test_moves_between_pixels_share_the_batch_too(jax_platform):
    def moved(maps):
        angles = np.linspace((0.2, 0.1), (3, 6), 48, dtype="float32")
        sets = sphere.evaluate_adjoint(sphere.interpolate(maps, angles), angles, 3)
        faces = sphere.evaluate(sphere.rotate(sets, 1, 2, 3), angles).reshape(-1, 12, 2, 2)
        return sphere.pad(faces, 1)

    mesh = mesh_of(jax_platform, AxisType.Auto)
    maps = real(2 * mesh.size, 48).astype("float32")
    sharded = jax.device_put(maps, jax.NamedSharding(mesh, P("batch")))
    program = jax.jit(moved).lower(sharded).compile()
    assert "all-gather" not in program.as_text()
    assert_close(program(sharded), moved(maps), 1e-5)


@pytest.mark.parametrize("kind", [AxisType.Auto, AxisType.Explicit])
def test_rows_that_are_sharded_are_gathered(jax_platform, kind):
    mesh = mesh_of(jax_platform, kind)
    cloud = real(4 * mesh.size, 3).astype("float32")
    spread = jax.device_put(cloud, jax.NamedSharding(mesh, P("batch")))
    assert_close(points.knn(spread, 2), points.knn(cloud, 2), 0)
    with jax.set_mesh(mesh) if hasattr(jax, "set_mesh") else jax.sharding.use_mesh(mesh):
        assert_close(points.within(spread, 1.0), points.within(cloud, 1.0), 0)
        mapped = jax.jit(jax.vmap(lambda row: points.knn(row[:, None], 2)))
        assert_close(mapped(spread), points.knn(cloud[..., None], 2), 0)
    gradient = jax.jit(jax.grad(lambda v: (segments.mean(v, offsets=[0, 1, len(v)]) ** 2).sum()))
    assert_close(gradient(spread), gradient(cloud), 0)


def test_pmap_and_a_program_on_each_device(jax_platform):
    devices = jax.devices(jax_platform)
    values = real(len(devices), 7).astype("float32")
    found = jax.pmap(lambda v: segments.softmax(v, offsets=ENDS), devices=devices)(values)
    assert_close(found, segments.softmax(values.T, offsets=ENDS).T, 0)
    maps = real(48).astype("float32")
    for device in devices[0], devices[-1]:
        for function in sphere.analysis, lambda m: sphere.least_squares(m, lmax=2)[0]:
            found = function(jax.device_put(maps, device))
            assert found.devices() == {device}
            assert_close(found, function(maps), 1e-5)

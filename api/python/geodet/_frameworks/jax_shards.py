"""Arrays that are spread over a mesh. XLA would gather the whole of a custom call's operands."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax.sharding import AxisType, NamedSharding, PartitionSpec

from geodet._errors import UnsupportedError
from geodet._frameworks.jax_signatures import Signature
from geodet._frameworks.jax_versions import has_shardy, reshard
from geodet._ops.framework import Array


def _axes_of(mesh: Any, kind: Any) -> list[Any]:
    pairs = zip(mesh.axis_names, mesh.axis_types, strict=False)
    return [name for name, own in pairs if own == kind]


def _cut(signature: Signature, avals: Sequence[Any]) -> list[bool]:
    """Which operands share the outputs' first axis, as a batch."""
    names = signature.operation.sharing_a_batch(*signature.arguments(avals))
    return [name in names for name in signature.names]


def _explicit_batch_axes(aval: Any) -> Any:
    return aval.sharding.spec[0] if len(aval.sharding.spec) else None


def _whole_but_for(mesh: Any, first: Any, ndim: int) -> NamedSharding:
    return NamedSharding(mesh, PartitionSpec(*[first, *[None] * ndim][:ndim]))


def mesh_of(avals: Sequence[Any]) -> Any:
    meshes = [aval.sharding.mesh for aval in avals]
    return next((mesh for mesh in meshes if not mesh.empty), meshes[0])


def with_sharding(array: Array, sharding: Any) -> Array:
    """A type shows only the axes that are explicit."""
    own = jax.typeof(array).sharding
    if tuple(own.spec) == tuple(sharding.spec) or not (any(own.spec) or any(sharding.spec)):
        return array
    return reshard(
        array, NamedSharding(own.mesh if sharding.mesh.empty else sharding.mesh, sharding.spec)
    )


def whole(array: Array) -> Array:
    """Cut along no explicit axis."""
    return with_sharding(array, _whole_but_for(jax.typeof(array).sharding.mesh, None, array.ndim))


def mapped_like(output: Array, axis: int, operand: Array, operand_axis: int) -> Array:
    """jax.vmap wants its axis cut alike everywhere."""
    given, spec = jax.typeof(operand).sharding, [*jax.typeof(output).sharding.spec]
    if not any(given.spec):
        return output
    spec[axis] = given.spec[operand_axis]
    return with_sharding(output, NamedSharding(given.mesh, PartitionSpec(*spec)))


def aligned(signature: Signature, operands: Sequence[Array]) -> Sequence[Array]:
    """Cut along explicit axes only by the batch, and all alike."""
    avals = [jax.typeof(operand) for operand in operands]
    if not any(any(aval.sharding.spec) for aval in avals):
        return operands
    cut, mesh = _cut(signature, avals), mesh_of(avals)
    first = _explicit_batch_axes(avals[0])
    return [
        with_sharding(x, _whole_but_for(mesh, first if is_cut else None, x.ndim))
        for x, is_cut in zip(operands, cut, strict=True)
    ]


def result_sharding(avals: Sequence[Any], ndim: int) -> NamedSharding:
    """For operands that are aligned."""
    return _whole_but_for(mesh_of(avals), _explicit_batch_axes(avals[0]), ndim)


def over_batch(
    function: Callable[..., list[Array]], signature: Signature, avals: Sequence[Any]
) -> Callable[..., list[Array]]:
    """Each device takes its own part of a batch. Where XLA chooses the sharding, which it does
    later, the batch is cut along all of the mesh's axes that divide it."""
    mesh = mesh_of(avals)
    manual = [] if mesh.empty else _axes_of(mesh, AxisType.Manual)
    if 0 < len(manual) < len(mesh.axis_names) and not has_shardy():  # XLA would abort
        raise UnsupportedError(
            "shard_map takes only some of the mesh's axes, which needs jax_use_shardy_partitioner"
        )
    if mesh.empty or manual or not any(cut := _cut(signature, avals)):
        return function
    explicit = _explicit_batch_axes(avals[0]) or ()
    axes = list(explicit) if isinstance(explicit, tuple) else [explicit]
    for name in _axes_of(mesh, AxisType.Auto):
        if avals[0].shape[0] % math.prod(mesh.shape[axis] for axis in (*axes, name)) == 0:
            axes.append(name)
    if math.prod(mesh.shape[axis] for axis in axes) == 1 or avals[0].shape[0] == 0:
        return function
    batch, whole = PartitionSpec(tuple(axes)), PartitionSpec()
    specs = tuple(batch if is_cut else whole for is_cut in cut)
    mapped: Callable[..., list[Array]] = jax.shard_map(
        function, mesh=mesh, in_specs=specs, out_specs=batch, check_vma=False
    )
    return mapped

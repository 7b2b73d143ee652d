"""What the supported versions of JAX spell differently."""

import importlib
from typing import Any

import jax

from geodet._errors import UnsupportedError

_LEAST = (0, 6, 2)
if jax.__version_info__ < _LEAST:
    least = ".".join(map(str, _LEAST))
    raise UnsupportedError(f"JAX is {jax.__version__}, expected {least} or later")


def _first(*names: str) -> Any:
    """The newest spelling comes first, since an older one may warn."""
    for name in names:
        module, _, attribute = name.rpartition(".")
        if (found := getattr(importlib.import_module(module), attribute, None)) is not None:
            return found
    raise UnsupportedError(f"JAX {jax.__version__} has no {names[0]}")


enable_x64 = _first("jax.enable_x64", "jax.experimental.enable_x64")
reshard = _first("jax.sharding.reshard", "jax.experimental.shard.reshard")


def has_shardy() -> bool:
    return bool(getattr(jax.config, "jax_use_shardy_partitioner", True))


def varying_axes(aval: Any) -> frozenset[Any]:
    """Those of a shard_map, along which the value differs between devices."""
    kind = getattr(aval, "manual_axis_type", None) or getattr(aval, "mat", None)
    return frozenset(aval.vma if kind is None else kind.varying)


def vary(array: Any, axes: frozenset[Any]) -> Any:
    missing = tuple(sorted(axes - varying_axes(jax.typeof(array)), key=str))
    if not missing:
        return array
    lax: Any = jax.lax
    if hasattr(lax, "pcast"):
        return lax.pcast(array, missing, to="varying")
    return lax.pvary(array, missing)

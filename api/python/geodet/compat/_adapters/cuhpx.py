"""cuHPX: geodet has all that the package exports, and none of its helpers."""

import functools
import inspect
from types import ModuleType
from typing import Any

from geodet._frameworks.entry import give_own_code
from geodet.compat import cuhpx
from geodet.compat._redirect.supplying import supply
from geodet.compat._redirect.tally import count

_TRANSFORMS = ["SHT", "iSHT", "SHTCUDA", "iSHTCUDA", "VectorSHT", "VectoriSHT"]
_REORDERS = [name for name in cuhpx.__all__ if "2" in name]
_RING_FFTS = [f"healpix_{way}_{how}" for way in ("rfft", "irfft") for how in ("torch", "bluestein")]
_LAYOUT = {
    "hpx_regrid": ["Grid", "Regridding"],
    "hpx_remap": [*_REORDERS, "is_power_of_two"],
    "hpx_sht": [*_TRANSFORMS, *_RING_FFTS, "einsum_with_chunking"],
    "sht_tools": [
        *("get_datapath", "read_ring_weight", "load_pixel_weights", "healpix_weights"),
        *("apply_ring_weight", "apply_pixel_weight", "apply_full_weights"),
        *("ftm_shape", "f_shape", "p2phi_ring", "nphi_ring", "cumulative_nphi_ring", "W_helper"),
        *("legpoly", "legpoly_torch"),
        *("_precompute_legpoly", "_precompute_legpoly_torch", "_precompute_dlegpoly"),
    ],
}


def _restore(self: Any, state: dict[str, Any]) -> None:
    """A transform that cuHPX pickled has the constructor's arguments, and tables of no use here."""
    if "_grid" in state:
        vars(self).update(state)
        return
    own = getattr(cuhpx, type(self)._cuhpx_name)
    arguments = inspect.signature(own).parameters.keys() & state.keys()
    vars(self).update(vars(own(**{name: state[name] for name in arguments})))
    self.training = state["training"]


@functools.cache
def _counting(name: str, method: str, **more: Any) -> type:
    own, public = getattr(cuhpx, name), f"cuhpx.{name}"
    uncounted = getattr(own, method)

    def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        result = uncounted(self, *arguments, **keywords)
        count(public)
        return result

    give_own_code(call, name)
    functools.update_wrapper(call, uncounted)
    members = {method: call, "__module__": "cuhpx", "__doc__": own.__doc__, "_cuhpx_name": name}
    return type(name, (own,), members | more)


def adapt(module: ModuleType) -> None:
    ours = {name: getattr(cuhpx, name) for name in cuhpx.__all__}
    ours |= {name: _counting(name, "forward", __setstate__=_restore) for name in _TRANSFORMS}
    supply(module, ours | {"Regridding": _counting("Regridding", "execute")}, _LAYOUT)

"""Changes torch-harmonics' transform classes in place, so that every name for them is covered."""

import re
import sys
from types import ModuleType

from geodet.compat._adapters.torch_harmonics._classes import leave, take_over
from geodet.compat._adapters.torch_harmonics._forward import Kind

_KNOWN = ((0, 7), (0, 8), (0, 9))
_KINDS = {
    "RealSHT": Kind(inverse=False, vector=False),
    "InverseRealSHT": Kind(inverse=True, vector=False),
    "RealVectorSHT": Kind(inverse=False, vector=True),
    "InverseRealVectorSHT": Kind(inverse=True, vector=True),
}


def adapt(package: ModuleType) -> None:
    written = getattr(sys.modules["torch_harmonics"], "__version__", "")
    version = tuple(map(int, re.findall(r"\d+", written)[:2]))
    distributed = package.__name__.endswith("distributed")
    # Where they are defined, since a library may have put its own under the package's names.
    home = sys.modules.get(f"{package.__name__}.{'distributed_sht' if distributed else 'sht'}")
    for plain_name, kind in _KINDS.items():
        class_name = f"Distributed{plain_name}" if distributed else plain_name
        if real := getattr(home, class_name, None):
            name = f"{package.__name__}.{class_name}"
            if version in _KNOWN:
                take_over(real, name, kind._replace(distributed=distributed, version=version))
            else:
                leave(real, name)

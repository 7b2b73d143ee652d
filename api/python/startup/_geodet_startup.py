"""Under `geodet run`, enables the stand-ins when the program first asks for one of their packages.

Until then it imports nothing, not even geodet. Any Python 3 below the command must be able to read it.
"""

import os
import sys

AWAITED = (
    "cuhpx",
    "healpy",
    "pointops",
    "segger",
    "torch.distributed._symmetric_memory",
    "torch_cluster",
    "torch_geometric",
    "torch_harmonics",
    "torch_scatter",
)


def _enable() -> None:
    import importlib.util

    # pip puts this folder at geodet/_native/lib/geodet/startup, and one wheel serves every Python.
    own = os.path.normpath(os.environ.get("GEODET_RUN", "") + "/../../../../__init__.py")
    if not importlib.util.find_spec("geodet") and os.path.exists(own):
        spec = importlib.util.spec_from_file_location("geodet", own)
        assert spec and spec.loader
        sys.modules["geodet"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["geodet"])
    importlib.import_module("geodet.compat").enable()


class _Watcher:
    waiting = True

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if not self.waiting or name not in AWAITED:
            return None
        self.waiting = False
        try:
            _enable()
        except (ImportError, SyntaxError, TypeError, AttributeError) as error:
            # An ImportError would pass for a missing optional package.
            raise RuntimeError(
                "geodet run: " + sys.executable + " cannot import geodet: " + str(error)
            ) from error
        return sys.modules["geodet.compat._redirect.finder"].FINDER.find_spec(name, path, target)


sys.meta_path.insert(0, _Watcher())  # type: ignore[arg-type]

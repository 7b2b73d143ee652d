"""Under `geodet run`, enables the stand-ins when the program first asks for one of their packages.

Until then it imports nothing, not even geodet. Any Python 3 must be able to read it.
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


def _leads_to_pointops(name: str) -> bool:
    """As geodet's pointops_paths.py: repositories keep copies, in folders that may be gone."""
    frame = sys._getframe() if name in ("lib", "libs") else None
    while frame:
        importing = frame.f_code.co_name == "_find_and_load"
        if importing and str(frame.f_locals.get("name")).startswith(name + ".pointops"):
            return True
        frame = frame.f_back
    return name.endswith(".pointops")


class _Watcher:
    waiting = True
    watches_operators = False

    def wake(self) -> None:
        self.waiting = False
        try:
            _enable()
        except (ImportError, SyntaxError, TypeError, AttributeError) as error:
            # An ImportError would pass for a missing optional package.
            raise RuntimeError(
                "geodet run: " + sys.executable + " cannot import geodet: " + str(error)
            ) from error

    def watch_operators(self) -> None:
        """A program can reach PyTorch's tile reductions with no import of their own."""
        operators = getattr(sys.modules.get("torch._ops"), "ops", None)
        if operators is None:
            return

        def on_first_use(name: str) -> object:
            if not name.endswith("tile_reduce"):
                raise AttributeError(name)
            del operators.symm_mem.__getattr__
            self.wake()
            return getattr(operators.symm_mem, name)

        self.watches_operators = True
        vars(operators.symm_mem).setdefault("__getattr__", on_first_use)

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if self.waiting and not self.watches_operators and name.startswith("torch."):
            self.watch_operators()
        if not self.waiting or not (name in AWAITED or _leads_to_pointops(name)):
            return None
        self.wake()
        return sys.modules["geodet.compat._redirect.finder"].FINDER.find_spec(name, path, target)


sys.meta_path.insert(0, _Watcher())  # type: ignore[arg-type]

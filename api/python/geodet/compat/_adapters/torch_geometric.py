"""PyTorch Geometric."""

from types import ModuleType

from geodet.compat._redirect.finder import absence


def adapt(module: ModuleType) -> None:
    # With torch_scatter it breaks ties otherwise, so it must not take geodet's for the real one.
    if getattr(module, "WITH_TORCH_SCATTER", False) and absence(module.torch_scatter):
        vars(module).update(WITH_TORCH_SCATTER=False, torch_scatter=object)

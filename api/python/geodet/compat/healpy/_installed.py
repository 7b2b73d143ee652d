"""The real healpy, for what geodet lacks."""

import importlib
from types import ModuleType

from geodet._errors import UnsupportedError


def installed(module: str, wanted_for: str) -> ModuleType:
    """One of healpy's modules, or of astropy's, which comes with it."""
    package = module.partition(".")[0]
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != package:
            raise
        raise UnsupportedError(f"{wanted_for} needs {package}, which is not installed") from None

"""Python starts with this under `geodet run`. It then makes way for the one that it hides."""

import os
import sys

import _geodet_startup  # noqa: F401

_own = sys.modules.pop("sitecustomize")
sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
try:
    __import__("sitecustomize")
except ImportError as error:
    if getattr(error, "name", None) != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", _own)

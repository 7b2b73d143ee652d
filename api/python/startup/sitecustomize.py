"""Python starts with this under `geodet run`. It then makes way for the one that it hides."""

import os
import sys

import _geodet_startup  # noqa: F401

_own = sys.modules.pop("sitecustomize")
_here = os.path.dirname(__file__)
sys.path[:] = [folder for folder in sys.path if folder != _here]
try:
    __import__("sitecustomize")
except ImportError as error:
    if getattr(error, "name", None) != "sitecustomize":
        raise
finally:
    sys.path.insert(0, _here)  # some launchers make their children's PYTHONPATH from this
    sys.modules.setdefault("sitecustomize", _own)

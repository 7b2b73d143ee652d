"""What Segger needs RAPIDS for, and what lets it run on several ranks. docs/segger.md describes it.

`geodet run` puts these parts in Segger's place. They import nothing of Segger's, and each module
imports its own libraries, so that `segger --help` does not wait for them all.

| module | job |
| --- | --- |
| `joins`, `tiles`, `graphs` | geometry, by geodet |
| `components`, `clusters` | PCA and PhenoGraph's clustering |
| `launch`, `sharing`, `models` | a rank's device, its batches, and a network that DDP accepts |
| `slides`, `tables`, `output` | checks of the input, a fixed order of rows, and whole files |
| `versions`, `imports` | which Segger this is, and what its modules get for RAPIDS |
"""

from geodet.compat.segger.errors import SetupError, SlideError, VersionError

__all__ = ["SetupError", "SlideError", "VersionError"]

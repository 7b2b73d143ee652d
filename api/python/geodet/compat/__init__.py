"""Stand-ins, which do other packages' work under those packages' own names and conventions.

Import one in place of its package, or call `enable` to put them all in place.
"""

from geodet.compat._redirect.finder import enable

__all__ = ["enable"]

"""Other libraries' signatures and conventions on geodet, and putting them in their place."""

from geodet.compat._redirect.finder import enable

__all__ = ["enable"]

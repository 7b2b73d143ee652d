"""Other libraries' signatures and conventions on geodet, for unchanged programs or a changed import."""

from geodet.compat._redirect.finder import enable

__all__ = ["enable"]

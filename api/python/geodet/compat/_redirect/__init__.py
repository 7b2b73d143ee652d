"""Puts the stand-ins in the place of their packages, and counts their calls."""

"""Causes that the user can mend, for which a traceback would only hide the message."""

from geodet._errors import ArgumentError, UnsupportedError


class SlideError(ArgumentError):
    """The slide lacks something that Segger needs."""


class SetupError(ArgumentError):
    """The options, variables, devices or packages do not allow the run."""


class VersionError(UnsupportedError):
    """This is not a Segger that geodet knows."""

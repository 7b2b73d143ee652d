"""Puts your own kernel or collective through the inputs and verdicts of `geodet diff`."""

from geodet.testing._cases import cases
from geodet.testing._collective import check_collective
from geodet.testing._judge import CheckError, Report
from geodet.testing._kernel import check_kernel

CheckError.__module__ = Report.__module__ = __name__  # pickles name the public module

__all__ = ["CheckError", "Report", "cases", "check_collective", "check_kernel"]

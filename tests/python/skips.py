"""A pytest plug-in that keeps a skip from looking like a pass."""

import pytest

CTEST_SKIPPED = 77


def pytest_addoption(parser):
    parser.addoption(
        "--require-gpu",
        action="store_true",
        help="fail a test marked gpu, or a whole file, that is skipped",
    )


def fail_if_skipped(report):
    if report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"--require-gpu: {report.longrepr[2]}"


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    if item.config.getoption("require_gpu") and item.get_closest_marker("gpu"):
        fail_if_skipped(report)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    # A file that is skipped on import never shows its marks.
    report = yield
    if collector.config.getoption("require_gpu"):
        fail_if_skipped(report)
    return report


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter")
    calm = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    if calm and outcomes and "skipped" in outcomes.stats and "passed" not in outcomes.stats:
        session.exitstatus = CTEST_SKIPPED

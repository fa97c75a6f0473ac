"""What the tests that profile programs/two_callers.c share."""

import pytest


def churn_loop(report):
    """Checks that the program's one hot loop has nearly all the time, at its own line, and returns it."""
    loop = max(report["loops"], key=lambda loop: loop["exclusive"]["coverage_pct"])
    assert loop["function"] == "churn"
    assert loop["source"]["file"].endswith("two_callers.c") and loop["source"]["first_line"] == 13
    assert loop["exclusive"]["coverage_pct"] > 80
    return loop


def churn_seconds(report):
    return churn_loop(report)["exclusive"]["max_thread_time_s"]


def about_its_own_clock(output):
    return pytest.approx(float(output.split()[-1]), rel=0.2)

"""What the tests of recording share."""

import functools
import re
import subprocess
import time

import pytest
from conftest import LOOPGLASS


@functools.cache
def doctor_says_yes(capability):
    output = subprocess.run([LOOPGLASS, "doctor"], capture_output=True, text=True, check=True).stdout
    return f"yes {capability}\n" in output


needs_perf = pytest.mark.skipif(not doctor_says_yes("perf events"), reason="perf events are denied here")
with_each_sampler = pytest.mark.parametrize("sampler", [pytest.param("perf", marks=needs_perf), "timer"])


def told(output):
    """The figures that a program of programs/recording printed about itself."""
    return {name: float(value) for name, value in re.findall(r"^(\w+)=(\S+)$", output, re.M)}


def record(work, command, *flags, under=(), **options):
    """The report, and the finished process."""
    folder = work.fresh("experiment")
    done = work.call(*under, LOOPGLASS, "record", "-o", folder, *flags, "--", *command, **options)
    return work.report(folder), done


def function(report, name):
    return next(entry for entry in report["functions"] if entry["name"] == name)


def seconds_in(report, name):
    return function(report, name)["coverage_pct"] / 100 * report["run"]["cpu_time_s"]


def about(seconds):
    """A few ticks either way, and what a busy virtual machine adds."""
    return pytest.approx(seconds, rel=0.15, abs=0.025)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)

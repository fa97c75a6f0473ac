"""The cross-built recorder and timer, under emulation; the report is made on the host."""

import pytest
from conftest import ROOT
from recording_tools import about, function, told

RECORDER = ROOT / "build/aarch64/bin/recorder"
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]

pytestmark = pytest.mark.skipif(not RECORDER.exists(), reason="tests/aarch64/build has not been run")


def record(work, source, *arguments, flags=""):
    program = work.build(f"recording/{source}", f"aarch64-linux-gnu-gcc -O2 -g {flags}")
    done = work.call(*QEMU, RECORDER, "run", *QEMU, program, *arguments)
    return work.report("run"), told(done.stdout)


def test_the_timer_finds_the_loop_and_its_registers(work):
    report, truth = record(work, "burn.c", 0.4)
    assert (report["run"]["sampler"], report["run"]["cpu"]) == ("timer", "neoverse-n1")
    assert function(report, "burn")["max_thread_time_s"] == about(truth["burn"])
    hottest = max(report["loops"], key=lambda loop: loop["exclusive"]["coverage_pct"])
    assert hottest["observed"]["trip_count"] == pytest.approx(200000, rel=0.25)


def test_call_paths_pass_signed_return_addresses(work):
    report, truth = record(work, "two_ways.c", flags="-mbranch-protection=standard")
    sites = {site["function"]: site["share_pct"] for site in function(report, "shared")["called_from"]}
    assert sites == {way: pytest.approx(100 * s / sum(truth.values()), abs=10) for way, s in truth.items()}

"""`import` on what the real perf writes."""

import os
import shutil
import subprocess

import pytest
from churn import about_its_own_clock, churn_loop, churn_seconds

PERF = ["perf", "record", "-q", "--no-bpf-event"]


@pytest.fixture
def app(work):
    if work.call(*PERF, "-N", "-e", "cpu-clock", "-o", "probe", "true", status=None).returncode != 0:
        pytest.skip("this machine denies perf events")
    return work.build("two_callers.c", "gcc -O2 -g -fno-omit-frame-pointer")


def perf_record(work, app, *options):
    home = {"HOME": str(work.folder)}
    return work.call(*PERF, *options, "-o", "perf.data", "--", app, "0.3", env=home).stdout


def imported(work):
    work.loopglass("import", "perf.data", "-o", "imported", env={"HOME": str(work.folder)})
    return work.report("imported")


@pytest.mark.parametrize("options", ["", "-e task-clock -c 500000 -z", "-e page-faults -e cpu-clock -B"])
def test_the_time_and_the_samples_are_perfs(work, app, options):
    output = perf_record(work, app, "-N", *options.split())
    report = imported(work)
    assert churn_seconds(report) == about_its_own_clock(output)
    events = work.call("perf", "script", "-i", "perf.data", "-F", "event").stdout.split()
    assert report["run"]["samples"] == sum("page-faults" not in event for event in events)
    assert (report["run"]["complete"], report["run"]["exit_status"]) == (True, None)


def test_a_file_that_went_through_a_pipe_is_read(work, app):
    with (work.folder / "perf.data").open("wb") as data:
        quiet = ["sh", "-c", '"$0" 0.3 >/dev/null', app]
        subprocess.run([*PERF, "-e", "cpu-clock", "-o", "-", "--", *quiet], stdout=data, check=True)
    assert churn_seconds(imported(work)) == pytest.approx(0.3, rel=0.2)


@pytest.mark.parametrize("method", ["fp", "dwarf"])
def test_call_paths_come_along(work, app, method):
    perf_record(work, app, "-N", "-e", "cpu-clock", "-F", "1000", "--call-graph", method)
    imported(work)
    folded = work.loopglass("report", "imported", "--format", "folded").stdout
    stacks = [line.rsplit(" ", 1) for line in folded.splitlines()]
    often = sum(int(weight) for stack, weight in stacks if "often" in stack and "churn" in stack)
    assert often / sum(int(weight) for _, weight in stacks) == pytest.approx(0.75, abs=0.1)


def test_a_rebuilt_program_is_taken_from_perfs_own_copy(work, app):
    perf_record(work, app, "-e", "cpu-clock")
    app.unlink()
    shutil.copy("/bin/true", app)
    churn_loop(imported(work))


def test_a_program_rebuilt_with_no_build_id_noted_is_not_shown(work, app):
    perf_record(work, app, "-N", "-B", "-e", "cpu-clock")
    shutil.copy(work.build("two_callers.c", "gcc -O1 -g"), app)
    assert not [loop for loop in imported(work)["loops"] if loop["module"] == app.name]


def test_a_build_that_perf_did_not_identify_is_named_as_unchecked(work, app):
    perf_record(work, app, "-N", "-B", "-e", "cpu-clock")
    assert any("no build id" in warning and app.name in warning for warning in imported(work)["warnings"])


def test_the_folder_that_perfs_threads_write_is_read(work, app):
    output = perf_record(work, app, "-N", "-e", "cpu-clock", "--threads")
    assert churn_seconds(imported(work)) == about_its_own_clock(output)


def test_half_a_file_gives_half_the_run_as_incomplete(work, app):
    perf_record(work, app, "-N", "-e", "cpu-clock")
    data = work.folder / "perf.data"
    os.truncate(data, data.stat().st_size // 2)
    report = imported(work)
    assert 0.05 < churn_seconds(report) < 0.25
    assert report["run"]["complete"] is False


def test_another_kind_of_file_is_refused(work):
    assert "/bin/true" in work.loopglass("import", "/bin/true", "-o", "imported", status=2).stderr
    assert not (work.folder / "imported").exists()

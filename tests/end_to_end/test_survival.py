"""Nothing is lost when a job is killed, a disk fills, a binary changes or an experiment is moved or damaged."""

import os
import resource
import shutil
import signal
import subprocess

import pytest
from churn import about_its_own_clock, churn_loop, churn_seconds
from recording_tools import wait_until


@pytest.fixture
def app(work):
    return work.build("two_callers.c")


def start_recording(work, app, seconds):
    """Returns once the program runs."""
    experiment = work.fresh("experiment")
    job = subprocess.Popen(
        [work.executable, "record", "-o", experiment, "--", app, seconds],
        stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True,
    )
    assert job.stdout.readline() == b"started\n"
    return job, experiment


def test_a_crash_keeps_its_samples(work, app):
    report = work.report(work.record([app, "0.3", "crash"], status=128 + signal.SIGSEGV))
    assert churn_seconds(report) == pytest.approx(0.3, rel=0.2)
    assert (report["run"]["complete"], report["run"]["exit_status"]) == (False, 139)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_job_keeps_what_it_had_written(work, app, ending):
    job, experiment = start_recording(work, app, "100")
    try:
        wait_until(lambda: work.report(experiment)["run"]["samples"] > 100)
    finally:
        os.killpg(job.pid, ending)
        job.communicate()
    app.unlink()
    report = work.report(experiment)
    assert churn_seconds(report) > 0.08
    assert report["run"]["complete"] is False
    assert any("incomplete" in warning for warning in report["warnings"])


def test_a_recording_that_cannot_grow_does_not_harm_the_program(work, app):
    empty = (work.record(["true"]) / "recordings/main.samples").stat().st_size
    limit = (empty + 100, empty + 100)
    experiment = work.fresh("experiment")
    done = work.loopglass(
        "record", "-o", experiment, "--", app, "0.5",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert float(done.stdout.split()[-1]) >= 0.5
    assert "stops early" in done.stderr
    assert work.report(experiment)["run"]["complete"] is False


def test_a_full_disk_does_not_harm_the_program(work, app):
    isolated = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mount = "mkdir -p small; mount -t tmpfs -o size=64k none small"
    if work.call(*isolated, mount, status=None).returncode != 0:
        pytest.skip("this machine allows no private mounts")
    program = 'cat /dev/zero >small/filler 2>/dev/null; exec "$0" 1.5'
    script = f'{mount}; "$0" record -o small/run --call-paths --hz 5000 -- sh -c "$1" "$2"; cp -r small/run run'
    done = work.call(*isolated, script, work.executable, program, app)
    assert float(done.stdout.split()[-1]) >= 1.5
    assert "No space left" in done.stderr
    assert work.report("run")["run"]["complete"] is False


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_binary_that_is_replaced_while_it_runs_is_still_the_one_reported(work, build_id):
    app = work.build("two_callers.c", f"gcc -O2 -g -Wl,--build-id={build_id}")
    job, experiment = start_recording(work, app, "0.5")
    app.unlink()
    shutil.copy("/bin/true", app)
    output = job.communicate()[0]
    assert churn_seconds(work.report(experiment)) == about_its_own_clock(output)


def test_another_builds_code_is_never_shown(work, app):
    experiment = work.record([app, "0.2"])
    shutil.rmtree(experiment / "modules")
    churn_loop(work.report(experiment))
    shutil.copy(work.build("two_callers.c", "gcc -O1 -g"), app)
    report = work.report(experiment)
    assert not [loop for loop in report["loops"] if loop["module"] == app.name]
    assert any(app.name in warning for warning in report["warnings"])


@pytest.mark.parametrize("recipe", [
    "gcc -O2 -g $0 -o app; objcopy --only-keep-debug app app.dbg; objcopy -S --add-gnu-debuglink=app.dbg app",
    "gcc -O2 -g -gsplit-dwarf -c $0; gcc two_callers.o -o app",
])
def test_a_moved_experiment_needs_nothing_of_the_build_folder(work, recipe):
    work.call("sh", "-ec", f"mkdir tree; cd tree; {recipe}", work.root / "tests/end_to_end/programs/two_callers.c")
    experiment = work.record(["tree/app", "0.2"])
    before = work.report(experiment)
    shutil.rmtree(work.folder / "tree")
    after = work.report(shutil.move(experiment, work.fresh("elsewhere")))
    assert churn_loop(after) == churn_loop(before)
    assert after["functions"][0]["compilation_options"] == before["functions"][0]["compilation_options"]


def test_a_damaged_rank_is_named_and_the_others_are_reported(work, app):
    for rank in range(3):
        place = {"PMI_RANK": str(rank), "PMI_SIZE": "3"}
        work.loopglass("record", "-o", "job", "--", app, "0.1", env=place)
    cut, scribbled = (work.folder / f"job/recordings/rank-{rank}.samples" for rank in (1, 2))
    os.truncate(cut, cut.stat().st_size - 5)
    scribbled.write_bytes(b"x" * 1000)
    report = work.report("job")
    assert churn_loop(report)["threads"] == 2
    assert report["run"]["complete"] is False
    assert all(any(file.name in warning for warning in report["warnings"]) for file in (cut, scribbled))


def test_an_experiment_from_a_newer_version_says_so(work):
    manifest = work.record(["true"]) / "manifest"
    manifest.write_bytes(b"LOOPGLAS\x02\0\0\0\xfd\xff\xff\xff" + manifest.read_bytes()[16:])
    assert "newer loopglass" in work.loopglass("report", manifest.parent, status=2).stderr


def test_format_1_is_still_read(work):
    """format_1/ is a real recording of two_callers.c, with counts and without libc. Never make it again."""
    report = work.report(work.root / "tests/end_to_end/format_1")
    assert (report["run"]["name"], report["run"]["complete"]) == ("format 1", True)
    loop = churn_loop(report)
    assert loop["exclusive"]["max_thread_time_s"] == pytest.approx(0.4, rel=0.1)
    assert loop["counted"]["iterations"] == 2_000_000 * loop["counted"]["entries"]
    assert loop["called_from"][0]["function"] == "spend"


@pytest.mark.parametrize("sampler", ["auto", "timer"])
def test_paths_may_hold_any_bytes(work, app, sampler):
    odd = work.folder / os.fsdecode(b"a b:c'$d\n\xff")
    (odd / "bin").mkdir(parents=True)
    work.executable = shutil.copy(work.executable, odd / "bin")
    shutil.copytree(type(work).executable.parents[1] / "lib/loopglass", odd / "lib/loopglass")
    program, experiment = shutil.move(app, odd / odd.name), odd / f"{odd.name} run"
    work.call(work.executable, "run", "-o", experiment, "--sampler", sampler, "--", program, "0.2")
    assert (experiment / "report.html").stat().st_size > 0
    churn_loop(work.report(experiment))

"""The counting run, through the real executable."""

import os
import platform
import shutil

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="counting needs x86-64")

ROUNDS = 50_000
TRIPS = 1000
OUTPUT = f"{ROUNDS} rounds: 500.000000\n"
OPEN_MPI = ["mpirun.openmpi", "--oversubscribe", "-np", "2"]
MPICH = ["mpirun.mpich", "-np", "2"]


def relax_counts(work, experiment):
    loops = [loop for loop in work.report(experiment)["loops"] if loop["function"] == "relax"]
    return loops[0]["counted"]


def expect_rounds(work, experiment, rounds):
    counted = relax_counts(work, experiment)
    assert (counted["entries"], counted["iterations"], counted["flops"]) == (
        rounds, rounds * TRIPS, 2 * rounds * TRIPS,
    )


@pytest.fixture
def program(work):
    return work.build("counted_work.c", "gcc -O1 -g")


def test_run_says_that_it_runs_twice_and_rewinds_a_file_to_where_it_was(work, program):
    (work.folder / "input").write_text(f"1 {ROUNDS}")
    experiment = work.fresh("experiment")
    with open(work.folder / "input", "rb", buffering=0) as stdin:
        stdin.seek(2)
        done = work.loopglass("run", "--count", "-o", experiment, "--", program, stdin=stdin)
    assert done.stdout == 2 * OUTPUT
    assert "twice" in done.stderr or "second time" in done.stderr
    expect_rounds(work, experiment, ROUNDS)


@pytest.mark.parametrize("waiting", [b"", b"5"])
def test_run_refuses_an_open_pipe_before_the_first_run(work, program, waiting):
    reader, writer = os.pipe()
    os.write(writer, waiting)
    done = work.loopglass("run", "--count", "-o", "out", "--", program, ROUNDS, stdin=reader, status=125)
    os.close(reader)
    os.close(writer)
    assert "pipe" in done.stderr
    assert done.stdout == ""
    assert not (work.folder / "out").exists()


def test_a_run_that_fails_or_does_other_work_leaves_the_counts_as_they_were(work, program):
    experiment = work.record([program, ROUNDS])
    work.loopglass("count", experiment, "--", program, ROUNDS)
    files = sorted(experiment.rglob("*"))

    failed = work.loopglass("count", experiment, "--", program, ROUNDS, env={"COUNTED_WORK_STATUS": "3"}, status=3)
    assert "left as it was" in failed.stderr
    assert "other work" in work.loopglass("count", experiment, "--", program, 10).stderr
    work.loopglass("count", experiment, "--", "./absent", status=127)
    assert sorted(experiment.rglob("*")) == files
    expect_rounds(work, experiment, ROUNDS)


def test_a_rebuilt_program_runs_unchanged_and_gives_no_counts(work, program):
    experiment = work.record([program, ROUNDS])
    shutil.copy(work.build("counted_work.c", "gcc -O2 -g"), program)
    assert work.loopglass("count", experiment, "--", program, ROUNDS).stdout == OUTPUT
    assert relax_counts(work, experiment) is None
    assert any("rebuilt" in warning for warning in work.report(experiment)["warnings"])


def test_run_says_once_that_nothing_could_be_counted(work):
    program = work.build("recording/burn.c", "gcc -O2 -static")
    done = work.loopglass("run", "--count", "--sampler", "timer", "--", program, 0.01)
    assert " ".join(done.stderr.split()).count("Nothing was counted") == 1


def test_a_static_program_is_refused_with_the_reason(work):
    program = work.build("counted_work.c", "gcc -O1 -g -static")
    experiment = work.fresh("experiment")
    done = work.loopglass("run", "--count", "-o", experiment, "--", program, ROUNDS, status=None)
    if work.report(experiment)["run"]["samples"] == 0:
        pytest.skip("only perf events can sample a static program")
    assert done.returncode == 0
    assert "linked statically" in done.stderr
    assert relax_counts(work, experiment) is None


@pytest.mark.parametrize(
    "compiler, launcher, record_under, count_under",
    [
        ("mpicc.openmpi", OPEN_MPI, False, False),
        ("mpicc.openmpi", OPEN_MPI, False, True),
        ("mpicc.mpich", MPICH, True, True),
        ("mpicc.mpich", MPICH, True, False),
    ],
)
def test_ranks_are_summed_around_and_under_the_launcher(work, compiler, launcher, record_under, count_under):
    program = [work.build("counted_work.c", f"{compiler} -O1 -g -DWITH_MPI"), ROUNDS]
    experiment = work.fresh("experiment")

    def launch(under, *words):
        tool = [work.executable, *words, "--"]
        return work.call(*(launcher + tool if under else tool + launcher), *program)

    launch(record_under, "record", "-o", experiment)
    done = launch(count_under, "count", experiment)
    assert done.stdout == OUTPUT
    assert "another command" not in done.stderr
    expect_rounds(work, experiment, 3 * ROUNDS)

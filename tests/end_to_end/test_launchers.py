"""Ranks are found around and under real launchers, and a rank's failure to record never ends the job."""

import pytest
from recording_tools import about, function, told

OPEN_MPI = ("mpicc.openmpi", ["mpirun.openmpi", "--oversubscribe", "--bind-to", "none", "-np", "2"])
MPICH = ("mpicc.mpich", ["mpiexec.mpich", "-np", "2"])
BATCH_JOB = {"SLURM_PROCID": "0", "SLURM_NTASKS": "2", "SLURM_JOB_ID": "5"}


@pytest.mark.parametrize(
    ("mpi", "around", "sampler"),
    [(OPEN_MPI, True, "auto"), (OPEN_MPI, False, "timer"), (MPICH, True, "timer"), (MPICH, False, "auto")],
)
def test_finds_the_ranks(work, mpi, around, sampler):
    compiler, launcher = mpi
    program = work.build("recording/mpi_burn.c", f"{compiler} -O2 -g")
    recorder = [work.executable, "record", "-o", "run", "--sampler", sampler, "--"]
    done = work.call(*(recorder + launcher if around else launcher + recorder), program)
    report = work.report("run")
    burn = function(report, "burn")
    assert (report["run"]["ranks"], burn["threads"]) == (2, 2)
    assert burn["max_thread_time_s"] == about(told(done.stdout)["burn"])


def test_a_rank_that_cannot_record_still_runs_its_program(work):
    (work.folder / "file").touch()
    rank = BATCH_JOB | {"SLURM_STEP_ID": "0", "SLURM_PROCID": "1"}
    done = work.loopglass("record", "-o", "file/run", "--", "sh", "-c", "echo ran; exit 4", env=rank, status=4)
    assert done.stdout == "ran\n"
    assert "Rank 1 runs without being profiled" in done.stderr


def test_a_batch_script_is_not_a_rank(work):
    (work.folder / "file").touch()
    assert work.loopglass("record", "-o", "file/run", "--", "echo", "ran", env=BATCH_JOB, status=125).stdout == ""


def test_a_rank_that_is_short_of_descriptors_or_events_makes_do(work):
    rank = BATCH_JOB | {"SLURM_STEP_ID": "0"}
    words = ["prlimit", "--nofile=10:", work.executable, "record", "-o", "run", "--events", "gremlins", "--"]
    done = work.call(*words, work.build("recording/burn.c"), 0.1, env=rank)
    assert "--events" in done.stderr
    assert function(work.report("run"), "burn")["max_thread_time_s"] == about(0.1)


def test_the_inner_of_two_launchers_gives_the_rank(work):
    outer = ["mpirun.openmpi", "--bind-to", "none", "-np", "1"]
    work.call(*outer, *MPICH[1], work.executable, "record", "-o", "run", "--", "true")
    assert sorted(path.stem for path in work.folder.glob("run/recordings/*")) == ["rank-0", "rank-1"]


def test_a_refused_rank_ends_the_job_rather_than_leave_the_others_waiting(work):
    recorder = [work.executable, "record", "-o", "run", "--", work.build("recording/mpi_burn.c", f"{MPICH[0]} -O2")]
    work.call(*MPICH[1], *recorder)
    (work.folder / "run/recordings/rank-1.samples").unlink()
    done = work.call("timeout", "60", *MPICH[1], *recorder, status=125)
    assert "already holds a recording of rank 0" in done.stderr


def test_a_requeued_job_records_beside_its_first_attempt(work):
    for restarts in "0", "1":
        for rank in "0", "1":
            step = {"SLURM_STEP_ID": "0", "SLURM_PROCID": rank, "SLURM_RESTART_COUNT": restarts}
            work.loopglass("record", "-o", "run/", "--", "true", env=BATCH_JOB | step)
    assert [len(list(work.folder.glob(f"{name}/recordings/*"))) for name in ("run", "run-restart1")] == [2, 2]

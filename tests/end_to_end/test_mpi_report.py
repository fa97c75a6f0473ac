"""What the report says of real MPI jobs."""

import shutil

import pytest
from conftest import PROGRAMS, Workspace
from recording_tools import about, function
from test_launchers import MPICH, OPEN_MPI

SOURCE = "comparing/waiting_ranks.c"
# A rank that yields its CPU while it waits would leave no samples on a busy machine.
SPINNING = {"OMPI_MCA_mpi_yield_when_idle": "0"}


@pytest.fixture(scope="module", params=[(OPEN_MPI, False), (MPICH, True)], ids=["open_mpi_under", "mpich_around"])
def job(request, tmp_path_factory):
    (compiler, launcher), around = request.param
    work = Workspace(tmp_path_factory.mktemp("job"))
    recorder = [work.executable, "record", "-o", "job", "--"]
    program = work.build(SOURCE, f"{compiler} -O2 -g")
    work.call(*(recorder + launcher if around else launcher + recorder), program, env=SPINNING)
    return work


def test_tells_a_real_imbalance_from_noise(job):
    report = job.report("job")
    uneven = function(report, "uneven")
    assert uneven["speedup_if_balanced"] == pytest.approx(0.4 / 0.25, rel=0.1)
    assert not uneven["imbalance_is_noise"]
    assert function(report, "even")["speedup_if_balanced"] == pytest.approx(1, rel=0.15)
    assert report["parallelism"]["speedup_if_balanced"] > 1
    assert report["run"]["threads"] == 2


def test_puts_the_wait_on_its_call_and_line(job):
    report = job.report("job")
    call = next(call for call in report["parallelism"]["mpi_calls"] if call["name"] == "MPI_Allreduce")
    lines = (PROGRAMS / SOURCE).read_text().splitlines()
    assert "MPI_Allreduce(" in lines[call["site"]["line"] - 1]
    assert call["coverage_pct"] / 100 * report["run"]["cpu_time_s"] > 0.05


@pytest.mark.parametrize("job", [(OPEN_MPI, False)], indirect=True, ids=["open_mpi_under"])
@pytest.mark.parametrize(
    ("harm", "warning"),
    [("remove", "missing from the report: 1."), ("garble", "Rank 1: "), ("truncate", "of rank 1 is incomplete")],
)
def test_names_a_lost_rank_and_reports_the_rest(job, harm, warning):
    copy = shutil.copytree(job.folder / "job", job.fresh("harmed"))
    _, second = sorted((copy / "recordings").iterdir())
    content = second.read_bytes()
    second.unlink()
    if harm != "remove":
        second.write_bytes(content[::-1] if harm == "garble" else content[: len(content) // 2])
    report = job.report(copy)
    assert not report["run"]["complete"]
    assert warning in " ".join(report["warnings"])
    assert function(report, "even")["max_thread_time_s"] == about(0.1)


def test_waiting_by_yielding_is_not_work(work):
    compiler, launcher = OPEN_MPI
    program = work.build(SOURCE, f"{compiler} -O2 -g")
    report = work.report(work.record([*launcher, program], env={"OMPI_MCA_mpi_yield_when_idle": "1"}))
    assert function(report, "sched_yield")["category"] == "mpi"


def test_a_program_started_with_no_launcher_is_one_rank(work):
    report = work.report(work.record([work.build(SOURCE, f"{OPEN_MPI[0]} -O2 -g")]))
    assert (report["run"]["ranks"], report["run"]["threads"], report["run"]["complete"]) == (1, 1, True)
    assert function(report, "uneven")["max_thread_time_s"] == about(0.1)


def test_a_hybrid_job_has_its_threads_and_its_serial_section(work):
    compiler, launcher = OPEN_MPI
    program = work.build("comparing/amdahl.c", f"{compiler} -DWITH_MPI -O2 -g -fopenmp")
    threads = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    work.call(*launcher, work.executable, "record", "-o", "job", "--", program, env=threads)
    report = work.report("job")
    assert (report["run"]["ranks"], function(report, "shared")["threads"]) == (2, 4)
    assert function(report, "shared")["max_thread_time_s"] == about(0.075)
    assert report["parallelism"]["serial_s"] == pytest.approx(0.15, abs=0.05)

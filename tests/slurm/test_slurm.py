"""Run these by hand, as root: `python3 -m pytest tests/slurm`. Slurm's shortest time limit makes them take minutes."""

import json
import os
import pty
import re
import subprocess

import pytest


def report_of(cluster, folder):
    return json.loads(cluster.shell(f"loopglass report {folder} --format json 2>/dev/null"))


def ranks_of(cluster, folder):
    run = report_of(cluster, folder)["run"]
    assert run["complete"]
    return run["ranks"]


def submit(cluster, script, options=""):
    (cluster.folder / "job.sh").write_text(script if script.startswith("#!") else "#!/bin/bash\n" + script)
    return cluster.shell(f"sbatch --parsable {options} job.sh").strip()


def test_the_manuals_job_script(cluster):
    script = re.search(r"```sh\n(#!/bin/bash.*?)```", (cluster.root / "docs/mpi.md").read_text(), re.S)[1]
    job = submit(cluster, script, "--nodes=2 --ntasks-per-node=1 --cpus-per-task=1")
    cluster.wait_for_jobs()
    log = (cluster.folder / f"slurm-{job}.out").read_text()
    assert (cluster.folder / f"profile-{job}-0.html").exists(), log
    assert ranks_of(cluster, f"profile-{job}-0") == 2
    assert report_of(cluster, f"profile-{job}-0")["program"]["gflops"] > 0, log


def test_srun_with_an_uneven_layout_and_a_used_folder(cluster):
    command = "srun -N 2 -n 3 loopglass record -o run -- ./app"
    cluster.shell(command)
    assert ranks_of(cluster, "run") == 3
    assert cluster.shell(command, status=125).count("another job") == 3


def test_a_terminals_shell_is_no_rank_but_the_steps_that_it_starts_are(cluster):
    ours, theirs = pty.openpty()
    session = subprocess.Popen(cluster.inside("srun -n 2 --pty bash --norc"), env=cluster.environment,
                               stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
    os.write(ours, b"exec >log 2>&1; loopglass run -o alone -- ./burn 0.1; "
                   b"srun --overlap -n 2 loopglass record -o step -- ./app </dev/null; exit\n")
    session.wait(timeout=120)
    assert (cluster.folder / "alone/report.html").exists(), (cluster.folder / "log").read_text()
    assert ranks_of(cluster, "step") == 2


def test_a_job_that_reaches_its_time_limit_keeps_its_samples(cluster):
    job = submit(cluster, "srun loopglass record -o run -- sh -c './burn 0.3; sleep 600'", "-n 2 --time=1")
    cluster.wait_for_jobs()
    assert "TIME LIMIT" in (cluster.folder / f"slurm-{job}.out").read_text()
    report = report_of(cluster, "run")
    assert (report["run"]["ranks"], report["run"]["complete"]) == (2, False)
    burn = next(function for function in report["functions"] if function["name"] == "burn")
    assert burn["max_thread_time_s"] == pytest.approx(0.3, rel=0.2)


def test_a_requeued_job_records_beside_its_first_attempt(cluster):
    program = "./burn 0.1; touch ran-$SLURM_PROCID; [ $SLURM_RESTART_COUNT ] || sleep 600"
    job = submit(cluster, f"srun loopglass record -o run -- sh -c '{program}'", "-n 2 --requeue")
    cluster.wait_for_file("ran-0")
    cluster.wait_for_file("ran-1")
    cluster.shell(f"scontrol requeue {job}")
    cluster.wait_for_jobs()
    assert not report_of(cluster, "run")["run"]["complete"]
    assert ranks_of(cluster, "run-restart1") == 2


def test_each_job_of_an_array_has_its_own_folder(cluster):
    submit(cluster, "srun loopglass record -- ./burn 0.1", "-n 2 --array=1-3")
    cluster.wait_for_jobs()
    assert [ranks_of(cluster, folder) for folder in cluster.folder.glob("loopglass-job-*")] == [2, 2, 2]


@pytest.mark.parametrize("launcher", ["mpirun.mpich", "mpirun.openmpi --bind-to none"])
def test_mpirun_inside_a_job(cluster, launcher):
    job = submit(cluster, f"{launcher} -np 4 loopglass record -o run -- ./burn 0.1", "-N 2 --ntasks-per-node=2")
    cluster.wait_for_jobs()
    assert (cluster.folder / "run").exists(), (cluster.folder / f"slurm-{job}.out").read_text()
    assert ranks_of(cluster, "run") == 4


def test_oneview_submits_a_batch_script_and_waits_for_it(cluster):
    (cluster.folder / "job.sh").write_text("#!/bin/bash\n#SBATCH -n <number_processes>\n<mpi_command> <run_command>\n")
    cluster.shell("loopglass oneview -R1 xp=run number_processes=2 mpi_command=srun batch_script=job.sh "
                  "batch_command='sbatch <batch_script>' -- ./burn 0.1")
    assert (cluster.folder / "run/report.html").exists()
    assert ranks_of(cluster, "run") == 2

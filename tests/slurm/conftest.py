"""A real Slurm of two nodes, in namespaces of its own: it has no network but loopback, and ends with the tests."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LOOPGLASS = Path(os.environ.get("LOOPGLASS", ROOT / "build/bin/loopglass")).resolve()

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={state}/munge.socket,cred_expire=10
StateSaveLocation={state}
SlurmdSpoolDir={state}/spool-%n
SlurmctldPidFile={state}/controller.pid
SlurmdPidFile={state}/%n.pid
SlurmctldLogFile={state}/controller.log
SlurmdLogFile={state}/%n.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MpiDefault=pmi2
MailProg=/bin/true
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 Port=17001 CPUs=4
NodeName=n2 NodeHostname={host} NodeAddr=127.0.0.1 Port=17002 CPUs=4
PartitionName=all Nodes=n[1-2] Default=YES
"""

# Slurm resolves no name unless some address other than 127.0.0.1 exists, so loopback gets a second one.
DAEMONS = """
ip link set lo up && ip address add 127.0.0.2/8 dev lo || exit
munged --foreground --force --key-file=munge.key --socket="$PWD/munge.socket" --pid-file=munge.pid --seed-file=seed &
until [ -S munge.socket ]; do sleep 0.1; done
slurmctld -D & slurmd -D -N n1 & slurmd -D -N n2 &
wait
"""


def wait_until(condition, seconds, explain=str):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.3)


class Cluster:
    root = ROOT

    def __init__(self, state):
        self.folder = state
        (state / "slurm.conf").write_text(CONFIGURATION.format(state=state, host=socket.gethostname().split(".")[0]))
        (state / "munge.key").write_bytes(os.urandom(128))
        (state / "munge.key").chmod(0o600)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("SLURM")} | {
            "SLURM_CONF": str(state / "slurm.conf"),
            "PATH": f"{LOOPGLASS.parent}:{os.environ['PATH']}:/usr/sbin",
            "XDG_CACHE_HOME": str(state / "cache"),
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_oob_tcp_if_include": "lo",
        }
        with open(state / "daemons.log", "w") as log:
            self.daemons = subprocess.Popen(
                ["unshare", "--net", "--pid", "--mount-proc", "--kill-child", "sh", "-c", DAEMONS],
                cwd=state, env=self.environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def inside(self, command):
        spaces = f"/proc/{self.daemons.pid}/ns"
        return ["nsenter", f"--net={spaces}/net", f"--pid={spaces}/pid_for_children", f"--mount={spaces}/mnt",
                f"--wd={self.folder}", "bash", "-c", command]

    def shell(self, command, status=0):
        done = subprocess.run(self.inside(command), env=self.environment, stdin=subprocess.DEVNULL, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)
        assert status is None or done.returncode == status, done.stdout
        return done.stdout

    def wait_for_file(self, name):
        wait_until((self.folder / name).exists, 120, lambda: self.shell("squeue; tail slurm-*.out", status=None))

    def wait_for_jobs(self):
        wait_until(lambda: not self.shell("squeue --noheader"), 240, lambda: self.shell("squeue"))


@pytest.fixture(scope="session")
def running_cluster(tmp_path_factory):
    if os.geteuid() != 0 or not shutil.which("sbatch"):
        pytest.fail("These tests need root, for the namespaces, and Slurm's packages from scripts/packages.txt.")
    state = tmp_path_factory.mktemp("slurm")
    cluster = Cluster(state)
    try:
        log = (state / "daemons.log").read_text
        wait_until((state / "munge.socket").exists, 30, log)
        wait_until(lambda: cluster.shell("sinfo --noheader -o %D,%t", status=None) == "2,idle\n", 60, log)
        yield cluster
    finally:
        cluster.daemons.kill()
        cluster.daemons.wait()


@pytest.fixture
def cluster(running_cluster, tmp_path):
    """Its folder holds `app`, an MPI program, and `burn`, which computes for as many seconds as it is told."""
    running_cluster.folder = tmp_path
    programs = ROOT / "tests/end_to_end/programs"
    running_cluster.shell(f"mpicc.mpich -O2 -g -I{programs} {programs}/recording/mpi_burn.c -o app && "
                          f"gcc -O2 -g -I{programs} {programs}/recording/burn.c -o burn")
    return running_cluster

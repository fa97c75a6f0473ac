"""Whatever befalls loopglass, the program runs once, to its end, and its exit status is kept."""

import os
import platform
import shutil
import subprocess

import pytest


@pytest.mark.parametrize("fault", ["throw", "crash"])
def test_an_internal_failure_is_named_and_leaves_the_program_alone(work, fault):
    saboteur = work.build("saboteur.cpp", "g++ -shared -fPIC")
    done = work.loopglass("run", "-o", "run", "--", "sh", "-c", "sleep 1; echo done; exit 7",
                          env={"LD_PRELOAD": str(saboteur), "FAULT": fault}, status=7)
    assert done.stdout == "done\n"
    assert "Internal error" in done.stderr and "a fault in loopglass itself" in done.stderr


def test_a_users_mistake_is_not_called_internal(work):
    assert "Internal" not in work.loopglass("report", "absent", status=2).stderr


@pytest.mark.parametrize("signal", ["TERM", "INT", "USR1"])
def test_a_program_that_stops_cleanly_on_a_signal_is_not_run_again(work, signal):
    program = f"trap 'exit 0' {signal}; echo started; (kill -{signal} $PPID); sleep 1"
    done = work.loopglass("run", "--count", "-o", "run", "--", "sh", "-c", program)
    assert done.stdout == "started\n"
    assert "not run again" in done.stderr


def test_a_closed_pipe_hides_no_exit_status(work):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([work.executable, "run", "-o", "run", "--", "sh", "-c", "exit 3"], cwd=work.folder,
                          stderr=writer)
    os.close(writer)
    assert done.returncode == 3
    assert (work.folder / "run/report.html").exists()


def test_a_file_size_limit_hides_no_exit_status(work):
    done = work.call("prlimit", "--fsize=100000", work.executable, "run", "-o", "run", "--", "sh", "-c", "exit 3",
                     status=None)
    assert "File too large" in done.stderr
    # The timer cannot start without its shared memory, which counts as a file.
    assert done.returncode == (3 if (work.folder / "run").exists() else 125)
    assert not list(work.folder.glob("run/.draft*"))


@pytest.mark.skipif(platform.machine() != "x86_64" or not os.path.exists("/lib32/libc.so.6"), reason="no 32-bit libc")
def test_the_loader_of_a_32_bit_process_has_no_complaint(work):
    done = work.loopglass("record", "--sampler", "timer", "--", "sh", "-c", "/lib32/libc.so.6 2>&1 >/dev/null")
    assert done.stdout == ""


def test_the_agent_loads_from_a_path_with_a_space_after_the_recorder_has_gone(work):
    home = work.folder / "my tools"
    shutil.copytree(work.executable.parents[1] / "lib/loopglass", home / "lib/loopglass", symlinks=True)
    (home / "bin").mkdir()
    shutil.copy(work.executable, home / "bin")
    preload = work.call(home / "bin/loopglass", "record", "--sampler", "timer", "--", "printenv", "LD_PRELOAD").stdout
    done = work.call("cat", "/proc/self/maps", env={"LD_PRELOAD": preload.strip()})
    assert done.stderr == "" and "libloopglass-timer.so" in done.stdout


def test_the_program_inherits_our_callers_signal_settings(work):
    words = ["grep", "SigIgn", "/proc/self/status"]
    plain = work.call("nohup", *words).stdout
    assert work.call("nohup", work.executable, "run", "-o", "run", "--", *words).stdout == plain

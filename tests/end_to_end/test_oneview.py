"""The command lines of MAQAO users' job scripts."""

import json

from churn import churn_loop


def test_a_folder_is_replaced_only_on_request_and_can_be_reported_again(work):
    command = ["oneview", "-R1", "-xp=xp", "--", work.build("two_callers.c"), "0.1"]
    work.loopglass(*command)
    assert (work.folder / "xp/report.html").exists()
    assert "--replace" in work.loopglass(*command, status=125).stderr
    work.loopglass("oneview", "-xp=xp", "--replace", "--", "./mistyped", status=127)
    assert "churn" in work.loopglass("oneview", "-R1", "-xp=xp", "--output-format=text").stdout

    work.loopglass("oneview", "-xp=xp", "--replace", "--output-format=xlsx", "--", "sh", "-c", "exit 3", status=3)
    assert work.report("xp")["run"]["exit_status"] == 3
    assert (work.folder / "xp/report.xlsx").read_bytes().startswith(b"PK")


def test_a_configuration_file_runs_every_rank_under_its_own_recorder(work):
    (work.folder / "config.json").write_text(json.dumps({
        "executable": str(work.build("two_callers.c")),
        "run_command": "<executable> $LENGTH",
        "mpi_command": "mpirun --oversubscribe -n <number_processes>",
        "number_processes": 4,
        "envv_LENGTH": 0.2,
        "base_run_name": "two ranks",
    }))
    work.loopglass("oneview", "--create-report=one", "-c=config.json", "--number-processes=2", "-xp=xp")
    report = work.report("xp")
    assert (report["run"]["name"], report["run"]["ranks"], churn_loop(report)["threads"]) == ("two ranks", 2, 2)
    assert len(list((work.folder / "xp/recordings").iterdir())) == 2
    assert (work.folder / "xp/report.html").exists()


def test_an_unsupported_option_stops_it_before_the_program_runs(work):
    done = work.loopglass("oneview", "-R1", "--with-scalability", "--", "echo", "ran", status=125)
    assert "--with-scalability" in done.stderr and done.stdout == ""


def test_reports_are_compared(work):
    runs = [work.record([work.build("two_callers.c"), seconds]) for seconds in ("0.1", "0.2")]
    work.loopglass("oneview", "--compare-reports", f"--inputs={runs[0]},{runs[1]}", "-xp=both")
    assert (work.folder / "both/report.html").stat().st_size > 0

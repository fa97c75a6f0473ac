"""What the first release recorded, printed and accepted keeps working.

format_1_ranks/ is its recording of two_callers.c on two ranks, with the timer, call paths, counts and a calibration,
and without libc. first_release/ lists the JSON keys and CSV columns that it printed for that, except the names of the
CPU's ports, which are data. Never make them again.
"""

import csv
import shlex
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXPERIMENT = HERE / "format_1_ranks"

RECORD = "--name n --hz 100 --sampler auto --call-paths --events page-faults"
CODE = "--cpu skylake --library-dir . --source-dir . --no-source"
REPORT = f"--threshold 1 --from 0 --to 1 --remarks . {CODE}"
ONEVIEW = (
    "-xp=x --replace -c=settings.json --run-directory=. --base-run-name=n --number-processes=1 --number-nodes=1"
    " --number-processes-per-node=1 --envv_A=b --output-format=text --object-coverage-threshold=1"
    " --force-static-analysis"
)
# Each is refused for its missing input, which is looked at only once the flags have been accepted.
COMMAND_LINES = [
    f"run --count {{output}} x {RECORD} {REPORT} -- ./missing",
    f"record {{output}} x {RECORD} -- ./missing",
    f"scale --threads 1,2 --repeat 2 --weak {{output}} x {RECORD} -- ./missing",
    "scale --ranks 1,2 --launcher 'mpirun -np {ranks}' -- ./missing",
    "count missing -- true",
    f"report missing --format json {{output}} x {REPORT}",
    f"analyze missing --function f --format json {{output}} x {CODE}",
    "compare missing missing --fail-above 1 --significant 1 --weak --format json {output} x --threshold 1"
    " --cpu skylake --library-dir .",
    "import missing {output} x --name n",
    "calibrate missing --costs",
    f"oneview -R1 {ONEVIEW} -- ./missing",
    "oneview --create-report=one -xp=x --executable=./missing '--run-command=<executable> 1' --mpi-command=env",
    "oneview --compare-reports --inputs=missing,missing",
]


def keys_in(value, path=""):
    """Such as loops[].exclusive.coverage_pct."""
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item, path + "[]")}
    if not isinstance(value, dict):
        return set()
    paths = {name: f"{path}.{name}".lstrip(".") for name in value}
    return set(paths.values()).union(*(keys_in(value[name], paths[name]) for name in value))


def released(name):
    return (HERE / "first_release" / name).read_text().split()


def test_its_experiment_opens_whole_with_its_values(work):
    report = work.report(EXPERIMENT)
    run, loop = report["run"], report["loops"][0]
    facts = {"name": "format 1, ranks", "complete": True, "sampler": "timer", "ranks": 2, "samples": 98,
             "counted": True, "call_paths": True, "wall_time_s": 1.62666, "cpu_time_s": 0.608161}
    assert {key: run[key] for key in facts} == facts
    assert (loop["location"], loop["samples"], loop["threads"]) == ("two_callers.c:13", 97, 2)
    assert (loop["exclusive"]["coverage_pct"], loop["exclusive"]["max_thread_time_s"]) == (99.3158, 0.399)
    counts = {"iterations": 330_000_000, "entries": 165, "flops": 660_000_000, "cycles_per_iteration": 6.25511}
    assert {key: loop["counted"][key] for key in counts} == counts
    assert [(site["function"], site["line"]) for site in loop["called_from"]] == [("spend", 19)]
    assert loop["observed"]["snapshots"] == 74
    assert not any("damaged" in warning for warning in report["warnings"])


def test_its_json_keys_remain(work):
    keys = keys_in(work.report(EXPERIMENT))
    objects = {key.rpartition(".")[0] for key in keys}
    # Better rules may have no advice for this loop.
    advice = ("actions[].", "loops[].advice[].", "loops[].first_advice.")
    excused = {key for key in released("json_keys.txt") if key.startswith(advice)
               and key.rpartition(".")[0] not in objects}
    assert set(released("json_keys.txt")) - keys - excused == set()


def test_its_csv_columns_remain(work):
    columns = next(csv.reader(work.loopglass("report", EXPERIMENT, "--format", "csv").stdout.splitlines()))
    assert set(released("csv_columns.txt")) - set(columns) == set()


@pytest.mark.parametrize("line", COMMAND_LINES)
def test_its_flags_are_accepted(work, line):
    (work.folder / "settings.json").write_text("{}")
    for spelling in {line.replace("{output}", flag) for flag in ("-o", "--output")}:
        complaint = work.loopglass(*shlex.split(spelling), status=None).stderr
        assert "missing" in complaint
        command, *rest = shlex.split(spelling)
        assert "--no-such" in work.loopglass(command, "--no-such", *rest, status=None).stderr


@pytest.mark.parametrize("line", ["--help", "doctor --events", "columns -h", "manual man", "manual bash", "manual zsh"])
def test_its_commands_without_input_work(work, line):
    work.loopglass(*line.split())

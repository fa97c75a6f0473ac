"""Each export opens in an independent reader, and holds the numbers of the JSON report."""

import csv
import json
import re
import shutil

import jsonschema
import openpyxl
import pytest
from conftest import PROGRAMS, ROOT, Workspace

SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())
COMPILER = "gcc -O3 -g -fopenmp"
THREADS = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}


class Tour:
    def __init__(self, folder):
        self.work = Workspace(folder)
        source = shutil.copy(PROGRAMS / "tour.c", folder / "=1+1;<&>.c")
        self.binary = shutil.copy(self.work.build(source, COMPILER), folder / "=2+2")
        self.experiment = self.work.record([self.binary, "0.4"], "--call-paths", env=THREADS)
        self.report = self.work.report(self.experiment)

    def export(self, kind):
        path = self.work.fresh(f"report.{kind}")
        self.work.loopglass("report", self.experiment, "--format", kind, "-o", path)
        return path

    def coverage_of(self, name):
        return next(function["coverage_pct"] for function in self.report["functions"] if function["name"] == name)


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    return Tour(tmp_path_factory.mktemp("tour"))


def closed(schema, name=None):
    """The schema, but refusing any key that it does not name. Loops and functions add to `figures`."""
    if not isinstance(schema, dict):
        return [closed(item) for item in schema] if isinstance(schema, list) else schema
    rule = {"unevaluatedProperties": False} if "required" in schema and name != "figures" else {}
    return {key: closed(value, key) for key, value in schema.items()} | rule


def validate(report):
    jsonschema.validate(report, closed(SCHEMA))


def test_a_report_follows_the_schema_and_has_no_other_key(tour):
    assert tour.report["loops"] and tour.report["parallelism"]
    validate(tour.report)


def test_a_counted_run_follows_the_schema(tour):
    experiment = tour.work.fresh("counted")
    tour.work.loopglass("run", "--count", "-o", experiment, "--", tour.binary, "0.2", env=THREADS)
    report = tour.work.report(experiment)
    assert report["machine"]["roofs"] and any(loop["roofline"] for loop in report["loops"])
    validate(report)


def test_an_analysis_and_a_run_with_no_samples_follow_the_schema(tour):
    validate(tour.work.analyze(tour.binary))
    validate(tour.work.report(tour.work.record(["true"], "--hz", "10")))


def test_the_schema_refuses_a_figure_of_the_wrong_type(tour):
    with pytest.raises(jsonschema.ValidationError):
        validate(tour.report | {"loops": [tour.report["loops"][0] | {"gflops": "3"}]})


def test_the_workbook_holds_both_tables_as_typed_numbers(tour):
    book = openpyxl.load_workbook(tour.export("xlsx"))
    for name, rows, title, figure in [
        ("Loops", tour.report["loops"], "Exclusive coverage (%)", lambda row: row["exclusive"]["coverage_pct"]),
        ("Functions", tour.report["functions"], "Coverage (%)", lambda row: row["coverage_pct"]),
    ]:
        sheet = book[name]
        titles, *cells = sheet.values
        assert [row[titles.index(title)] for row in cells] == pytest.approx([figure(row) for row in rows], rel=1e-4)
        assert {row[titles.index("GFLOP/s")] for row in cells} == {None} or tour.report["program"]["gflops"]
        assert sheet.freeze_panes == "A2"
        assert sheet.auto_filter.ref == sheet.dimensions


def test_libreoffice_opens_the_workbook_and_finds_the_loops(tour):
    book = tour.export("xlsx")
    folder = book.parent / "libreoffice"
    profile = f"-env:UserInstallation={folder.as_uri()}"
    tour.work.call("soffice", profile, "--headless", "--convert-to", "csv", "--outdir", folder, book)
    with open(folder / f"{book.stem}.csv", encoding="latin-1", newline="") as converted:
        rows = list(csv.DictReader(converted))
    assert [row["Source location"] for row in rows] == [loop["location"] for loop in tour.report["loops"]]
    assert [int(row["Samples"].replace(",", "")) for row in rows] == [loop["samples"] for loop in tour.report["loops"]]


def test_no_name_becomes_a_formula_in_the_workbook(tour):
    book = openpyxl.load_workbook(tour.export("xlsx"))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}
    assert any(str(cell.value).startswith("=1+1;<&>.c:") for cell in cells)


def test_folded_stacks_pass_through_loops_and_inlined_calls(tour):
    lines = [line.rsplit(" ", 1) for line in tour.export("folded").read_text().splitlines()]
    stacks = {stack: int(samples) for stack, samples in lines}
    assert len(stacks) == len(lines)
    assert any(re.search(r"main;loop =1\+1:<&>\.c:[\d-]+;settle;loop [^;]+;damp$", stack) for stack in stacks)
    in_settle = sum(samples for stack, samples in stacks.items() if "settle" in stack.split(";"))
    assert 100 * in_settle / sum(stacks.values()) == pytest.approx(tour.coverage_of("settle"), abs=5)


def test_the_real_pprof_reads_the_times_of_the_report(tour):
    top = tour.work.call("go", "tool", "pprof", "-top", "-cum", "-unit=ms", tour.export("pprof"))
    assert top.stderr == ""
    total_ms = float(re.search(r"of ([\d.]+)ms total", top.stdout)[1])
    assert total_ms / 1000 == pytest.approx(tour.report["run"]["cpu_time_s"], rel=0.01)
    settle_pct = float(re.search(r"([\d.]+)% +settle$", top.stdout, re.MULTILINE)[1])
    assert settle_pct == pytest.approx(tour.coverage_of("settle"), abs=5)


@pytest.mark.parametrize("kind", ["folded", "pprof"])
def test_an_analysis_has_no_call_paths_to_export(tour, kind):
    refusal = tour.work.loopglass("analyze", tour.binary, "--format", kind, status=2)
    assert kind in refusal.stderr and refusal.stdout == ""

"""Strides, trip counts and footprints come from the sampling run alone."""

import csv
import io
import re

import pytest

ROWS, WIDTH = 500, 100


# The stack protector keeps the variables above the stack pointer: what lies below it is not recorded.
@pytest.mark.parametrize("compiler", ["gcc -O0 -g -fstack-protector-all", "gcc -O2 -g", "clang-22 -O2 -g -fno-unroll-loops"])
def test_a_walk_down_columns_is_observed(work, compiler):
    report = work.report(work.record([work.build("matrix_walks.c", compiler), ROWS, WIDTH]))
    loop = max(report["loops"], key=lambda one: one["exclusive"]["coverage_pct"])
    observed = loop["observed"]
    assert sorted(observed["strides_bytes"]) == [8, 8 * WIDTH]
    assert loop["quality"]["strides"]["unknown"] == 0
    assert observed["trip_count"] == pytest.approx(ROWS, abs=1)  # Unoptimized, the test at the top runs once more.
    assert observed["cache_line_use_pct"] == pytest.approx(100 * 16 / (64 + 8), abs=0.01)
    if "-O0" not in compiler:  # There only the few samples with a stack tell the column, and the estimate is rough.
        assert observed["footprint_bytes"] == pytest.approx(8 * ROWS * (WIDTH + 1), rel=0.3)


def test_every_format_says_which_figures_are_estimates_or_lower_bounds(work):
    experiment = work.record([work.build("lookups.c")])
    loops = {loop["function"]: loop["observed"] for loop in work.report(experiment)["loops"] if loop["samples"] > 50}
    assert loops["fixed"]["trip_count"] == 1000
    assert (loops["fixed"]["trip_count_is_exact"], loops["fixed"]["footprint_is_partial"]) == (True, False)
    assert (loops["ragged"]["trip_count_is_exact"], loops["ragged"]["footprint_is_partial"]) == (False, True)

    rows = csv.DictReader(io.StringIO(work.loopglass("report", experiment, "--format", "csv").stdout))
    row = next(row for row in rows if row["function"] == "ragged")
    assert (row["observed.trip_count_is_exact"], row["observed.footprint_is_partial"]) == ("false", "true")

    text = work.loopglass("report", experiment).stdout
    assert re.search(r"lookups.c:\S+ +1000 +100% +estimated \S+ kB", text)
    assert re.search(r"lookups.c:\S+ +estimated \d+ +100% +at least \S+ kB", text)

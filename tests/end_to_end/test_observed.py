"""Strides, trip counts and footprints come from the sampling run alone."""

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

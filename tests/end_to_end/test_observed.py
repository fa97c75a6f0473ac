"""Strides, trip counts and footprints come from the sampling run alone."""

import pytest

ROWS, WIDTH = 500, 100


@pytest.mark.parametrize("compiler", ["gcc -O0 -g", "gcc -O2 -g", "clang-22 -O2 -g -fno-unroll-loops"])
def test_a_walk_down_columns_is_observed(work, compiler):
    report = work.report(work.record([work.build("matrix_walks.c", compiler), ROWS, WIDTH]))
    loop = max(report["loops"], key=lambda one: one["exclusive"]["coverage_pct"])
    observed = loop["observed"]
    assert sorted(observed["strides_bytes"]) == [8, 8 * WIDTH]
    assert loop["quality"]["strides"]["unknown"] == 0
    assert observed["trip_count"] == pytest.approx(ROWS, abs=1)  # Unoptimized, the test at the top runs once more.
    assert observed["cache_line_use_pct"] == pytest.approx(100 * 16 / (64 + 8), abs=0.01)
    assert observed["footprint_bytes"] == pytest.approx(8 * ROWS * (WIDTH + 1), rel=0.3)

"""`loopglass calibrate` measures the host, and adds the result to an experiment."""

import re

import pytest


def test_the_printed_roofs_reach_the_report_and_the_cache(work):
    cache = work.fresh("cache")
    experiment = work.record(["true"])
    table = work.loopglass("calibrate", experiment, "--costs", env={"XDG_CACHE_HOME": str(cache)}).stdout
    assert re.search(r"^L1 .*^memory .*^fp_add\.64 ", table, re.MULTILINE | re.DOTALL)
    peak = float(re.search(r"([\d.]+) GFLOP/s on one core", table)[1])
    assert work.report(experiment)["machine"]["roofs"]["core_gflops"] == pytest.approx(peak, abs=0.1)
    assert len(list((cache / "loopglass").iterdir())) == 1


def test_a_cache_that_cannot_be_written_is_no_error(work):
    assert "GFLOP/s" in work.loopglass("calibrate", env={"XDG_CACHE_HOME": "/dev/null"}).stdout


def test_a_folder_with_no_experiment_is_refused(work):
    folder = work.fresh("empty")
    folder.mkdir()
    assert folder.name in work.loopglass("calibrate", folder, status=2).stderr

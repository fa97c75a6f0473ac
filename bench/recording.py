#!/usr/bin/env python3
"""What recording costs, beside perf: time stolen from the program, start and stop, and bytes a sample."""

from collections.abc import Callable
from pathlib import Path
from statistics import median, stdev

from common import LOOPGLASS, ROOT, Words, build, call, cost, fresh, report_of, show

ROUNDS = 11
PROBE_SECONDS = "2.1"  # Each of its 21 windows then holds one reading of the buffers.


def loopglass(*options: str, folder: Path | None = None) -> Words:
    return [LOOPGLASS, "record", "-o", folder or fresh("experiment"), *options, "--"]


def perf(*options: str, file: Path | None = None) -> Words:
    quickest = ["--no-bpf-event", "-B", "-N"]
    return ["perf", "record", "-q", "-e", "cpu-clock", "-F", "1000", *quickest, "-o", file or fresh("perf.data"), *options, "--"]


def slowdown(probe: Path) -> None:
    wrappers: dict[str, Callable[[], Words]] = {
        "plain": list,
        "default": loopglass,
        "perf": perf,
        "timer": lambda: loopglass("--sampler", "timer"),
        "paths": lambda: loopglass("--call-paths"),
        "perf paths": lambda: perf("--call-graph", "dwarf"),
        "timer paths": lambda: loopglass("--sampler", "timer", "--call-paths"),
    }
    rounds = [{name: float(call([*wrapper(), probe, PROBE_SECONDS])) for name, wrapper in wrappers.items()} for _ in range(ROUNDS)]
    stolen = {name: median(one[name] - one["plain"] for one in rounds) for name in wrappers}
    error = stdev(one["default"] - one["perf"] for one in rounds) / ROUNDS**0.5
    show(
        "time stolen at 1 kHz", f"{stolen['default']:.2f}%; perf {stolen['perf']:.2f}%; their difference is known to {error:.2f}",
        "at most 2%, and no more than perf", stolen["default"] <= min(2, stolen["perf"]),
    )
    show("time stolen by the timer", f"{stolen['timer']:.2f}%", "at most 2%", stolen["timer"] <= 2)
    show(
        "time stolen with --call-paths",
        f"{stolen['paths']:.2f}%; timer {stolen['timer paths']:.2f}%; perf {stolen['perf paths']:.2f}%",
        "at most 5%", max(stolen["paths"], stolen["timer paths"]) <= 5,
    )


def start_and_stop() -> None:
    ours, theirs = (min(cost([*wrapper(), "true"]).wall_s for _ in range(5)) for wrapper in (loopglass, perf))
    show("start and stop", f"{1000 * ours:.0f} ms; perf {1000 * theirs:.0f} ms", "a fifth of perf's", ours <= theirs / 5)


def growth_per_sample(probe: Path, *options: str) -> float:
    """From a short run to a long one, so that the kept modules do not count."""
    sizes, samples = [], []
    for seconds in ("0.5", "2.5"):
        folder = fresh("experiment")
        call([*loopglass(*options, folder=folder), probe, seconds])
        sizes.append(sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()))
        samples.append(int(report_of(folder)["run"]["samples"]))
    return (sizes[1] - sizes[0]) / (samples[1] - samples[0])


def perf_bytes_per_sample(probe: Path, *options: str) -> float:
    file = fresh("perf.data")
    call([*perf(*options, file=file), probe, "1.5"])
    return file.stat().st_size / len(call(["perf", "script", "-i", file, "-G", "-F", "tid"]).split())


def size(probe: Path) -> None:
    ours, theirs = growth_per_sample(probe), perf_bytes_per_sample(probe)
    show("bytes a sample, registers included", f"{ours:.1f}; perf {theirs:.0f}", "at most 8", ours <= 8)
    ours, theirs = growth_per_sample(probe, "--call-paths"), perf_bytes_per_sample(probe, "--call-graph", "dwarf")
    show("bytes a sample with --call-paths", f"{ours:.1f}; perf {theirs:.0f}", "a hundredth of perf's", ours <= theirs / 100)


if __name__ == "__main__":
    spinning_probe = build(ROOT / "bench/stolen_time.c", "gcc -O2 -g")
    slowdown(spinning_probe)
    start_and_stop()
    size(spinning_probe)

"""The roofs that `calibrate` measures, beside OpenBLAS's dgemm and a plain triad."""

import re
import time

from common import LOOPGLASS, ROOT, build, call, fresh, show

TOLERANCE = 0.15


def compare(what: str, ours: float, peer: str, theirs: float, unit: str) -> None:
    figure = f"{ours:.1f} {unit}; {peer} {theirs:.1f} ({ours / theirs - 1:+.0%})"
    show(what, figure, f"within {TOLERANCE:.0%}", abs(ours / theirs - 1) <= TOLERANCE)


def show_bounds(table: str) -> None:
    """What holds on any CPU."""

    def figure(pattern: str) -> float:
        return float(re.findall(pattern, table, re.MULTILINE)[0])

    ghz = figure(r"at ([\d.]+) GHz")
    flop = figure(r"([\d.]+) GFLOP/s on one core") / ghz
    slower = figure(r"^memory +([\d.]+)") / figure(r"^L1 +\S+ \S+ +([\d.]+)")
    wider = figure(r"^L1 +\S+ \S+ +\S+ +([\d.]+)") / figure(r"^memory +\S+ +([\d.]+)")
    multiply = figure(r"^integer_multiply\.64 +([\d.]+)")
    show("Clock", f"{ghz:.2f} GHz", "0.2 to 8", 0.2 < ghz < 8)
    show("FLOP a cycle", f"{flop:.1f}", "1 to 48", 1 < flop < 48)
    show("Memory's latency over L1's", f"{slower:.0f} times", "over 5", slower > 5)
    show("L1's bandwidth over memory's", f"{wider:.1f} times", "over 1", wider > 1)
    show("Latency of an integer multiply", f"{multiply:.1f} cycles", "over 1.5", multiply > 1.5)


def main() -> None:
    peers = build(ROOT / "bench/programs/roof_peers.c", "gcc -O3 -march=native -fopenmp", "-lopenblas -lm")
    start = time.perf_counter()
    table = call([LOOPGLASS, "calibrate", "--costs"], {"XDG_CACHE_HOME": str(fresh("cache"))})
    seconds = time.perf_counter() - start
    show("Time to calibrate", f"{seconds:.1f} s", "about 2 s", seconds <= 2.5)
    show_bounds(table)

    cores = re.findall(r"(\d+) cores? at", table)[0]
    peaks = re.findall(r"([\d.]+) GFLOP/s on one core, ([\d.]+) on all", table)[0]
    triads = re.findall(r"^memory +[\d.]+ +([\d.]+) +([\d.]+)", table, re.MULTILINE)[0]
    for label, threads, peak, triad in zip(("one core", "all cores"), ("1", cores), peaks, triads):
        settings = {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive"}
        gflops, gb_per_s = map(float, call([peers], settings).split())
        compare(f"Peak, {label}", float(peak), "dgemm", gflops, "GFLOP/s")
        compare(f"Memory, {label}", float(triad), "triad", gb_per_s, "GB/s")


if __name__ == "__main__":
    main()

"""The same source does the same work an element, whichever compiler and architecture it is built for."""

import pytest
from conftest import ROOT

EXAMPLES = ROOT / "examples"
BUILDS = {
    "gcc x86-64": ("x86_64-linux-gnu-g++", "x86-64-v3"),
    "clang x86-64": ("clang++-22 --target=x86_64-linux-gnu", "x86-64-v3"),
    "gcc NEON": ("aarch64-linux-gnu-g++", "neoverse-n1"),
    "clang NEON": ("clang++-22 --target=aarch64-linux-gnu", "neoverse-n1"),
    "gcc SVE": ("aarch64-linux-gnu-g++ -mcpu=neoverse-v1", "neoverse-v1"),
    "clang SVE": ("clang++-22 --target=aarch64-linux-gnu -mcpu=a64fx", "a64fx"),
}
# By a piece of the loop's body: FLOP, bytes loaded and bytes stored an element, counted from the source.
KERNELS = {
    "hydro/hydro.cpp": {
        "gas.pressure(row, column) = pressure": (14, 32, 32),
        "q(row, column) -= time_step": (5, 40, 8),
        "sum += field(row, column)": (1, 8, 0),
    },
    "transport/transport.cpp": {
        "scattered += slab.scattering": (2, 16, 0),
        "absorbed += (1 - scattered_share)": (4, 16, 0),
    },
}


def line_of(source, piece):
    (number,) = [number for number, line in enumerate(source.read_text().splitlines(), 1) if piece in line]
    return number


def main_versions(analysis, source, line):
    return [
        loop["quality"]
        for loop in analysis["loops"]
        if loop["level"] in ("innermost", "single") and loop["version"] == "main" and loop["source"]
        and loop["source"]["file"].endswith(source.name)
        and loop["source"]["first_line"] <= line <= loop["source"]["last_line"]
    ]


def work_an_element(quality):
    """Without the constants that a compiler chooses to load again in each iteration."""
    reloaded = sum(one["used_bytes"] for one in quality["streams"] if one["stride"] == "zero")
    work = (quality["flops"], quality["bytes_loaded"] - reloaded, quality["bytes_stored"])
    return [amount / quality["elements_per_iteration"] for amount in work]


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("example", KERNELS)
def test_flop_and_bytes_an_element_are_those_of_the_source(work, example, build):
    (compiler, cpu), source = BUILDS[build], EXAMPLES / example
    binary = work.build(source, f"{compiler} -std=c++17 -O3 -g -fno-math-errno -c -I{source.parent}/include")
    analysis = work.analyze(binary, "--cpu", cpu)
    for piece, expected in KERNELS[example].items():
        versions = main_versions(analysis, source, line_of(source, piece))
        assert versions, piece
        for quality in versions:
            assert work_an_element(quality) == pytest.approx(expected), piece


@pytest.mark.parametrize(("cpu", "doubles"), [("neoverse-v2", 2), ("neoverse-v1", 4), ("a64fx", 8)])
def test_sve_loops_are_as_wide_as_the_cpu(work, cpu, doubles):
    source = work.fresh("axpy.c")
    source.write_text("void axpy(long n, double a, double *restrict x, double *y) { while (n--) *y++ += a * *x++; }")
    (loop,) = work.analyze(work.build(source, "aarch64-linux-gnu-gcc -O3 -march=armv8.2-a+sve -c"), "--cpu", cpu)["loops"]
    quality = loop["quality"]
    assert (quality["flops"], quality["bytes_loaded"], quality["bytes_stored"]) == (2 * doubles, 16 * doubles, 8 * doubles)
    assert quality["vector_length_use_pct"] == 100
    assert quality["array_access_efficiency_pct"] == 100

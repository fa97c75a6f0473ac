#!/usr/bin/env python3
"""How fast instructions are decoded and loops found, on x86-64 and on AArch64."""

from dataclasses import dataclass
from pathlib import Path

from common import BIN, call, cost, show

LIBRARIES = ("libc.so.6", "libm.so.6", "libstdc++.so.6", "libgomp.so.1")
OPENBLAS = Path("/usr/lib/x86_64-linux-gnu/libopenblas.so.0")


@dataclass
class Timing:
    instructions: float
    decoding_s: float
    flow_s: float


def timing(library: str | Path, runs: int = 3) -> Timing:
    timings = [Timing(*map(float, call([BIN / "decoding_driver", library]).split())) for _ in range(runs)]
    return min(timings, key=lambda one: one.decoding_s + one.flow_s)


def decoding_ns(compiler: str) -> float:
    """An instruction, over the libraries that come with the compiler."""
    timings = [timing(call([compiler, f"-print-file-name={name}"]).strip()) for name in LIBRARIES]
    return 1e9 * sum(one.decoding_s for one in timings) / sum(one.instructions for one in timings)


def main() -> None:
    x86, arm = decoding_ns("x86_64-linux-gnu-g++"), decoding_ns("aarch64-linux-gnu-g++")
    show("Decoding an AArch64 instruction", f"{arm:.0f} ns; x86-64 {x86:.0f} ns", "at most twice", arm <= 2 * x86)

    ours, peer_s = timing(OPENBLAS, runs=1), cost(["objdump", "-d", OPENBLAS]).wall_s
    show(
        f"Decoding OpenBLAS ({ours.instructions / 1e6:.1f} million instructions) and finding its loops, on one core",
        f"{ours.flow_s:.1f} s, of which decoding {ours.decoding_s:.1f} s; objdump -d {peer_s:.1f} s",
        "a third of objdump's time, which on two cores leaves as much again for the figures",
        ours.flow_s <= peer_s / 3,
    )


if __name__ == "__main__":
    main()

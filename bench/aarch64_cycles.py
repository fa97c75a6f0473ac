#!/usr/bin/env python3
"""Predicted cycles of AArch64 loops against llvm-mca's. Both use LLVM's tables, so this checks the method alone."""

import re
from dataclasses import dataclass
from json import loads
from pathlib import Path
from statistics import mean
from sys import argv

from common import LOOPGLASS, ROOT, build, call, fresh, show

SOURCE = ROOT / "bench/programs/arm_loops.c"
CPUS = ("neoverse-n1", "neoverse-v1", "neoverse-n2", "neoverse-v2", "a64fx")
COMPILERS = (
    "aarch64-linux-gnu-gcc -O2 -fno-tree-vectorize",
    "aarch64-linux-gnu-gcc -Ofast -mcpu={gcc_cpu}",
    "clang-22 --target=aarch64-linux-gnu -O3 -ffast-math -mcpu={cpu}",
)
GCC_12_NAMES = {"neoverse-v2": "demeter"}
TOLERANCE = 0.10
# Arm's guides allow this many instructions a cycle, and twice as many micro-ops. llvm-mca knows only one limit.
WIDTHS = {"neoverse-n1": 4, "neoverse-v1": 8, "neoverse-n2": 5, "neoverse-v2": 8}


@dataclass
class Case:
    name: str
    body: list[str]
    ours: float
    mca: float = 0

    @property
    def error(self) -> float:
        return abs(self.ours / self.mca - 1)


def straight_loops(binary: Path, cpu: str) -> list[Case]:
    """The loops of one block that carry nothing through memory, which llvm-mca cannot see."""
    listing = call(["llvm-objdump-22", "-d", "--no-show-raw-insn", "--mattr=+all", binary])
    text = {int(at, 16): line for at, line in re.findall(r"^ +(\w+): +\t(.*)", listing, re.MULTILINE)}
    cases = []
    for loop in loads(call([LOOPGLASS, "analyze", binary, "--cpu", cpu, "--format", "json"]))["loops"]:
        quality, top = loop["quality"], int(loop["address"], 16)
        body = [text.get(top + 4 * index, "") for index in range(round(quality["instructions"]))]
        is_one_block = quality["instruction_mix"]["branches"] == 1 and f"{top:#x} <" in body[-1]
        if is_one_block and not quality["dependency_through_memory"]:
            cases.append(Case(loop["function"], [re.sub(r"0x\w+ <.*", ".", line) for line in body], quality["cycles"]))
    return cases


def total_cycles(cases: list[Case], cpu: str, iterations: int) -> list[int]:
    assembly = fresh("loops.s")
    assembly.write_text("".join("\n".join(["# LLVM-MCA-BEGIN", *case.body, "# LLVM-MCA-END\n"]) for case in cases))
    summaries = call(["llvm-mca-22", "-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={iterations}",
                      f"-dispatch={2 * WIDTHS.get(cpu, 0)}", "-all-views=0", "-summary-view", assembly])
    return [int(cycles) for cycles in re.findall(r"Total Cycles:\s+(\d+)", summaries)]


def cases_on(cpu: str) -> list[Case]:
    compilers = [compiler.format(cpu=cpu, gcc_cpu=GCC_12_NAMES.get(cpu, cpu)) for compiler in COMPILERS]
    binaries = [build(SOURCE, f"{compiler} -fno-math-errno -c") for compiler in compilers]
    cases = [case for binary in binaries for case in straight_loops(binary, cpu)]
    # The difference between two lengths leaves out the filling of the pipeline.
    for case, short, long in zip(cases, total_cycles(cases, cpu, 100), total_cycles(cases, cpu, 340), strict=True):
        case.mca = max((long - short) / 240, len(case.body) / WIDTHS[cpu] if cpu in WIDTHS else 0)
    return cases


def main() -> None:
    for cpu in CPUS:
        cases = cases_on(cpu)
        apart = [case for case in cases if case.error > TOLERANCE]
        error = mean(case.error for case in cases)
        figure = f"mean difference {error:.1%}; {len(cases) - len(apart)} of {len(cases)} loops within {TOLERANCE:.0%}"
        show(f"Cycles on {cpu} against llvm-mca", figure, f"mean at most {TOLERANCE:.0%}", error <= TOLERANCE)
        for case in apart if "--each" in argv else []:
            print(f"  {case.name}: ours {case.ours:.2f}, llvm-mca {case.mca:.2f}: {'; '.join(case.body).expandtabs(1)}")


if __name__ == "__main__":
    main()

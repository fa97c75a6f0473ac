"""Holds our vectorization, FLOP and byte figures against those in MAQAO ONE View experiments.

Usage: maqao_agreement.py FOLDER [--verbose]

Every cqa folder under FOLDER is read. Each single-path loop is assembled again from the listing in its
*_text.lua, analyzed, and compared with its *_cqa.csv. Those files do not name the CPU, so each experiment is taken to
have the vector width that fits it best.
"""

import argparse
import csv
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from common import LOOPGLASS, Json, call, fresh, show

TARGET = 0.97
CPUS = ("sandybridge", "haswell", "skylake-avx512")
FIGURES = {
    "vectorization_ratio_pct": "packed ratio all",
    "vector_length_use_pct": "vec eff ratio all",
    "flops": "nb total FP operations",
    "bytes_loaded": "bytes loaded",
    "bytes_stored": "bytes stored",
}
# From MAQAO's spelling to the assembler's. A branch leaves the loop, and the last one is turned back afterwards.
RESPELLINGS = (
    (r"^jmp\w* .*", "nop"),
    (r"^(j\w+) .*", r"\1 2f"),
    (r"^call\w* .*", "call elsewhere@PLT"),
    (r"^nop.*", "nop"),
    (r"%fs:,", "%fs:0,"),
    (r"^movsxd\w* ", "movslq "),
    (r"^mov([sz])x (.*\).*)", r"mov\1xb \2"),
    (r"^rep_(\w+) .*", r"rep \1"),
    (r"^(set[a-z]+)b (.*\))", r"\1 \2"),
)


@dataclass
class PublishedLoop:
    table: Path
    listing: list[str]
    figures: dict[str, float | None]


def respelled(instruction: str) -> str:
    for pattern, replacement in RESPELLINGS:
        instruction = re.sub(pattern, replacement, instruction)
    return instruction


def read_loop(table: Path) -> PublishedLoop | None:
    text = table.with_name(table.name.replace("_cqa.csv", "_text.lua"))
    with table.open(errors="replace") as file:
        row = next(csv.DictReader(file, delimiter=";"), None)
    if not row or row.get("nb paths") != "1" or row.get("can be analyzed") != "true" or not text.exists():
        return None
    listing = re.search(r'the address of the loop is.*?---\\n(.*?)\\n"', text.read_text(errors="replace"))
    if not listing:
        return None
    lines = [respelled(line.split("|")[0].strip().lower()) for line in listing[1].split("\\n")]
    return PublishedLoop(table, lines, {key: None if row[name] == "NA" else float(row[name]) for key, name in FIGURES.items()})


def assemble(loops: list[PublishedLoop]) -> Path:
    source, binary = fresh("loops.s"), fresh("loops.o")
    with source.open("w") as file:
        for number, loop in enumerate(loops):
            *body, last = loop.listing
            ending = [last.replace("2f", "1b")] if last.startswith("j") else [last, "jmp 1b"]
            name = f"loop{number}"
            lines = [f".type {name}, @function", f"{name}: nop", "1:", *body, *ending, "2: ret", f".size {name}, .-{name}"]
            print(*lines, sep="\n", file=file)
    call(["gcc", "-c", source, "-o", binary])
    return binary


def differences(loop: PublishedLoop, quality: Json) -> list[str]:
    def is_equal(ours: float | None, theirs: float | None) -> bool:
        return ours == theirs if ours is None or theirs is None else abs(ours - theirs) < 0.02

    return [f"{key} {quality[key]}, not {theirs}" for key, theirs in loop.figures.items() if not is_equal(quality[key], theirs)]


def compare(loops: list[PublishedLoop]) -> dict[Path, list[str]]:
    """The differences of each loop, on the CPU that fits its experiment."""
    binary = assemble(loops)
    found: dict[Path, dict[str, dict[Path, list[str]]]] = defaultdict(lambda: defaultdict(dict))
    for cpu in CPUS:
        analysis = json.loads(call([LOOPGLASS, "analyze", binary, "--cpu", cpu, "--format", "json"]))
        qualities = {loop["function"]: loop["quality"] for loop in analysis["loops"]}
        for number, loop in enumerate(loops):
            found[loop.table.parent][cpu][loop.table] = differences(loop, qualities[f"loop{number}"])
    best = (min(by_cpu.values(), key=lambda one: sum(map(len, one.values()))) for by_cpu in found.values())
    return {table: wrong for experiment in best for table, wrong in experiment.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list the loops that differ")
    arguments = parser.parse_args()
    tables = sorted(arguments.folder.glob("**/cqa/*_cqa.csv"))
    loops = [loop for loop in map(read_loop, tables) if loop]
    if not loops:
        raise SystemExit(f"{arguments.folder} holds no ONE View experiment with a single-path loop.")
    wrong = {table: found for table, found in compare(loops).items() if found}
    if arguments.verbose:
        for table, found in wrong.items():
            print(f"{table}: {'; '.join(found)}")
    equal = len(loops) - len(wrong)
    show("loops equal to MAQAO's in all five figures", f"{equal} of {len(loops)}, {equal / len(loops):.1%}",
         f"{TARGET:.0%}", equal >= TARGET * len(loops))


if __name__ == "__main__":
    main()

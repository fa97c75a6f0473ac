#!/usr/bin/env python3
"""The time of a whole report, beside `perf report --sort srcline` on the same program.

Usage: reporting.py [COMMAND...]   Each a quoted command line; by default, the examples.
"""

import shlex
import sys
from pathlib import Path

from common import LOOPGLASS, ROOT, best_cost, call, fresh, report_of, show

TIMES_FASTER = 5


def perf_shares(data: Path) -> dict[str, float]:
    """Percent by mangled symbol."""
    rows = call(["perf", "report", "-i", data, "--stdio", "--sort", "sym", "-q", "--no-demangle"]).splitlines()
    return {words[-1]: float(words[0].rstrip("%")) for words in map(str.split, rows) if words and words[1] == "[.]"}


def compare_with_perf(command: list[str]) -> None:
    name, experiment, data = Path(command[0]).name, fresh("experiment"), fresh("perf.data")
    call([LOOPGLASS, "record", "-o", experiment, "--", *command])
    call(["perf", "record", "-q", "-e", "cpu-clock", "-F", "1000", "-o", data, "--", *command])
    ours = best_cost([LOOPGLASS, "report", experiment, "--format", "html"]).wall_s
    perf = best_cost(["perf", "report", "-i", data, "--stdio", "--sort", "srcline"], runs=2).wall_s
    show(f"report on {name}", f"{ours:.2f} s; perf {perf:.2f} s; {perf / ours:.1f} times faster",
         f"{TIMES_FASTER} times", perf >= TIMES_FASTER * ours)

    # Both list the same functions by share, so their ranks can be held side by side without the names.
    functions = [function for function in report_of(experiment)["functions"] if not function["name"].startswith("[")]
    top = list(zip((function["coverage_pct"] for function in functions), sorted(perf_shares(data).values(), reverse=True)))[:5]
    print("      top shares, ours/perf's: " + "  ".join(f"{mine:.1f}/{theirs:.1f}" for mine, theirs in top))


def main(commands: list[str]) -> None:
    if not commands:
        folder = fresh("examples")
        call(["make", "-C", ROOT / "examples", "transport", "assembly", f"OUT={folder}"])
        commands = [shlex.quote(str(folder / name)) for name in ("transport", "assembly")]
    for command in commands:
        compare_with_perf(shlex.split(command))


if __name__ == "__main__":
    main(sys.argv[1:])

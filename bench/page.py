#!/usr/bin/env python3
"""The page's size, the time to write it, and its speed in Chromium with 10,000 loops. Run `npm ci` in web/ first."""

import json
from pathlib import Path

from common import LOOPGLASS, ROOT, best_cost, build, call, fresh, show

LOOPS = 10_000
LOOPS_A_FUNCTION = 4
LAMMPS = ["lmp", "-log", "none", "-in", "/usr/share/lammps/examples/melt/in.melt"]


def many_loops() -> Path:
    """A library of small loops that differ in their operations and strides."""
    lines = []
    for function in range(LOOPS // LOOPS_A_FUNCTION):
        lines.append(f"void kernel{function}(double* a, double* b, long n) {{")
        for loop in range(LOOPS_A_FUNCTION):
            operator, stride = "+*/"[(function + loop) % 3], 1 + function * loop % 5
            lines.append(f"  for (long i = 0; i < n; ++i) a[i] {operator}= b[{stride} * i + {function}];")
        lines.append("}")
    source = fresh("many.c")
    source.write_text("\n".join(lines))
    return build(source, "gcc -Og -g -shared")


def show_typical_page(name: str, command: list[str | Path]) -> None:
    experiment, page = fresh("run"), fresh("page.html")
    call([LOOPGLASS, "record", "-o", experiment, "--", *command])
    as_page = best_cost([LOOPGLASS, "report", experiment, "--format", "html", "-o", page])
    as_text = best_cost([LOOPGLASS, "report", experiment])
    size_mb = page.stat().st_size / 1e6
    measured = f"{size_mb:.2f} MB, written in {as_page.wall_s:.2f} s (the text report: {as_text.wall_s:.2f} s)"
    show(f"The page of {name}", measured, "under 2 MB", size_mb < 2)


def show_large_page() -> None:
    page = fresh("many.html")
    written = best_cost([LOOPGLASS, "analyze", many_loops(), "--format", "html", "-o", page], runs=1)
    print(f"      {LOOPS} loops: {page.stat().st_size / 1e6:.2f} MB, analyzed and written in {written.wall_s:.2f} s")
    runs = [json.loads(call(["npm", "--prefix", ROOT / "web", "run", "-s", "speed", page])) for _ in range(2)]
    for key, what, target_s in [
        ("open_s", "Opening their table", 1.0),
        ("sort_s", "Sorting it", 0.2),
        ("filter_s", "Filtering it", 0.2),
        ("tree_sort_s", "Sorting their tree", 0.2),
        ("tree_filter_s", "Filtering their tree", 0.2),
    ]:
        best_s = min(run[key] for run in runs)
        show(what, f"{best_s:.3f} s", f"under {target_s:g} s", best_s < target_s)


def main() -> None:
    tour = build(ROOT / "tests/end_to_end/programs/tour.c", "gcc -O3 -g -fopenmp")
    show_typical_page("a small program", [tour, "1"])
    if Path(LAMMPS[-1]).exists():
        show_typical_page("LAMMPS", [*LAMMPS])
    show_large_page()


if __name__ == "__main__":
    main()

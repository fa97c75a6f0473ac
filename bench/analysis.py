"""How long `analyze` takes on a very large library, a very long loop, and a loop with very many paths.

Usage: analysis.py [LIBRARY]    (OpenBLAS by default)
"""

import sys
from pathlib import Path

from common import LOOPGLASS, best_cost, build, call, cost, fresh, show


def openblas() -> Path:
    return Path(call(["gcc", "-print-file-name=libopenblas.so.0"]).strip()).resolve()


def loop_of(statements: list[str]) -> Path:
    source = fresh("loop.c")
    source.write_text(
        "void kernel(double *x, double *y, long n) {\nfor (long i = 0; i < n; i++) {\n"
        + "\n".join(statements)
        + "\n}\n}\n"
    )
    return build(source, "gcc -O1 -c")


def whole_library(library: Path) -> None:
    ours = cost([LOOPGLASS, "analyze", library, "--format", "csv"])
    peer = cost(["objdump", "-d", library])
    show(f"every loop of {library.name}", f"{ours.wall_s:.1f} s; objdump -d {peer.wall_s:.1f} s",
         "a quarter of objdump's time", 4 * ours.wall_s <= peer.wall_s)
    show("its peak memory", f"{ours.peak_mb:.0f} MB", "under 1 GB", ours.peak_mb < 1000)


def one_loop(what: str, statements: list[str]) -> None:
    seconds = best_cost([LOOPGLASS, "analyze", loop_of(statements), "--format", "json"]).wall_s
    show(what, f"{seconds:.3f} s", "under 1 s", seconds < 1)


def main() -> None:
    whole_library(Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else openblas())
    # Each statement is a load, a multiplication, an addition and a store.
    one_loop("a body of 5,000 instructions", [f"y[i + {k}] += x[i + {k}] * {k}.5;" for k in range(1250)])
    one_loop("40 branches in a row", [f"if (x[i + {k}] > 0) y[i + {k}] = x[i] * {k}.5;" for k in range(40)])


if __name__ == "__main__":
    main()

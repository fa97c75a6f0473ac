"""What the benchmarks share: building, timing, and printing a figure beside its target."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

Words = Sequence[str | Path]
Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[1]
BIN = ROOT / "build/bin"
LOOPGLASS = Path(os.environ.get("LOOPGLASS", BIN / "loopglass"))

_scratch = tempfile.TemporaryDirectory(prefix="loopglass-bench-")
_serial = count()


@dataclass
class Cost:
    wall_s: float
    peak_mb: float


def fresh(name: str) -> Path:
    """A path in a scratch folder that nothing has used."""
    return Path(_scratch.name) / f"{next(_serial)}-{name}"


def call(words: Words, env: Mapping[str, str] | None = None) -> str:
    """Runs a command that must succeed, and returns its standard output."""
    done = subprocess.run(
        [str(word) for word in words], env={**os.environ, **(env or {})}, cwd=_scratch.name,
        stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False,
    )
    if done.returncode != 0:
        raise SystemExit(f"{shlex.join(map(str, words))} exited {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


def cost(words: Words, env: Mapping[str, str] | None = None) -> Cost:
    """The elapsed time and peak memory of one run, with its output thrown away."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [str(word) for word in words], env={**os.environ, **(env or {})}, cwd=_scratch.name,
        stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise SystemExit(f"{shlex.join(map(str, words))} exited {child.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def best_cost(words: Words, runs: int = 3, env: Mapping[str, str] | None = None) -> Cost:
    """The quickest of a few runs: noise only ever adds time."""
    return min((cost(words, env) for _ in range(runs)), key=lambda one: one.wall_s)


def build(source: Path, compiler: str, libraries: str = "") -> Path:
    binary = fresh(source.stem)
    call([*shlex.split(compiler), source, "-o", binary, *shlex.split(libraries)])
    return binary


def report_of(experiment: Path) -> Json:
    report: Json = json.loads(call([LOOPGLASS, "report", experiment, "--format", "json"]))
    return report


def show(what: str, measured: str, target: str, holds: bool) -> None:
    print(f"{'ok  ' if holds else 'MISS'}  {what}: {measured}  (target: {target})", flush=True)

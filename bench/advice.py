#!/usr/bin/env python3
"""Follows the advice on each pair, and prints the promised gain beside the measured one.

Usage: advice.py [WORD...]   Only the pairs whose rule or command holds one of the words.
"""

import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

from advice_pairs import HELD_OUT, TUNING, Pair
from common import LOOPGLASS, ROOT, Json, build, call, fresh, report_of, show

ROUNDS = 6
TUNED_PROMISE = 1.3


@dataclass
class Result:
    pair: Pair
    rule: str
    promised: float | None
    measured: float
    ceiling: float
    promised_after: float
    halves: tuple[float, float]  # The gain in the even rounds, and in the odd ones.

    def factor(self, promise: float) -> float:
        return max(promise / self.measured, self.measured / promise)


@cache
def binary_of(source: str, compiler: str) -> Path:
    return build(ROOT / "bench/pairs" / source, compiler, "-lm")


def hottest_loop(command: list[str | Path], kernel: str) -> Json:
    """The kernel's loop with most time, from a counted run."""
    experiment = fresh("experiment")
    call([LOOPGLASS, "run", "--count", "-o", experiment, "--", *command])
    loops = [loop for loop in report_of(experiment)["loops"] if kernel in loop["function"]]
    hottest: Json = max(loops, key=lambda loop: loop["exclusive"]["coverage_pct"]
                        + sum(callee["coverage_pct"] or 0 for callee in loop["callees"]) / 2)
    return hottest


def command_of(pair: Pair, flags: str) -> list[str | Path]:
    source, *arguments = pair.command.split()
    return [binary_of(source, f"{pair.compiler} {flags}"), *arguments]


def profile(pair: Pair, flags: str) -> Json:
    command = command_of(pair, flags)
    return hottest_loop(command, str(command[1]))


def gain_in(times: list[tuple[float, float]]) -> float:
    return min(before for before, _ in times) / min(after for _, after in times)


def result_of(pair: Pair, times: list[tuple[float, float]], profiles: list[Json]) -> Result:
    loop = min(profiles, key=lambda one: one["exclusive"]["max_thread_time_s"] / one["exclusive"]["coverage_pct"])
    first = loop["advice"][0] if loop["advice"] else {"rule": "none", "expected_speedup": None}
    applied = next((advice["cure"] for advice in loop["advice"] if advice["rule"] == pair.rule), None)
    still = [advice["expected_speedup"] or 1 for advice in profile(pair, pair.after)["advice"]
             if advice["cure"] == applied]
    return Result(pair, first["rule"], first["expected_speedup"], gain_in(times),
                  loop["quality"]["speedup_if_fully_vectorized"], max(still, default=1),
                  (gain_in(times[::2]), gain_in(times[1::2])))


def follow(pairs: list[Pair]) -> list[Result]:
    """A busy neighbour slows a loop for seconds on end, so each round goes through all the pairs."""
    times: dict[Pair, list[tuple[float, float]]] = {pair: [] for pair in pairs}
    profiles: dict[Pair, list[Json]] = {pair: [] for pair in pairs}
    for round_number in range(ROUNDS):
        print(f"Round {round_number + 1} of {ROUNDS}", file=sys.stderr)
        if round_number % 2 == 0:
            call([LOOPGLASS, "calibrate"])  # Or one calibration's luck would decide every forecast.
        for pair in pairs:
            before_s, after_s = (float(call(command_of(pair, flags))) for flags in (pair.before, pair.after))
            times[pair].append((before_s, after_s))
            if round_number % 2 == 0:
                profiles[pair].append(profile(pair, pair.before))
    return [result_of(pair, times[pair], profiles[pair]) for pair in pairs]


def print_row(result: Result) -> None:
    promised = f"{result.promised:.2f}" if result.promised else "-"
    wrong = "" if result.rule == result.pair.rule else f"  but the first advice is {result.rule}"
    again = f"  promises {result.promised_after:.2f} again" if result.promised_after > TUNED_PROMISE else ""
    print(f"{result.pair.rule:17}{result.pair.command:30}{result.pair.compiler.split()[0]:11}"
          f"{promised:>8}{result.measured:9.2f}{result.ceiling:8.2f}{wrong}{again}", flush=True)


def summarize(results: list[Result]) -> None:
    named = [result for result in results if result.rule == result.pair.rule]
    show("first advice names the cure", f"{len(named)} of {len(results)}", "90%", len(named) >= 0.9 * len(results))
    # A pair whose first advice is another counts as a miss. Moving less data is promised no figure.
    promising = [result for result in results if result.promised or result.pair.rule != "memory-bound"]
    errors = [abs((result.promised or 1) / result.measured - 1) for result in promising]
    close = [result for result in named if result.promised and result.factor(result.promised) <= 1.5]
    baseline = median(abs(result.ceiling / result.measured - 1) for result in promising)
    show("median error", f"{median(errors):.0%}; of the fully vectorized ceiling {baseline:.0%}", "20%", median(errors) <= 0.2)
    show("within a factor of 1.5", f"{len(close)} of {len(promising)}", "90%", len(close) >= 0.9 * len(promising))
    repeated = sum(result.promised_after > TUNED_PROMISE for result in results)
    show("cured loops that are promised the same cure again", str(repeated), "0", repeated == 0)
    spreads = [max(result.halves) / min(result.halves) for result in results]
    print(f"      Two halves of the measurement itself differ by {median(spreads) - 1:.0%} at the median, "
          f"and by over 1.5 times for {sum(spread > 1.5 for spread in spreads)} pairs.")


def check_dgemm() -> None:
    experiment = fresh("dgemm")
    binary = build(ROOT / "bench/pairs/tuned.c", "gcc -O2 -g", "-lopenblas")
    call([LOOPGLASS, "run", "--count", "-o", experiment, "--", binary], {"OPENBLAS_NUM_THREADS": "1"})
    loops = [loop for loop in report_of(experiment)["loops"] if "blas" in loop["module"]]
    most = max((advice["expected_speedup"] or 1 for loop in loops for advice in loop["advice"]), default=1)
    show("largest promise for OpenBLAS's dgemm", f"{most:.2f}", str(TUNED_PROMISE), most <= TUNED_PROMISE)


def main(words: list[str]) -> None:
    for title, pairs in (("Tuning pairs", TUNING), ("Held-out pairs", HELD_OUT)):
        chosen = [pair for pair in pairs if not words or any(word in f"{title} {pair.rule} {pair.command}" for word in words)]
        if not chosen:
            continue
        results = follow(chosen)
        print(f"\n{title:58}promised measured ceiling")
        for result in results:
            print_row(result)
        summarize(results)
    if not words:
        check_dgemm()


if __name__ == "__main__":
    main(sys.argv[1:])

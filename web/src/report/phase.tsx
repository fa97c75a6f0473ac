// One phase of the run, which the address holds as a range of the timeline's bins: phase=20-45.
import { percent, seconds } from "../core/format";
import { isPresent, largest, sum } from "../core/lists";
import { hrefWith, setParams, type Params } from "../core/route";
import type { BinRange } from "../plots/TimePlot";
import { withBar } from "../table/cells";
import { column } from "../table/SmallTable";
import { categories } from "./categories";
import type { SubjectColumn } from "./columns";
import type { Subject } from "./model";
import { functions, timeline, type Timeline } from "./parts";
import { keptFor } from "./subjects";

export interface Phase extends BinRange {
  from_s: number;
  to_s: number;
  /** Of all code in it. */
  cpu_time_s: number;
}

export function binTotals({ categories: series }: Timeline): number[] {
  return series.exe.map((_, bin) => sum(categories.map((category) => series[category][bin] ?? 0)));
}

export function phaseOf(param: Params["phase"]): Phase | undefined {
  const bins = param ? timeline() : null;
  if (!param || !bins) return undefined;
  const totals = binTotals(bins);
  const [first = NaN, end = NaN] = param.split("-").map((text) => parseInt(text));
  if (!(first < end && end <= totals.length)) return undefined;
  const timeOf = (bin: number) => bins.start_s + bin * bins.bin_s;
  return { first, end, from_s: timeOf(first), to_s: timeOf(end), cpu_time_s: sum(totals.slice(first, end)) };
}

export function choosePhase({ first, end }: BinRange): void {
  setParams({ phase: `${first}-${end}` });
}

/** The CPU time of a loop's own blocks, or of a whole function. */
export function timeIn({ first, end }: Phase, subject: Subject): number {
  return sum(keptFor(timeline(), subject)?.slice(first, end) ?? []);
}

export function shareIn({ cpu_time_s }: Phase, time_s: number): number {
  return cpu_time_s > 0 ? (100 * time_s) / cpu_time_s : 0;
}

export const phaseKeys = ["phase.coverage_pct", "phase.cpu_time_s"] as const;

/** `timeOf` gives a row's CPU time in the phase. */
export function phaseColumns(
  phase: Phase,
  rows: readonly Subject[],
  timeOf: (row: Subject) => number,
): SubjectColumn[] {
  const coverageOf = (row: Subject) => shareIn(phase, timeOf(row));
  const coverage = column("Coverage in the phase", "percent", coverageOf, {
    key: phaseKeys[0],
    group: "Time",
    help: "Its share of the CPU time that was sampled in the phase.",
  });
  return [
    withBar(coverage, largest(rows.map(coverageOf))),
    column("CPU time in the phase", "seconds", timeOf, {
      key: phaseKeys[1],
      group: "Time",
      help: "Summed over all threads.",
    }),
  ];
}

/** Below this, what is missing is the rounding of the bins. */
const notablePct = 0.5;

export function PhaseNotice({ phase }: { phase: Phase }) {
  const listed_s = sum(functions().map((func) => timeIn(phase, func)));
  const missing = shareIn(phase, phase.cpu_time_s - listed_s);
  const sentences = [
    "Columns that do not name the phase are of the whole run.",
    missing >= notablePct
      ? `${percent(missing)} of the phase is in code with too little time to have a timeline.`
      : null,
  ].filter(isPresent);
  return (
    <p class="phase" role="status">
      <b>
        Narrowed to the phase from {seconds(phase.from_s)} to {seconds(phase.to_s)}.
      </b>{" "}
      {sentences.join(" ")} <a href={hrefWith({ phase: "" })}>Show the whole run</a>
    </p>
  );
}

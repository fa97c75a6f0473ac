// The figures that a comparison has once for each variant or run, as cells.
import type { ComponentChildren } from "preact";
import { Dash } from "../components/basics";
import { reasonFor, type Column } from "../core/columns";
import { words } from "../core/format";
import { plainCell } from "../table/cells";
import { Efficiency, isBaseline, noSample, Speedup, Time, tooFewSamples } from "./cells";
import { entry, unknowns, type Row, type Timed } from "./model";

/** Their values are keys themselves, such as "within_noise". */
const wordKeys = ["change", "kind", "quality.bottleneck"];

export function worded(figure: Column): Column {
  return wordKeys.includes(figure.key) ? { ...figure, help: words(figure.help) } : figure;
}

export function valueCell(
  figure: Column,
  value: ReturnType<typeof entry>,
  why: () => string,
): ComponentChildren {
  if (value === null) return <Dash why={why()} />;
  return plainCell(wordKeys.includes(figure.key) ? words(String(value)) : value, figure);
}

/** These never stand without their mark of noise. */
const markedCells: Record<string, typeof Time | undefined> = {
  time_s: Time,
  speedup: Speedup,
  efficiency_pct: Efficiency,
};

const variantReasons: Record<string, string> = {
  spread_s: "It was run only once.",
  margin_s: isBaseline,
  summary: isBaseline,
  scaling_limit: "It loses no more than its noise.",
};

export function variantCell(figure: Column, of: Timed, variant: number): ComponentChildren {
  const Marked = markedCells[figure.key];
  if (Marked) return <Marked of={of} variant={variant} />;
  return valueCell(
    figure,
    entry(of.by_variant, figure.key, variant),
    () => variantReasons[figure.key] ?? tooFewSamples,
  );
}

function whyUnknownInRun(row: Row, key: string, run: number): string {
  if (row.time_s[run] === null) return noSample;
  if (row.kind === "off_cpu") return "Time off the CPU has no code and no samples.";
  if (key.startsWith("events.")) return "This run did not record that event.";
  if (/^(deviation|speedup_if_balanced|imbalance)/.test(key)) return "No working thread has a sample here.";
  if (row.kind !== "loop") return "A comparison has this figure only for loops.";
  const ofRun = unknowns()[run];
  const reason = ofRun && reasonFor(ofRun, row.loop_id[run] ?? -1, key);
  return reason ?? "The row adds up several loops, and this figure is not known for their sum.";
}

export function runCell(figure: Column, row: Row, run: number): ComponentChildren {
  return valueCell(figure, entry(row, figure.key, run), () => whyUnknownInRun(row, figure.key, run));
}

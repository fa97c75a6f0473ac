// The parts of docs/compare.schema.json that the views read by name. The tables read the rest by column key.
import { follow, type Column, type Value } from "../core/columns";
import type { SourceRange } from "../core/format";
import { lazy, part } from "../core/payload";

export type Change = "baseline" | "within_noise" | "faster" | "slower" | "appeared" | "vanished";

/** Each list has one entry a variant. */
export interface Outcomes {
  time_s: number[];
  spread_s: (number | null)[];
  speedup: (number | null)[];
  change: Change[];
  summary: (string | null)[];
  scaling_speedup: (number | null)[];
  efficiency_pct: (number | null)[];
  lost_s: (number | null)[];
  scaling_limit: (string | null)[];
}

export interface Timed {
  repeats: { mean_s: number; spread_s: number } | null;
  by_variant: Outcomes;
}

export interface Row extends Timed {
  id: number;
  name: string;
  kind: "loop" | "function" | "library" | "off_cpu";
  module: string | null;
  source: SourceRange | null;
}

export interface Run {
  name: string;
  command: string[];
  compiler: string | null;
  threads: number;
  ranks: number;
}

export interface Variant {
  name: string;
  runs: number[];
  threads: number;
  differences: string[];
}

export interface Scaling {
  weak: boolean;
  smallest: number;
  largest: number;
  limits: number[];
}

export interface Gate {
  limit_pct: number;
  passed: boolean;
  refusal: string | null;
  regressions: { text: string }[];
}

interface Comparison {
  runs: Run[];
  variants: Variant[];
  warnings: string[];
  program: Timed;
  scaling: Scaling | null;
  gate: Gate | null;
  discarded: { count: number; threshold_pct: number };
  loops: Row[];
  other_code: Row[];
}

export const comparison = part<Comparison>("comparison");
export const definitions = part<Record<"once" | "by_run" | "by_variant", Column[]>>("columns");

/** By id, which puts the longest first. */
export const rows = lazy(() =>
  [...comparison().loops, ...comparison().other_code].sort((a, b) => a.id - b.id),
);

/** One run's or variant's entry in the list at a column's key. */
export function entry(from: object, key: string, index: number): Value {
  return (follow(from, key) as Value[] | null | undefined)?.[index] ?? null;
}

/** The seconds that a variant takes more than the first. */
export function addedSeconds({ by_variant: { time_s } }: Timed, variant: number): number {
  return (time_s[variant] ?? 0) - (time_s[0] ?? 0);
}

export function hasChanged({ by_variant }: Timed, variant: number): boolean {
  return !["baseline", "within_noise"].includes(by_variant.change[variant] ?? "baseline");
}

// A comparison's data. The types in ../generated are made from docs/compare.schema.json: see schemas.js.
import type { Source } from "../code/pieces";
import { follow, type Column, type Unknowns, type Value } from "../core/columns";
import { lazy, part } from "../core/payload";
import type { Comparison, Outcomes, Row } from "../generated/compare";

export type { Row };
export type Change = Outcomes["change"][number];
/** A row, or the whole program. */
export type Timed = Comparison["program"];
export type Variant = Comparison["variants"][number];
export type Scaling = NonNullable<Comparison["scaling"]>;
export type Gate = NonNullable<Comparison["gate"]>;

export const comparison = part<Comparison>("comparison");
/** What to do where noise explains every difference; else null. */
export const nextStep = part<string | null>("next-step");
export const definitions = part<Record<"once" | "by_run" | "by_variant", Column[]>>("columns");

/** One binary loop's own instructions, as src/report/page/loop_listings.cpp writes them. */
export interface LoopListing {
  source: { file: string; first_line: number; last_line: number } | null;
  /** A line of 0 is none. */
  instructions: [text: string, line: number, time_s: number][];
}

/** The hottest loops of one run by their ids, and its sources. */
export interface RunCode {
  loops: Record<number, LoopListing | undefined>;
  sources: Source[];
}

/** By variant: the code of its first run, and for each row the loops of that run that it stands for. */
export const code = part<(RunCode & { rows: number[][] })[]>("code");
/** By run, for its loops. */
export const unknowns = part<Unknowns[]>("unknowns");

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

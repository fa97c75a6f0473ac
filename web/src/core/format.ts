import type { Unit, Value } from "./columns";

export const unknown = "–";

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** Three significant digits, or more before the point; no trailing zeros. */
export function number(value: number): string {
  return Math.abs(value) >= 100 ? grouped.format(value) : String(Number(value.toPrecision(3)));
}

export function percent(value: number): string {
  if (value === 0 || value >= 99.95) return `${value.toFixed(0)}%`;
  if (value > 0 && value < 0.005) return "<0.01%";
  return `${value.toFixed(Math.abs(value) < 0.995 ? 2 : 1)}%`;
}

/** Always in seconds, so that a column can be compared at a glance. */
export function seconds(value: number): string {
  if (value > 0 && value < 0.0005) return "<0.001 s";
  const size = Math.abs(value);
  if (size === 0 || size >= 100) return `${grouped.format(value)} s`;
  return `${value.toFixed(size < 1 ? 3 : size < 10 ? 2 : 1)} s`;
}

export function speedup(value: number): string {
  return `${value.toFixed(value < 10 ? 2 : 1)}×`;
}

function scaled(value: number, base: number, suffixes: readonly string[]): string {
  const steps = Math.floor(Math.log2(Math.max(Math.abs(value), 1)) / Math.log2(base));
  const power = Math.min(steps, suffixes.length - 1);
  return `${number(value / base ** power)} ${suffixes[power] ?? ""}`;
}

export function bytes(value: number): string {
  return scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
}

export function count(value: number): string {
  if (Math.abs(value) >= 1e18) return value.toExponential(1).replace("e+", "e");
  return Math.abs(value) < 1e6 ? number(value) : scaled(value, 1000, ["", "k", "M", "G", "T", "P"]);
}

const byUnit: Record<Unit, (value: number) => string> = {
  text: String,
  id: String,
  flag: String,
  count,
  number: count,
  percent,
  seconds,
  speedup,
  bytes,
  cycles: number,
  gflops: number,
};

export function format(value: Value, unit: Unit): string {
  if (value === null) return unknown;
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "string" ? value : byUnit[unit](value);
}

/** "1 loop", "12 loops". */
export function plural(amount: number, noun: string): string {
  return `${grouped.format(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** A key such as "front_end", for people. */
export function words(key: string): string {
  return key.replace(/[_-]/g, " ");
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function hex(address: number): string {
  return address.toString(16);
}

export interface SourceRange {
  file: string;
  first_line: number;
  last_line: number;
}

/** "solver.c:12" */
export function linePlace({ file, line }: { file: string; line: number }): string {
  return `${fileName(file)}:${line}`;
}

/** "solver.c:12-18" */
export function place({ file, first_line, last_line }: SourceRange): string {
  return `${fileName(file)}:${first_line}${last_line > first_line ? `-${last_line}` : ""}`;
}

/** As one would type it to a shell. */
export function commandLine(command: readonly string[]): string {
  const quoted = (word: string) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return command.map(quoted).join(" ");
}

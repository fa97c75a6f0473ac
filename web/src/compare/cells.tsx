import { seconds, speedup, unknown } from "../core/format";
import { href } from "../core/route";
import type { TableColumn } from "../table/cells";
import { column } from "../table/SmallTable";
import type { Change, Row, Timed } from "./model";

const tones: Record<Change, string> = {
  baseline: "quiet",
  within_noise: "quiet",
  faster: "better",
  vanished: "better",
  slower: "worse",
  appeared: "worse",
};

const words: Partial<Record<Change, string>> = { appeared: "new", vanished: "gone" };

export function toneOf({ by_variant }: Timed, variant: number): string {
  return tones[by_variant.change[variant] ?? "baseline"];
}

export const nameColumn: TableColumn<Row> = column("Code", "text", ({ name }) => name, {
  width: 340,
  cell: ({ id, name }) => (
    <a href={href(`code/${id}`)} data-help={name.length > 40 ? name : undefined}>
      {name}
    </a>
  ),
});

export function Time({ of, variant }: { of: Timed; variant: number }) {
  const [time, spread] = [of.by_variant.time_s[variant], of.by_variant.spread_s[variant]];
  if (!time) return <span class="quiet">{unknown}</span>;
  return (
    <span>
      {seconds(time)}
      {typeof spread === "number" && <span class="quiet"> ± {seconds(spread)}</span>}
    </span>
  );
}

/** A tilde marks a difference that noise explains. */
export function Speedup({ of, variant }: { of: Timed; variant: number }) {
  const { change, speedup: speedups, summary } = of.by_variant;
  const figure = speedups[variant];
  const mark = change[variant] === "within_noise" ? "~" : "";
  return (
    <span class={toneOf(of, variant)} data-help={summary[variant] ?? undefined}>
      {figure ? mark + speedup(figure) : mark || (words[change[variant] ?? "baseline"] ?? unknown)}
    </span>
  );
}

import { Section } from "../components/basics";
import { percent, seconds, speedup } from "../core/format";
import { isPresent, largest } from "../core/lists";
import { href } from "../core/route";
import { LinePlot, seriesColor, type Line } from "../plots/series";
import { column, SmallTable } from "../table/SmallTable";
import { Efficiency, nameColumn, tooFewSamples } from "./cells";
import { comparison, rows, type Row, type Scaling, type Timed } from "./model";

const mostLines = 6;
const mostLimits = 12;

type Figure = "scaling_speedup" | "efficiency_pct";

function pointsOf({ by_variant }: Timed, figure: Figure): [number, number][] {
  return comparison()
    .variants.flatMap(({ threads }, index): [number, number][] => {
      const value = by_variant[figure][index];
      return isPresent(value) ? [[threads, value]] : [];
    })
    .sort(([a], [b]) => a - b);
}

/** The speedup and the efficiency of the program, and of some of its parts. */
export function ScalingPlots({ study, parts }: { study: Scaling; parts: readonly Row[] }) {
  const { variants, program } = comparison();
  const counts = [...new Set(variants.map(({ threads }) => threads))].sort((a, b) => a - b);
  const [fewest = 1, most = 1] = [counts[0], counts.at(-1)];
  const plot = (label: string, figure: Figure, ideal: (threads: number) => number, log: boolean) => {
    const lines: Line[] = [
      {
        name: "ideal",
        color: "var(--quiet)",
        dashed: true,
        points: counts.map((count) => [count, ideal(count)]),
      },
      ...parts.map((row, index) => ({
        name: row.name,
        href: href(`code/${row.id}`),
        color: seriesColor(index),
        points: pointsOf(row, figure),
      })),
      { name: "whole program", color: "var(--text)", points: pointsOf(program, figure) },
    ];
    const values = lines.flatMap(({ points }) => points.map(([, value]) => value));
    return (
      <Section title={label}>
        <LinePlot
          label={`${label} by number of threads`}
          lines={lines}
          x={{ label: "Threads, over all ranks", domain: [fewest, most], log: true, ticks: counts }}
          y={{
            label,
            domain: [log ? Math.min(...values) : 0, largest(values)],
            log,
            nice: !log,
            format: figure === "efficiency_pct" ? percent : speedup,
          }}
        />
      </Section>
    );
  };
  // On logarithmic axes both ways, the ideal is a straight line.
  const isWide = !study.weak && counts.length > 2;
  return (
    <div class="pair">
      {plot("Speedup", "scaling_speedup", (count) => (study.weak ? 1 : count / fewest), isWide)}
      {plot("Efficiency", "efficiency_pct", () => 100, false)}
    </div>
  );
}

export function ScalingStudy({ study }: { study: Scaling }) {
  const { variants, program } = comparison();
  const at = study.largest;
  const limits = study.limits.map((id) => rows()[id]).filter(isPresent);
  // The loops that limit it come first, and then the longest.
  const plotted = [...new Set([...limits, ...rows()])]
    .filter(({ kind, by_variant }) => kind === "loop" && isPresent(by_variant.efficiency_pct[at]))
    .slice(0, mostLines);
  const elapsed = program.by_variant.time_s[at] ?? 0;
  const ideal = elapsed - (program.by_variant.lost_s[at] ?? 0);
  return (
    <>
      <Section
        title={`What limits ${study.weak ? "weak" : "strong"} scaling from ${variants[study.smallest]?.threads} to ${variants[at]?.threads} threads`}
        note={`The program takes ${seconds(elapsed)}, where perfect scaling would leave ${seconds(ideal)}.`}
      >
        {limits.length === 0 ? (
          <p>No part loses more than its noise.</p>
        ) : (
          <SmallTable<Row>
            rows={limits.slice(0, mostLimits)}
            columns={[
              nameColumn,
              column("Time lost", "seconds", ({ by_variant }) => by_variant.lost_s[at] ?? null),
              column("Speedup", "speedup", ({ by_variant }) => by_variant.scaling_speedup[at] ?? null, {
                whyUnknown: () => tooFewSamples,
              }),
              column("Efficiency", "percent", ({ by_variant }) => by_variant.efficiency_pct[at] ?? null, {
                cell: (row) => <Efficiency of={row} variant={at} />,
              }),
              column("Why", "text", ({ by_variant }) => by_variant.scaling_limit[at] ?? null),
            ]}
          />
        )}
      </Section>
      <ScalingPlots study={study} parts={plotted} />
    </>
  );
}

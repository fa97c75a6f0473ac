import { Empty, Section, ViewTitle } from "../../components/basics";
import { Switch } from "../../components/controls";
import { percent } from "../../core/format";
import { sum } from "../../core/lists";
import type { Route } from "../../core/route";
import { Legend, seriesColor, TimePlot, type Layer } from "../../plots/series";
import { categories, lookOf } from "../categories";
import { overview, timeline, type Timeline } from "../parts";
import { chosenSubjects, coverageOf, hrefOf, keptFor, longNameOf, subjectChoices } from "../subjects";

const mostLayers = 8;

interface Props {
  label: string;
  bins: Timeline;
  /** In CPU seconds a bin. */
  layers: readonly Layer[];
  height?: number;
}

export function BusyPlot({ label, bins, layers, height }: Props) {
  const busy = layers.map((layer) => ({ ...layer, values: layer.values.map((time) => time / bins.bin_s) }));
  return (
    <TimePlot
      label={label}
      yLabel="Busy CPUs"
      start={bins.start_s}
      binWidth={bins.bin_s}
      layers={busy}
      height={height}
    />
  );
}

function subjectLayers(bins: Timeline, by: string | undefined): Layer[] {
  const layers = chosenSubjects(by)
    .filter((subject) => keptFor(bins, subject))
    .slice(0, mostLayers)
    .map((subject, index) => ({
      name: longNameOf(subject),
      href: hrefOf(subject),
      color: seriesColor(index),
      figure: percent(coverageOf(subject)),
      values: keptFor(bins, subject) ?? [],
    }));
  const rest = bins.categories.exe.map((_, bin) => {
    const all = sum(categories.map((category) => bins.categories[category][bin] ?? 0));
    return Math.max(0, all - sum(layers.map(({ values }) => values[bin] ?? 0)));
  });
  return [...layers, { name: "Everything else", color: "var(--rest)", values: rest }];
}

export function TimelineView({ params }: Route) {
  const bins = timeline();
  if (!bins || !overview().run?.samples) return <Empty title="No timeline">The run has no samples.</Empty>;
  const byCategory = categories
    .map((category) => ({ ...lookOf(category), values: bins.categories[category] }))
    .filter(({ values }) => sum(values) > 0);
  const bySubject = subjectLayers(bins, params.by);
  return (
    <div class="stack">
      <ViewTitle title="Timeline">
        What the CPUs did as the run went on. To report on one phase alone, use <code>--from</code> and{" "}
        <code>--to</code>.
      </ViewTitle>
      <Section
        title="Hottest code"
        aside={<Switch label="Show" param="by" params={params} choices={subjectChoices} />}
      >
        <BusyPlot label="The hottest code over time" bins={bins} layers={bySubject} />
        <Legend items={bySubject} />
      </Section>
      <Section title="Categories">
        <BusyPlot label="Categories over time" bins={bins} layers={byCategory} height={200} />
        <Legend items={byCategory} />
      </Section>
    </div>
  );
}

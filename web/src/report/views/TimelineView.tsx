import { Empty, Section, ViewTitle } from "../../components/basics";
import { Switch } from "../../components/controls";
import { percent } from "../../core/format";
import { descending, sum } from "../../core/lists";
import { href, type Route } from "../../core/route";
import { Legend, seriesColor } from "../../plots/series";
import { TimePlot, type BinRange, type Layer, type Selection } from "../../plots/TimePlot";
import { SmallTable } from "../../table/SmallTable";
import { categories, lookOf } from "../categories";
import { loopColumns, pick, treeColumns } from "../columns";
import type { Subject } from "../model";
import { functions, loops, overview, timeline, type Timeline } from "../parts";
import { binTotals, choosePhase, phaseColumns, PhaseNotice, phaseOf, timeIn, type Phase } from "../phase";
import { hottestWork, hrefOf, keptFor, longNameOf } from "../subjects";

const mostLayers = 12;
const mostRows = 8;
/** A layer with less of the run is only the rounding of the others. */
const leastShare = 0.0005;

const choices = [
  ["", "Functions"],
  ["loops", "Loops"],
] as const;

interface Props extends Selection {
  label: string;
  bins: Timeline;
  /** In CPU seconds a bin. */
  layers: readonly Layer[];
  height?: number;
}

export function BusyPlot({ bins, layers, ...plot }: Props) {
  const busy = layers.map((layer) => ({ ...layer, values: layer.values.map((time) => time / bins.bin_s) }));
  return <TimePlot {...plot} yLabel="Busy CPUs" start={bins.start_s} binWidth={bins.bin_s} layers={busy} />;
}

type Series = Omit<Layer, "color">;

function functionSeries(bins: Timeline): Series[] {
  return bins.by_function.map(({ name, category, loop, function: id, values }) => {
    const subject = loops()[loop ?? -1] ?? functions()[id ?? -1];
    return { name: category ? lookOf(category).name : name, href: subject && hrefOf(subject), values };
  });
}

function loopSeries(bins: Timeline): Series[] {
  const ofLoops = hottestWork(loops()).flatMap((loop) => {
    const values = keptFor(bins, loop);
    return values ? [{ name: longNameOf(loop), href: hrefOf(loop), values }] : [];
  });
  const loopless = (["omp", "mpi", "system"] as const).map((category) => ({
    name: lookOf(category).name,
    values: bins.categories[category],
  }));
  return descending<Series>([...ofLoops, ...loopless], ({ values }) => sum(values));
}

/** The largest series, and the rest as one. */
function layersOf(bins: Timeline, series: readonly Series[]): Layer[] {
  const layers = series.slice(0, mostLayers).map((one, index) => ({ ...one, color: seriesColor(index) }));
  const rest = binTotals(bins).map((all, bin) =>
    Math.max(0, all - sum(layers.map(({ values }) => values[bin] ?? 0))),
  );
  return [...layers, { name: "Everything else", color: "var(--rest)", values: rest }];
}

/** Leaves out the empty layers, and gives each its share of the range. */
function withShares(layers: readonly Layer[], range: BinRange | undefined): Layer[] {
  const timeOf = ({ values }: Layer) => sum(values.slice(range?.first, range?.end));
  const total = sum(layers.map(timeOf));
  const whole = sum(layers.map(({ values }) => sum(values)));
  return layers
    .filter(({ values }) => sum(values) > leastShare * whole)
    .map((layer) => ({ ...layer, figure: total > 0 && percent((100 * timeOf(layer)) / total) }));
}

/** For the keyboard, which cannot drag. */
function PhaseSliders({ bins, phase }: { bins: Timeline; phase: Phase | undefined }) {
  const count = bins.categories.exe.length;
  const { first, end } = phase ?? { first: 0, end: count };
  const slider = (label: string, value: number, rangeAt: (bin: number) => BinRange) => (
    <label class="check">
      {label}
      <input
        type="range"
        min={0}
        max={count}
        value={value}
        onChange={({ currentTarget }) => choosePhase(rangeAt(currentTarget.valueAsNumber))}
      />
    </label>
  );
  return (
    <div class="toolbar quiet">
      {slider("Phase from", first, (bin) => ({ first: Math.min(bin, end - 1), end }))}
      {slider("to", end, (bin) => ({ first, end: Math.max(bin, first + 1) }))}
    </div>
  );
}

function PhaseTables({ phase, param }: { phase: Phase; param: string | undefined }) {
  const timeOf = (row: Subject) => timeIn(phase, row);
  const table = (noun: "loops" | "functions", all: readonly Subject[], names: ReturnType<typeof pick>) => {
    const rows = descending(all.filter(timeOf), timeOf).slice(0, mostRows);
    return (
      <Section
        title={`Hottest ${noun} of the phase`}
        aside={<a href={href(noun, { phase: param })}>All {noun}</a>}
      >
        {rows.length === 0 && <p class="note">None was sampled in it.</p>}
        <SmallTable rows={rows} columns={[...names, ...phaseColumns(phase, rows, timeOf).slice(0, 1)]} />
      </Section>
    );
  };
  return (
    <>
      <PhaseNotice phase={phase} />
      <div class="pair">
        {table("loops", hottestWork(loops()), pick(loopColumns(), ["location", "function"]))}
        {table("functions", functions(), pick(treeColumns(), ["name"]))}
      </div>
      <p class="note">
        For the advice, threads and call paths of this phase alone, run{" "}
        <code>
          loopglass report DIR --from {phase.from_s.toFixed(3)} --to {phase.to_s.toFixed(3)}
        </code>
        .
      </p>
    </>
  );
}

export function TimelineView({ params }: Route) {
  const bins = timeline();
  if (!bins || !overview().run?.samples) return <Empty title="No timeline">The run has no samples.</Empty>;
  const phase = phaseOf(params.phase);
  const selection = { selected: phase, onSelect: choosePhase };
  const byCategory = withShares(
    categories.map((category) => ({ ...lookOf(category), values: bins.categories[category] })),
    phase,
  );
  const byCode = withShares(
    layersOf(bins, params.by === "loops" ? loopSeries(bins) : functionSeries(bins)),
    phase,
  );
  return (
    <div class="stack">
      <ViewTitle title="Timeline">
        What the CPUs did as the run went on. Drag across a plot to narrow the tables of loops and functions
        to that phase.
      </ViewTitle>
      <Section
        title="Hottest code"
        note={
          params.by !== "loops" &&
          "A library's time counts for the function of yours that makes nearly all the calls to it."
        }
        aside={<Switch label="Show" param="by" params={params} choices={choices} />}
      >
        <BusyPlot label="The hottest code over time" bins={bins} layers={byCode} {...selection} />
        <Legend items={byCode} />
        <PhaseSliders bins={bins} phase={phase} />
      </Section>
      {phase && <PhaseTables phase={phase} param={params.phase} />}
      <Section title="Categories">
        <BusyPlot label="Categories over time" bins={bins} layers={byCategory} height={200} {...selection} />
        <Legend items={byCategory} />
      </Section>
    </div>
  );
}

// Every part of the time, with each measured column once a run.
import { useMemo } from "preact/hooks";
import { Checkbox, matcher, SearchBox, Select, type Choices } from "../components/controls";
import type { Column } from "../core/columns";
import { plural } from "../core/format";
import { lazy } from "../core/payload";
import type { Params, Route } from "../core/route";
import { keyed, type TableColumn } from "../table/cells";
import { Explorer } from "../table/Explorer";
import { nameColumn, Speedup, Time } from "./cells";
import { comparison, definitions, entry, hasChanged, rows, type Row } from "./model";

const kinds: Choices = [
  ["", "All code"],
  ["loop", "Loops"],
  ["function", "Code outside loops"],
  ["library", "Libraries"],
];

const variantCells: Record<string, typeof Time | undefined> = { time_s: Time, speedup: Speedup };

function once(base: Column, name: string, key: string, value: TableColumn<Row>["value"]): TableColumn<Row> {
  const width = base.key === "summary" ? 380 : base.unit === "text" ? 200 : 140;
  return { ...base, key, title: `${base.title}: ${name}`, group: base.title, width, value };
}

const columns = lazy((): TableColumn<Row>[] => {
  const { runs, variants } = comparison();
  const byVariant = definitions().by_variant.flatMap((base) =>
    variants.map(({ name }, index) => {
      const plain = once(base, name, `by_variant.${base.key}.${index}`, (row) =>
        entry(row.by_variant, base.key, index),
      );
      const Cell = variantCells[base.key];
      return Cell ? { ...plain, cell: (row: Row) => <Cell of={row} variant={index} /> } : plain;
    }),
  );
  const byRun = definitions().by_run.flatMap((base) =>
    runs.map(({ name }, index) =>
      once(base, name, `${base.key}.${index}`, (row) => entry(row, base.key, index)),
    ),
  );
  const others = [
    ...definitions()
      .once.filter(({ key }) => key !== "name")
      .map(keyed<Row>),
    ...byVariant,
    ...byRun,
  ];
  return [nameColumn, ...others.filter(({ value }) => rows().some((row) => value(row) !== null))];
});

const defaultKeys = lazy(() => {
  const { variants, scaling } = comparison();
  const each = (key: string) => variants.map((_, index) => `by_variant.${key}.${index}`);
  const verdicts = scaling
    ? [
        ...each("efficiency_pct").filter((_, index) => index !== scaling.smallest),
        `by_variant.lost_s.${scaling.largest}`,
      ]
    : [...each("speedup"), `by_variant.summary.${variants.length - 1}`];
  return [...each("time_s"), "repeats.spread_s", ...verdicts];
});

function useFilter({ q, kind, changed }: Params) {
  return useMemo(() => {
    if (!q && !kind && !changed) return undefined;
    const matches = matcher(q);
    return (row: Row) =>
      (!kind || row.kind === kind) &&
      (!changed || row.by_variant.change.some((_, index) => hasChanged(row, index))) &&
      matches(`${row.name} ${row.module ?? ""}`);
  }, [q, kind, changed]);
}

export function SideBySide({ params }: Route) {
  const { count, threshold_pct } = comparison().discarded;
  const leftOut = count > 0 ? ` ${plural(count, "part")} below ${threshold_pct}% of every run left out.` : "";
  return (
    <Explorer<Row>
      label="Side by side"
      params={params}
      rows={rows()}
      columns={columns()}
      defaultKeys={defaultKeys()}
      filter={useFilter(params)}
      footer={`A loop is a source loop: all its versions and inlined copies, without its nested loops.${leftOut}`}
    >
      <SearchBox label="Filter by name or file" param="q" params={params} />
      <Select label="Kind" param="kind" params={params} choices={kinds} />
      <Checkbox label="Only what changed" param="changed" params={params} />
    </Explorer>
  );
}

// Every part of the time, with each measured column once a run.
import { useMemo } from "preact/hooks";
import { Checkbox, matcher, SearchBox, Select, type Choices } from "../components/controls";
import type { Column } from "../core/columns";
import { plural } from "../core/format";
import { lazy } from "../core/payload";
import type { Params, Route } from "../core/route";
import { keyed, type TableColumn } from "../table/cells";
import { Explorer } from "../table/Explorer";
import { nameColumn } from "./cells";
import { runCell, valueCell, variantCell, worded } from "./figures";
import { comparison, definitions, entry, hasChanged, rows, type Row } from "./model";

const kinds: Choices = [
  ["", "All code"],
  ["loop", "Loops"],
  ["function", "Code outside loops"],
  ["library", "Libraries"],
];

type Cells = Pick<TableColumn<Row>, "value" | "cell">;

function once(base: Column, name: string, key: string, cells: Cells): TableColumn<Row> {
  const width = base.key === "summary" ? 380 : base.unit === "text" ? 200 : 140;
  return { ...worded(base), key, title: `${base.title}: ${name}`, group: base.title, width, ...cells };
}

function sharedColumn(base: Column): TableColumn<Row> {
  const plain = keyed<Row>(worded(base));
  const why = ({ kind }: Row) =>
    kind === "off_cpu"
      ? "Time off the CPU has no code."
      : kind === "library"
        ? "A library is one row, with no lines."
        : "Its code has no line table.";
  return { ...plain, cell: (row) => valueCell(base, plain.value(row), () => why(row)) };
}

const columns = lazy((): TableColumn<Row>[] => {
  const { runs, variants } = comparison();
  const byVariant = definitions().by_variant.flatMap((base) =>
    variants.map(({ name }, index) =>
      once(base, name, `by_variant.${base.key}.${index}`, {
        value: (row) => entry(row.by_variant, base.key, index),
        cell: (row) => variantCell(base, row, index),
      }),
    ),
  );
  const byRun = definitions().by_run.flatMap((base) =>
    runs.map(({ name }, index) =>
      once(base, name, `${base.key}.${index}`, {
        value: (row) => entry(row, base.key, index),
        cell: (row) => runCell(base, row, index),
      }),
    ),
  );
  const others = [
    ...definitions()
      .once.filter(({ key }) => key !== "name")
      .map(sharedColumn),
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
      noun="part"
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

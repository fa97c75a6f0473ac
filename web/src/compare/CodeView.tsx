import type { ComponentChildren } from "preact";
import { Empty, Section, ViewTitle } from "../components/basics";
import type { Column } from "../core/columns";
import type { Route } from "../core/route";
import { column, SmallTable } from "../table/SmallTable";
import { CodeDiff } from "./CodeDiff";
import { runCell, variantCell, worded } from "./figures";
import { comparison, definitions, entry, rows } from "./model";
import { ScalingPlots } from "./Scaling";

interface FiguresProps {
  title: string;
  figures: readonly Column[];
  from: object;
  sides: readonly { name: string }[];
  cell: (figure: Column, side: number) => ComponentChildren;
}

/** A row for each figure that is known, and a column for each run or variant. */
function Figures({ title, figures, from, sides, cell }: FiguresProps) {
  const label = ({ title, help }: Column) => (
    <span data-help={help} tabIndex={0}>
      {title}
    </span>
  );
  const values = sides.map(({ name }, index) =>
    column<Column>(name, "number", () => 0, {
      key: `side ${index}`,
      cell: (figure) => <span class="wraps">{cell(figure, index)}</span>,
    }),
  );
  return (
    <Section title={title}>
      <SmallTable<Column>
        rows={figures
          .filter(({ key }) => sides.some((_, index) => entry(from, key, index) !== null))
          .map(worded)}
        columns={[column("Figure", "text", ({ title }) => title, { cell: label, width: 280 }), ...values]}
      />
    </Section>
  );
}

/** One loop, or other part of the time, in every run. */
export function CodeView({ subject, params }: Route) {
  const { runs, variants, scaling } = comparison();
  const row = rows()[Number(subject)];
  if (!row) return <Empty title="No such code">Choose a row of the table.</Empty>;
  return (
    <div class="stack">
      <ViewTitle title={row.name}>{row.source?.file ?? row.module}</ViewTitle>
      <Figures
        title="Against the first run"
        figures={definitions().by_variant}
        from={row.by_variant}
        sides={variants}
        cell={(figure, variant) => variantCell(figure, row, variant)}
      />
      {row.kind === "loop" && <CodeDiff row={row} params={params} />}
      {scaling && <ScalingPlots study={scaling} parts={[row]} />}
      <Figures
        title="In each run"
        figures={definitions().by_run}
        from={row}
        sides={runs}
        cell={(figure, run) => runCell(figure, row, run)}
      />
    </div>
  );
}

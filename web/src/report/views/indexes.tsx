// The two large tables.
import { useMemo } from "preact/hooks";
import { Checkbox, matcher, SearchBox, Select, type Choices } from "../../components/controls";
import { plural, words } from "../../core/format";
import { sum } from "../../core/lists";
import { lazy } from "../../core/payload";
import type { Params, Route } from "../../core/route";
import { cellOf } from "../../table/cells";
import { Explorer } from "../../table/Explorer";
import { loopColumns, treeColumns, usefulKeys, type SubjectColumn } from "../columns";
import { isLoop, type Loop, type Subject } from "../model";
import { functions, loops, overview } from "../parts";
import { childrenOf, coverageOf, hottest, loopsBySource, nameOf } from "../subjects";

const loopKeys = {
  run: [
    "function",
    "exclusive.coverage_pct",
    "exclusive.max_thread_time_s",
    "gflops",
    "quality.vector_length_use_pct",
    "first_advice.rule",
    "first_advice.seconds_saved",
  ],
  analysis: [
    "function",
    "level",
    "quality.vectorization_ratio_pct",
    "quality.vector_length_use_pct",
    "quality.cycles",
    "quality.bottleneck",
    "quality.speedup_if_fully_vectorized",
  ],
};

const treeKeys = {
  run: [
    "module",
    "category",
    "coverage_pct",
    "max_thread_time_s",
    "with_callees_pct",
    "speedup_if_balanced",
    "gflops",
  ],
  analysis: [
    "quality.instructions",
    "quality.vectorization_ratio_pct",
    "quality.cycles",
    "compilation_options",
  ],
};

const levels: Choices = [
  ["", "All levels"],
  ["leaf", "Innermost or single"],
  ...["single", "innermost", "in_between", "outermost"].map(
    (level) => [level, `Only ${words(level)}`] as const,
  ),
];

const coverages: Choices = [
  ["", "Any coverage"],
  ...["0.1", "1", "5"].map((least) => [least, `At least ${least}%`] as const),
];

function searchText(row: Subject): string {
  const own = isLoop(row) ? `${row.function} ${row.source?.function ?? ""}` : (row.symbol ?? "");
  return `${nameOf(row)} ${own} ${row.module} ${row.advice[0]?.rule ?? ""}`;
}

function isAtLevel(row: Subject, level: string): boolean {
  return (
    isLoop(row) && (level === "leaf" ? ["single", "innermost"].includes(row.level) : row.level === level)
  );
}

function useFilter({ q, level, module, least }: Params) {
  return useMemo(() => {
    if (!q && !level && !module && !least) return undefined;
    const matches = matcher(q);
    return (row: Subject) =>
      (!level || isAtLevel(row, level)) &&
      (!module || row.module === module) &&
      (!least || coverageOf(row) >= Number(least)) &&
      matches(searchText(row));
  }, [q, level, module, least]);
}

const moduleChoices = lazy((): Choices => {
  const names = new Set(functions().map(({ module }) => module));
  return [["", "All modules"], ...[...names].map((name) => [name, name] as const)];
});

function Filters({ params }: { params: Params }) {
  return (
    <>
      <SearchBox label="Filter by name or file" param="q" params={params} />
      <Select label="Level" param="level" params={params} choices={levels} />
      <Select label="Module" param="module" params={params} choices={moduleChoices()} />
      {overview().run && <Select label="Coverage" param="least" params={params} choices={coverages} />}
    </>
  );
}

/** Stands for the versions of one source loop. It sorts as the hottest of them, but for the figures that add up. */
interface SourceLoop extends Loop {
  versions: Loop[];
}

const summedKeys = ["exclusive.coverage_pct", "exclusive.wall_time_s", "samples"];

function sourceLoop(first: Loop, versions: Loop[]): SourceLoop {
  const leader = hottest(versions)[0] ?? first;
  const exclusive = leader.exclusive && {
    ...leader.exclusive,
    coverage_pct: sum(versions.map(coverageOf)),
    wall_time_s: sum(versions.map((one) => one.exclusive?.wall_time_s ?? 0)),
  };
  const samples = leader.samples === null ? null : sum(versions.map((one) => one.samples ?? 0));
  return { ...leader, exclusive, samples, versions };
}

function versionsOf(row: Subject): Loop[] | undefined {
  return (row as Partial<SourceLoop>).versions;
}

function groupedColumn(column: SubjectColumn): SubjectColumn {
  const describesAll = [...summedKeys, "function", "module"].includes(column.key);
  const cell = (row: Subject) => {
    const versions = versionsOf(row);
    if (!versions || describesAll) return cellOf(column, row);
    if (column.key !== "location") return null;
    return (
      <>
        {nameOf(row)} <span class="quiet">{plural(versions.length, "version")}</span>
      </>
    );
  };
  return { ...column, cell };
}

const grouped = lazy(() => ({
  rows: [...loopsBySource().values()].flatMap((versions): Subject[] =>
    versions[0] && versions.length > 1 ? [sourceLoop(versions[0], versions)] : versions,
  ),
  columns: loopColumns().map(groupedColumn),
  childrenOf: versionsOf,
  startsOpen: () => true,
}));

const defaultKeys = lazy(() => {
  const kind = overview().run ? "run" : "analysis";
  return {
    loops: usefulKeys(loopColumns(), loopKeys[kind], loops()),
    tree: usefulKeys(treeColumns(), treeKeys[kind], functions()),
  };
});

export function LoopsIndex({ params }: Route) {
  const { run, discarded_notice } = overview();
  return (
    <Explorer<Subject>
      label="Loops Index"
      params={params}
      {...(params.group ? grouped() : { rows: loops(), columns: loopColumns() })}
      defaultKeys={defaultKeys().loops}
      defaultSort={run ? "-exclusive.coverage_pct" : undefined}
      filter={useFilter(params)}
      footer={`${plural(loops().length, "loop")} listed. ${discarded_notice}`}
    >
      <Filters params={params} />
      <Checkbox label="Group by source loop" param="group" params={params} />
    </Explorer>
  );
}

const opensAtPct = 5;

export function FunctionsTree({ params }: Route) {
  const { run, discarded_notice } = overview();
  const note = run ? "A loop's coverage and times include its nested loops; its other figures do not." : "";
  return (
    <Explorer<Subject>
      label="Functions and Loops"
      params={params}
      rows={functions()}
      columns={treeColumns()}
      childrenOf={childrenOf}
      startsOpen={(row) => isLoop(row) || coverageOf(row) >= opensAtPct}
      defaultKeys={defaultKeys().tree}
      defaultSort={run ? "-coverage_pct" : undefined}
      filter={useFilter(params)}
      footer={`${plural(functions().length, "function")} listed. ${note} ${discarded_notice}`}
    >
      <Filters params={params} />
    </Explorer>
  );
}

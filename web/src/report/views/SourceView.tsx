// One line of the user's source, which no listed loop need hold: #/source?file=/src/main.c&line=12.
import { useMemo } from "preact/hooks";
import { highlightLines } from "../../code/highlight";
import { lineHeight, Listing } from "../../code/Listing";
import { Absent, NewerTag, Tokens, type Source } from "../../code/pieces";
import { Empty, Section, ViewTitle } from "../../components/basics";
import { linePlace } from "../../core/format";
import { descending } from "../../core/lists";
import { setParams, type Route } from "../../core/route";
import { SmallTable } from "../../table/SmallTable";
import { loopColumns, pick } from "../columns";
import type { Loop } from "../model";
import { loops, sources } from "../parts";
import { coverageOf, holdsLine, usersCallOf } from "../subjects";

const shownLines = 17;
const mostRows = 12;

function SourceText({ source, line }: { source: Source; line: number }) {
  const lines = useMemo(() => highlightLines(source.path, source.text ?? ""), [source]);
  const row = (index: number) => (
    <>
      <span class="position">{index + 1}</span>
      <Tokens tokens={lines[index]} />
    </>
  );
  return (
    <Listing
      label="Source"
      count={lines.length}
      row={row}
      classOf={(index) => (index + 1 === line ? "lit" : "")}
      start={line - Math.floor(shownLines / 3)}
      inSight={line - 1}
      selected={line - 1}
      onSelect={(index) => setParams({ line: String(index + 1) }, { replace: true })}
      printed={{ first: Math.max(line - shownLines, 0), end: Math.min(line + shownLines, lines.length) }}
    />
  );
}

function LoopTable({ title, rows }: { title: string; rows: Loop[] }) {
  if (rows.length === 0) return null;
  const keys = ["location", "function", "exclusive.coverage_pct", "first_advice.rule"];
  return (
    <Section title={title}>
      <SmallTable
        rows={descending(rows, coverageOf).slice(0, mostRows)}
        columns={pick(loopColumns(), keys)}
      />
    </Section>
  );
}

export function SourceView({ params }: Route) {
  const at = { file: params.file ?? "", line: Number(params.line) || 1 };
  const source = sources().find(({ path }) => path === at.file);
  if (!source) return <Empty title="No such file">This page does not hold {at.file}.</Empty>;
  const isCalledHere = (loop: Loop) =>
    usersCallOf(loop) && loop.called_from.some(({ file, line }) => file === at.file && line === at.line);
  return (
    <div class="stack">
      <ViewTitle title={linePlace(at)} />
      <div class="panes sourceless" style={{ "--height": `${shownLines * lineHeight}px` }}>
        <div>
          <header>
            <b>Source</b>
            <NewerTag source={source} />
            <span class="path">{source.path}</span>
          </header>
          {source.text ? (
            <SourceText key={source.path} source={source} line={at.line} />
          ) : (
            <Absent text={source.problem} />
          )}
        </div>
      </div>
      <LoopTable title="Library loops that this line runs" rows={loops().filter(isCalledHere)} />
      <LoopTable title="Loops that hold this line" rows={loops().filter((loop) => holdsLine(loop, at))} />
    </div>
  );
}

// One loop in two builds, side by side. The address holds the variant that the first is set `against`.
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { align, instructionShape } from "../code/alignment";
import { highlightLines } from "../code/highlight";
import { InstructionText, NewerTag, Share, Tokens } from "../code/pieces";
import { Prose, Section } from "../components/basics";
import { Select } from "../components/controls";
import { plural, seconds } from "../core/format";
import { groupBy, isPresent, largest, sum } from "../core/lists";
import type { Params } from "../core/route";
import { code, comparison, type LoopListing, type Row } from "./model";

const contextLines = 2;

interface Line {
  /** Lines with the same key are the same. */
  key: string;
  position: number;
  time_s: number;
  text: ComponentChildren;
}

interface Side {
  heading: ComponentChildren;
  lines: Line[];
  /** Why it has no lines. */
  problem?: string;
}

function listingsOf(row: Row, variant: number): LoopListing[] {
  const { rows = [], loops = {} } = code()[variant] ?? {};
  return (rows[row.id] ?? []).map((id) => loops[id]).filter(isPresent);
}

function whyNoListing(row: Row, variant: number): string {
  return code()[variant]?.rows[row.id]?.length
    ? "This loop's code was left out, to keep the page small."
    : "This run has no sample in the loop, so its code was not read.";
}

function sourceSide(row: Row, variant: number): Side {
  const listings = listingsOf(row, variant);
  const ranges = listings.map(({ source }) => source).filter(isPresent);
  const source = code()[variant]?.sources.find(({ path }) => path === ranges[0]?.file);
  const heading = (
    <>
      {source?.path} <NewerTag source={source} />
    </>
  );
  if (listings.length === 0) return { heading, lines: [], problem: whyNoListing(row, variant) };
  if (!source?.text)
    return { heading, lines: [], problem: source?.problem ?? "This loop has no line table. `-g` adds one." };
  const first = Math.max(Math.min(...ranges.map(({ first_line }) => first_line)) - contextLines, 1);
  const last = largest(ranges.map(({ last_line }) => last_line)) + contextLines;
  const byLine = groupBy(
    listings.flatMap(({ instructions }) => instructions),
    ([, line]) => line,
  );
  const lines = highlightLines(source.path, source.text)
    .slice(first - 1, last)
    .map((tokens, index) => ({
      key: tokens
        .map(({ text }) => text)
        .join("")
        .trim(),
      position: first + index,
      time_s: sum((byLine.get(first + index) ?? []).map(([, , time_s]) => time_s)),
      text: <Tokens tokens={tokens} />,
    }));
  return { heading, lines };
}

function assemblySide(row: Row, variant: number): Side {
  const lines = listingsOf(row, variant)
    .flatMap(({ instructions }) => instructions)
    .map(([text, position, time_s]) => ({
      key: instructionShape(text),
      position,
      time_s,
      text: <InstructionText text={text} />,
    }));
  if (lines.length === 0) return { heading: null, lines, problem: whyNoListing(row, variant) };
  return { heading: plural(lines.length, "instruction"), lines };
}

interface DiffProps {
  title: string;
  note: string;
  sideOf: (row: Row, variant: number) => Side;
  row: Row;
  against: number;
  aside?: ComponentChildren;
}

function Diff({ title, note, sideOf, row, against, aside }: DiffProps) {
  const [before, after] = useMemo(() => [sideOf(row, 0), sideOf(row, against)] as const, [row, against]);
  const rows = useMemo(() => align(before.lines, after.lines, ({ key }) => key), [before, after]);
  const most = largest([...before.lines, ...after.lines].map(({ time_s }) => time_s));
  // With one side missing, nothing is known to differ.
  const canDiffer = !before.problem && !after.problem;
  const cell = (line: Line | undefined, differs: boolean, look: "removed" | "added") => (
    <td class={line && differs && canDiffer ? look : undefined}>
      {line && (
        <div>
          <Share heat={line.time_s / most} text={seconds(line.time_s)} />
          <span class="position">{line.position || ""}</span>
          <span class="sign">{differs && canDiffer && (look === "added" ? "+" : "−")}</span>
          {line.text}
        </div>
      )}
    </td>
  );
  const heading = (variant: number, side: Side) => (
    <th scope="col" class="wraps">
      <b>{comparison().variants[variant]?.name}</b> {side.heading}{" "}
      {side.problem && <Prose text={side.problem} />}
    </th>
  );
  const isSame = canDiffer && !rows.some(({ differs }) => differs);
  return (
    <Section title={title} note={`${isSame ? "Nothing differs. " : ""}${note}`} aside={aside}>
      <div class="diff" tabIndex={0}>
        <table>
          <thead>
            <tr>
              {heading(0, before)}
              {heading(against, after)}
            </tr>
          </thead>
          <tbody>
            {rows.map((pair, index) => (
              <tr key={index}>
                {cell(pair.before, pair.differs, "removed")}
                {cell(pair.after, pair.differs, "added")}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}

export function CodeDiff({ row, params }: { row: Row; params: Params }) {
  const { variants } = comparison();
  const against = variants[Number(params.against)] ? Number(params.against) : 1;
  const choices = variants
    .slice(1)
    .map(({ name }, index) => [index > 0 ? String(index + 1) : "", name] as const);
  return (
    <>
      <Diff
        title="Source"
        note="Beside a line is its CPU time in the loop's hottest version, over all threads."
        sideOf={sourceSide}
        row={row}
        against={against}
        aside={
          choices.length > 1 && (
            <Select label="Compare with" param="against" params={params} choices={choices} />
          )
        }
      />
      <Diff
        title="Assembly"
        note="The loop's hottest version, without its nested loops. Addresses, offsets and the choice of registers do not count as differences."
        sideOf={assemblySide}
        row={row}
        against={against}
      />
    </>
  );
}

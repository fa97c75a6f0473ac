// Source beside assembly. The address holds the chosen `file`, and the chosen `line` or instruction (`at`).
import { useMemo, useState } from "preact/hooks";
import { highlightLines } from "../../code/highlight";
import { lineHeight, Listing } from "../../code/Listing";
import { Absent, InstructionText, NewerTag, Share, Tokens, type Source } from "../../code/pieces";
import { Section, Tag } from "../../components/basics";
import { Select } from "../../components/controls";
import { count, fileName, hex, percent, plural } from "../../core/format";
import { descending, groupBy, largest, sum } from "../../core/lists";
import { setParams, type Params } from "../../core/route";
import type { Subject } from "../model";
import { overview, sources } from "../parts";
import { hrefOf } from "../subjects";
import { lineIn, type Code, type CodeBlock, type Instruction } from "./code";

const contextLines = 3;
const mostShownLines = 26;

/** What is under the pointer, or else chosen. */
interface Spot {
  line?: number;
  instruction?: Instruction;
}

interface PaneProps {
  code: Code | undefined;
  lineOf: (instruction: Instruction) => number | undefined;
  chosen: Spot;
  lit: Spot;
  onHover: (spot: Spot | undefined) => void;
}

function choose({ line, instruction }: Spot): void {
  setParams(
    { line: instruction ? "" : String(line), at: instruction && hex(instruction.address) },
    { replace: true },
  );
}

function timeOf(instructions: readonly Instruction[] = []): number {
  return sum(instructions.map(({ time_s }) => time_s));
}

function TimeShare({ time, code, most }: { time: number; code: Code | undefined; most: number }) {
  return code?.time_s ? <Share heat={time / most} text={percent((100 * time) / code.time_s)} /> : null;
}

/** A file's lines, and the instructions of each. */
function useLines(source: Source | undefined, code: Code | undefined, lineOf: PaneProps["lineOf"]) {
  return useMemo(() => {
    const byLine = groupBy(code?.instructions ?? [], lineOf);
    const [hottest] = descending([...byLine.keys()].filter(Boolean), (line) => timeOf(byLine.get(line)));
    return {
      lines: source?.text ? highlightLines(source.path, source.text) : [],
      byLine,
      hottest: hottest ?? 1,
    };
  }, [source, code]);
}

type Lines = ReturnType<typeof useLines>;

function SourcePane({
  source,
  subject,
  code,
  chosen,
  lit,
  onHover,
  lines,
  byLine,
  hottest,
}: PaneProps & Lines & { source: Source; subject: Subject }) {
  const range =
    subject.source?.file === source.path ? subject.source : { first_line: hottest, last_line: hottest };
  const row = (index: number) => (
    <>
      <TimeShare time={timeOf(byLine.get(index + 1))} code={code} most={timeOf(byLine.get(hottest))} />
      <span class="position">{index + 1}</span>
      <Tokens tokens={lines[index]} />
    </>
  );
  const classOf = (index: number) => {
    const inside = byLine.has(index + 1) || (index + 1 >= range.first_line && index < range.last_line);
    return `${inside ? "inside" : "outside"}${index + 1 === lit.line ? " lit" : ""}`;
  };
  // A long loop opens at its hottest line.
  const isOutOfSight = hottest - range.first_line > mostShownLines - 2 * contextLines;
  const start = code?.time_s && isOutOfSight ? hottest - 2 * contextLines : range.first_line;
  const first = Math.max(range.first_line - 1 - contextLines, 0);
  return (
    <Listing
      label="Source"
      count={lines.length}
      row={row}
      classOf={classOf}
      start={start - 1}
      inSight={chosen.line && chosen.line - 1}
      selected={chosen.line && chosen.line - 1}
      onSelect={(index) => choose({ line: index + 1 })}
      onHover={(index) => onHover(index === undefined ? undefined : { line: index + 1 })}
      printed={{ first, end: Math.max(first, Math.min(range.last_line + contextLines, lines.length)) }}
    />
  );
}

interface AssemblyRow {
  block: CodeBlock;
  /** Without one, the row is the block's heading. */
  instruction?: Instruction;
}

function BlockHeading({ block }: { block: CodeBlock }) {
  return (
    <span>
      Block {block.id}
      {block.runs !== null && ` · ran ${count(block.runs)} ${block.runs === 1 ? "time" : "times"}`}
      {block.nested && (
        <>
          {" "}
          · in{" "}
          <a href={hrefOf(block.nested)} tabIndex={-1}>
            the loop at {block.nested.location}
          </a>
        </>
      )}
    </span>
  );
}

function AssemblyPane({
  code,
  critical,
  lineOf,
  chosen,
  lit,
  onHover,
}: PaneProps & { code: Code; critical: number[] }) {
  const rows = useMemo(
    () =>
      code.blocks.flatMap((block): AssemblyRow[] => [
        { block },
        ...block.instructions.map((instruction) => ({ block, instruction })),
      ]),
    [code],
  );
  const most = useMemo(() => largest(code.instructions.map(({ time_s }) => time_s)), [code]);
  const spotAt = (index: number): Spot | undefined => {
    const instruction = rows[index]?.instruction;
    return instruction && { instruction, line: lineOf(instruction) };
  };
  const row = (index: number) => {
    const { block, instruction } = rows[index] ?? {};
    if (!instruction) return block && <BlockHeading block={block} />;
    return (
      <>
        <TimeShare time={instruction.time_s} code={code} most={most} />
        <span class="position">{lineOf(instruction)}</span>
        <span class="address">{hex(instruction.address)}</span>
        <InstructionText text={instruction.text} />
        {critical.includes(instruction.address) && (
          <span class="critical" data-help="On the critical dependency">
            ◆
          </span>
        )}
      </>
    );
  };
  const classOf = (index: number) => {
    const spot = spotAt(index);
    if (!spot) return "heading";
    return `${rows[index]?.block.nested ? "outside" : "inside"}${spot.line && spot.line === lit.line ? " lit" : ""}`;
  };
  const target = rows.findIndex(
    ({ instruction }) =>
      instruction &&
      (chosen.instruction
        ? instruction === chosen.instruction
        : chosen.line && lineOf(instruction) === chosen.line),
  );
  const select = (index: number, step: number) => {
    const spot = spotAt(index) ?? spotAt(index + (step || 1));
    if (spot) choose(spot);
  };
  return (
    <Listing
      label="Assembly"
      count={rows.length}
      row={row}
      classOf={classOf}
      start={0}
      inSight={target < 0 ? undefined : target}
      selected={chosen.instruction && target}
      onSelect={select}
      onHover={(index) => onHover(index === undefined ? undefined : spotAt(index))}
    />
  );
}

function InlineChain({ instruction }: { instruction: Instruction | undefined }) {
  if (!instruction)
    return (
      <p class="chain quiet">
        Point at a line or an instruction to link the two, and to see where it was inlined from.
      </p>
    );
  return (
    <ol class="chain" aria-label="Inline chain">
      {instruction.chain.length === 0 && <li class="quiet">This instruction has no source line.</li>}
      {instruction.chain.map((frame, depth) => (
        <li key={depth}>
          {depth > 0 && <span class="quiet">inlined in </span>}
          {frame.function}{" "}
          <span class="quiet">
            {fileName(frame.file)}:{frame.line}
          </span>
        </li>
      ))}
    </ol>
  );
}

/** The subject's own file first, then the others that its code was inlined from. */
function sourcesOf(subject: Subject, code: Code | undefined): Source[] {
  const inlined = (code?.instructions ?? []).flatMap(({ chain }) => chain.map(({ file }) => file));
  const paths = new Set([subject.source?.file, ...inlined]);
  return [...paths].flatMap((path) => sources().filter((source) => source.path === path));
}

function whyNoSource({ module }: Subject): string {
  return overview().modules.some(({ name, is_system }) => name === module && is_system)
    ? `This code is in ${module}, which belongs to the system, and no source lines of it were read. The place to look is your code that calls it.`
    : "There is no debug information for this code. Build it with `-g` to see its source: that does not slow it.";
}

/** Divides the width between the panes as their longest lines need it, in characters. */
function paneWidths({ lines, byLine }: Lines, code: Code | undefined): Record<string, string> {
  const lengthOf = (line = 0) => sum(lines[line - 1]?.map(({ text }) => text.length) ?? []);
  const source = 15 + largest([...byLine.keys()].map(lengthOf));
  const assembly = 30 + largest(code?.instructions.map(({ text }) => text.length) ?? []);
  const share = Math.min(Math.max(source / (source + assembly), 0.4), 0.65);
  return { "--source-width": `${share}fr`, "--assembly-width": `${1 - share}fr` };
}

/** A pane cuts a long line off, so the one that matters also stands here whole. */
function WholeLine({ lines, hottest, line }: Lines & { line: number | undefined }) {
  return (
    <p class="whole-line">
      <span class="quiet">{line ? `Line ${line}` : `Hottest line, ${hottest}`}: </span>
      <Tokens tokens={lines[(line ?? hottest) - 1]} />
    </p>
  );
}

const noAssembly =
  "The assembly was left out, to keep the page small. A higher `--threshold`, or `--function` in an analysis, makes room for it.";

interface Props {
  subject: Subject;
  code: Code | undefined;
  /** The addresses of the critical dependency. */
  critical: number[];
  params: Params;
}

export function CodeView({ subject, code, critical, params }: Props) {
  const files = useMemo(() => sourcesOf(subject, code), [subject, code]);
  const source = files[Number(params.file)] ?? files[0];
  const lineOf = (instruction: Instruction) => source && lineIn(source.path, subject.source, instruction);
  const instruction = params.at
    ? code?.instructions.find(({ address }) => hex(address) === params.at)
    : undefined;
  const chosen = { instruction, line: instruction ? lineOf(instruction) : Number(params.line) || undefined };
  const [hovered, onHover] = useState<Spot>();
  const lines = useLines(source, code, lineOf);
  const pane = { code, lineOf, chosen, lit: hovered ?? chosen, onHover };

  const sourceLines = subject.source
    ? subject.source.last_line - subject.source.first_line + 2 * contextLines + 1
    : 0;
  const assemblyLines = code ? code.instructions.length + code.blocks.length : 0;
  const height = (Math.min(Math.max(sourceLines, assemblyLines, 10), mostShownLines) + 1) * lineHeight;
  const choices = files.map(({ path }, index) => [index > 0 ? String(index) : "", fileName(path)] as const);
  return (
    <Section
      title="Source and assembly"
      note={
        Boolean(code?.time_s) &&
        "Shares are of the time in this code, with its nested loops. A sample tends to land just after the instruction that was slow."
      }
    >
      <div
        class={source?.text ? "panes" : "panes sourceless"}
        style={{ "--height": `${height}px`, ...paneWidths(lines, code) }}
      >
        <div>
          <header>
            {files.length > 1 ? (
              <Select label="Source file" param="file" params={params} choices={choices} clears={["line"]} />
            ) : (
              <b>Source</b>
            )}
            <NewerTag source={source} />
            <span class="path" data-help={source?.path}>
              {source?.path}
            </span>
          </header>
          {source?.text ? (
            <SourcePane key={source.path} {...pane} {...lines} source={source} subject={subject} />
          ) : (
            <Absent text={source?.problem ?? whyNoSource(subject)} />
          )}
        </div>
        <div>
          <header>
            <b>Assembly</b>
            {code?.whole === false && (
              <Tag help="This function is long, so only its listed loops and sampled blocks are shown.">
                in part
              </Tag>
            )}
            <span class="path">{code && plural(code.instructions.length, "instruction")}</span>
          </header>
          {code ? <AssemblyPane {...pane} code={code} critical={critical} /> : <Absent text={noAssembly} />}
        </div>
      </div>
      {source?.text && Boolean(chosen.line ?? code?.time_s) && <WholeLine {...lines} line={chosen.line} />}
      {code && source && <InlineChain instruction={hovered?.instruction ?? chosen.instruction} />}
    </Section>
  );
}

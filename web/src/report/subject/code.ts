// A subject's instructions, and the source lines that they came from.
import type { SourceRange } from "../../core/format";
import { sum } from "../../core/lists";
import { isLoop, type Loop, type Subject } from "../model";
import { listings, type Block } from "../parts";
import { nestOf } from "../subjects";

export interface Frame {
  function: string;
  file: string;
  line: number;
}

export interface Instruction {
  address: number;
  text: string;
  time_s: number;
  /** The inline chain, innermost first. */
  chain: Frame[];
}

export interface CodeBlock extends Omit<Block, "instructions"> {
  instructions: Instruction[];
  time_s: number;
  /** The subject's child that holds it; undefined if it is the subject's own. */
  nested: Loop | undefined;
}

export interface Code {
  blocks: CodeBlock[];
  instructions: Instruction[];
  time_s: number;
  /** Otherwise blocks with no samples were left out. */
  whole: boolean;
}

function chainOf(frame: number): Frame[] {
  const { frames, names } = listings();
  const row = frames[frame];
  if (!row) return [];
  const [name, file, line, caller] = row;
  return [{ function: names[name] ?? "", file: names[file] ?? "", line }, ...chainOf(caller)];
}

function unpack(block: Block, nested: Loop | undefined): CodeBlock {
  let end = block.address;
  const instructions = block.instructions.map(([size, text, frame, time_s]) => {
    end += size;
    return { address: end - size, text, time_s, chain: chainOf(frame) };
  });
  return { ...block, instructions, nested, time_s: sum(instructions.map(({ time_s }) => time_s)) };
}

/** With the code of its nested loops. Undefined if the page does not hold it. */
export function codeOf(subject: Subject): Code | undefined {
  const listing = listings().functions[isLoop(subject) ? subject.function_id : subject.id];
  const blocks = (listing?.blocks ?? []).flatMap((block) => {
    const nest = nestOf(block.loop);
    const depth = isLoop(subject) ? nest.indexOf(subject) : nest.length;
    return depth < 0 ? [] : [unpack(block, nest[depth - 1])];
  });
  if (!listing || blocks.length === 0) return undefined;
  return {
    blocks,
    instructions: blocks.flatMap(({ instructions }) => instructions),
    time_s: sum(blocks.map(({ time_s }) => time_s)),
    whole: listing.whole || isLoop(subject),
  };
}

/** Its line in `file`. Inlined code counts at the line of `range` that calls it, where there is one. */
export function lineIn(file: string, range: SourceRange | null, { chain }: Instruction): number | undefined {
  const frames = chain.filter((frame) => frame.file === file && frame.line > 0);
  const inRange = ({ line }: Frame) =>
    range?.file === file && line >= range.first_line && line <= range.last_line;
  return (frames.find(inRange) ?? frames[0])?.line;
}

import { useMemo } from "preact/hooks";
import { FlowGraph, type FlowNode } from "../../code/FlowGraph";
import { Section } from "../../components/basics";
import { count, hex, percent, plural } from "../../core/format";
import { groupBy, sum } from "../../core/lists";
import { hrefWith } from "../../core/route";
import { isLoop, type Subject } from "../model";
import { hrefOf } from "../subjects";
import type { Code, CodeBlock } from "./code";

/** More take seconds to lay out, and cannot be followed by eye. */
const mostNodes = 150;

/** Each nested loop is one node. */
function nodeIdOf({ id, nested }: CodeBlock): string {
  return nested ? `loop ${nested.id}` : `block ${id}`;
}

function nodesOf(subject: Subject, code: Code): FlowNode[] {
  const nodeOfBlock = new Map(code.blocks.map((block) => [block.id, nodeIdOf(block)]));
  const nodes = [...groupBy(code.blocks, nodeIdOf)].flatMap(([id, blocks]) =>
    blocks.slice(0, 1).map(({ id: number, address, nested, runs }): FlowNode => {
      const heat = code.time_s > 0 ? sum(blocks.map(({ time_s }) => time_s)) / code.time_s : 0;
      const size = plural(sum(blocks.map(({ instructions }) => instructions.length)), "instruction");
      const next = blocks.flatMap((block) => block.next.map((to) => nodeOfBlock.get(to) ?? "out"));
      return {
        id,
        heat,
        title: nested
          ? `Loop ${nested.location}`
          : `Block ${number}${runs === null ? "" : ` × ${count(runs)}`}`,
        detail: heat > 0 ? `${size} · ${percent(100 * heat)}` : size,
        look: nested ? "loop" : "block",
        href: nested ? hrefOf(nested) : hrefWith({ at: hex(address), line: "" }),
        next: [...new Set(next)].filter((to) => !nested || to !== id),
      };
    }),
  );
  const outside = (id: string, next: string[]): FlowNode => ({
    id,
    title: id,
    detail: "",
    heat: 0,
    look: "outside",
    next,
  });
  const header = isLoop(subject)
    ? code.blocks.find(({ address }) => address === Number(subject.address))
    : undefined;
  return [
    ...(header ? [outside("in", [nodeIdOf(header)])] : []),
    ...nodes,
    ...(nodes.some(({ next }) => next.includes("out")) ? [outside("out", [])] : []),
  ];
}

export function ControlFlow({ subject, code }: { subject: Subject; code: Code }) {
  const nodes = useMemo(() => nodesOf(subject, code), [subject, code]);
  const drawn = code.whole && nodes.length <= mostNodes;
  return (
    <Section
      title="Control flow"
      note={
        drawn
          ? "A box is a run of instructions with no branch, or a nested loop. Dashed arrows lead back."
          : "This code has too many blocks to draw. Its loops have graphs of their own."
      }
    >
      {drawn && <FlowGraph nodes={nodes} />}
    </Section>
  );
}

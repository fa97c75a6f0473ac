// A flame graph that hangs from its root, so that it starts at the top of the window.
import { partition, stratify, type HierarchyRectangularNode } from "d3-hierarchy";
import { useMemo } from "preact/hooks";
import { Empty, Section, ViewTitle } from "../../components/basics";
import { matcher, SearchBox, Select } from "../../components/controls";
import { linePlace, percent, seconds } from "../../core/format";
import { largest, sum } from "../../core/lists";
import { href, hrefWith, type Route } from "../../core/route";
import { Legend } from "../../plots/series";
import { withBar } from "../../table/cells";
import { column, SmallTable } from "../../table/SmallTable";
import type { Subject } from "../model";
import { calls, functions, loops, overview, type CallFrame } from "../parts";
import { hrefOf, nameOf } from "../subjects";

type Node = HierarchyRectangularNode<CallFrame>;

const rootId = -1;
const frameHeight = 22;
/** As shares of the graph's width. */
const thinnest = 0.001;
const thinnestNamed = 0.02;

const looks = {
  function: { name: "Function", color: "var(--frame-function)" },
  inlined: { name: "Inlined function", color: "var(--frame-inlined)" },
  loop: { name: "Loop", color: "var(--frame-loop)" },
};

/** Those of one rank. How a frame's time divides among several calling lines is known only for all ranks. */
function framesOfRank(rank: number): CallFrame[] {
  return calls().frames.flatMap((frame) => {
    const [self_s = 0, total_s = 0] = frame.by_rank[rank] ?? [];
    const called_at = frame.called_at.length === 1 ? frame.called_at : [];
    return total_s > 0 ? [{ ...frame, self_s, total_s, called_at }] : [];
  });
}

/** A runtime's function with no symbol is named as in the tables. */
function withSubjectsName(frame: CallFrame): CallFrame {
  const subject = frame.kind === "function" ? subjectOf(frame) : undefined;
  return subject ? { ...frame, name: nameOf(subject) } : frame;
}

function treeOf(param: string | undefined): Node {
  const rank = calls().ranks.find((one) => String(one) === param);
  const frames = (rank === undefined ? calls().frames : framesOfRank(rank)).map(withSubjectsName);
  const total_s =
    rank === undefined
      ? calls().total_s
      : sum(frames.map((frame) => (frame.parent === null ? frame.total_s : 0)));
  const all: CallFrame = {
    id: rootId,
    parent: null,
    kind: "function",
    name: rank === undefined ? "All threads" : `Rank ${rank}`,
    function: null,
    loop: null,
    self_s: 0,
    total_s,
    called_at: [],
    by_rank: {},
  };
  const root = stratify<CallFrame>()
    .id(({ id }) => String(id))
    .parentId(({ id, parent }) => (id === rootId ? null : String(parent ?? rootId)))([all, ...frames]);
  // Totals come from the writer, since they hold the frames that were too thin to keep.
  root.each((node) => Object.assign(node, { value: node.data.total_s }));
  return partition<CallFrame>()(root.sort((a, b) => b.data.total_s - a.data.total_s));
}

function subjectOf({ kind, loop, function: id }: CallFrame): Subject | undefined {
  if (loop !== null && kind === "loop") return loops()[loop];
  return id === null ? undefined : functions()[id];
}

function shareOf(time: number, node: Node): string {
  return percent((100 * time) / (node.ancestors().at(-1)?.data.total_s ?? time));
}

type Matcher = (node: Node) => boolean;

/** A match under another match is counted once. */
function matchedTime(node: Node, matches: Matcher): number {
  if (matches(node)) return node.data.total_s;
  return sum((node.children ?? []).map((child) => matchedTime(child, matches)));
}

/** Who calls a match is what a search asks, so only the frames on no path to one fade. */
function lookUnder(root: Node, matches: Matcher): (node: Node) => string | undefined {
  const leadToMatch = new Set<Node | null>();
  root.eachAfter((node) => (matches(node) || leadToMatch.has(node)) && leadToMatch.add(node.parent));
  return (node) => (matches(node) ? "match" : leadToMatch.has(node) ? undefined : "faded");
}

function callingLines({ called_at }: CallFrame): string {
  return called_at.map(linePlace).join(", ");
}

function CallingLines({ frame }: { frame: CallFrame }) {
  type Call = CallFrame["called_at"][number];
  const link = (call: Call) => (
    <a href={href("source", { file: call.file, line: String(call.line) })}>{linePlace(call)}</a>
  );
  const share = ({ time_s }: Call) => (frame.called_at.length > 1 ? (100 * time_s) / frame.total_s : null);
  return (
    <Section title={`Where ${frame.name} is called`}>
      <SmallTable<Call>
        rows={frame.called_at}
        columns={[
          column("Line", "text", linePlace, { cell: link }),
          withBar(column<Call>("Share", "percent", share), 100),
        ]}
      />
    </Section>
  );
}

function Frame({ node, focus, look }: { node: Node; focus: Node; look: string | undefined }) {
  const { id, name, total_s, self_s } = node.data;
  const lines = callingLines(node.data);
  const span = focus.x1 - focus.x0;
  const width = Math.min((node.x1 - node.x0) / span, 1);
  const named = width >= thinnestNamed;
  return (
    <a
      href={hrefWith({ zoom: id === rootId ? "" : String(id) })}
      class={look}
      tabIndex={named ? undefined : -1}
      aria-label={name}
      data-help={`${name}${lines && `\nCalled at ${lines}`}\n${shareOf(total_s, node)} (${seconds(total_s)}) with all under it\n${shareOf(self_s, node)} in itself`}
      style={{
        left: `${(100 * Math.max(node.x0 - focus.x0, 0)) / span}%`,
        width: `${100 * width}%`,
        top: node.depth * frameHeight,
        backgroundColor: id === rootId ? "var(--rest)" : looks[node.data.kind].color,
      }}
    >
      {named && name}
      {named && lines && <small> at {lines}</small>}
    </a>
  );
}

export function CallPaths({ params }: Route) {
  const { run } = overview();
  const tree = useMemo(() => treeOf(params.rank), [params.rank]);
  if (!run || calls().frames.length === 0)
    return <Empty title="No call paths">The run has no samples.</Empty>;
  const focus = tree.find(({ data }) => String(data.id) === params.zoom) ?? tree;
  const below = focus.descendants().filter(({ x0, x1 }) => x1 - x0 >= thinnest * (focus.x1 - focus.x0));
  const nodes = [...focus.ancestors().slice(1).reverse(), ...below];
  const hasWords = matcher(params.q);
  const matches = ({ parent, data }: Node) => parent !== null && hasWords(data.name);
  const lookOf = params.q ? lookUnder(tree, matches) : () => undefined;
  const { ranks } = calls();
  const rankChoices = [
    ["", "All ranks"] as const,
    ...ranks.map((rank) => [String(rank), `Rank ${rank}`] as const),
  ];
  const subject = subjectOf(focus.data);
  return (
    <div class="stack">
      <ViewTitle title="Call paths">
        A bar is as wide as its CPU time, and under it is what it runs. Choose one to zoom in.{" "}
        {!run.call_paths && (
          <>
            Callers{run.ranks > 1 && " and ranks"} are missing here: record with <code>--call-paths</code> to
            see them.
          </>
        )}
        {run.call_paths &&
          run.cut_off_paths_pct !== null &&
          `${percent(run.cut_off_paths_pct)} of the paths were cut off before their thread's start.`}
      </ViewTitle>
      <div class="toolbar">
        <SearchBox label="Highlight by name" param="q" params={params} />
        {ranks.length > 1 && <Select label="Rank" param="rank" params={params} choices={rankChoices} />}
        {params.q && (
          <span role="status">{shareOf(matchedTime(tree, matches), tree)} of the time matches</span>
        )}
        <span class="spring" />
        {subject && <a href={hrefOf(subject)}>Open {focus.data.name}</a>}
        {focus.parent && <a href={hrefWith({ zoom: "" })}>Zoom out</a>}
      </div>
      <div class="card">
        <div class="flames" style={{ height: (largest(nodes.map(({ depth }) => depth)) + 1) * frameHeight }}>
          {nodes.map((node) => (
            <Frame key={node.data.id} node={node} focus={focus} look={lookOf(node)} />
          ))}
        </div>
        <Legend items={Object.values(looks)} />
      </div>
      {focus.data.called_at.length > 0 && <CallingLines frame={focus.data} />}
    </div>
  );
}

// A flame graph that hangs from its root, so that it starts at the top of the window.
import { partition, stratify, type HierarchyRectangularNode } from "d3-hierarchy";
import { Empty, ViewTitle } from "../../components/basics";
import { matcher, SearchBox } from "../../components/controls";
import { percent, seconds } from "../../core/format";
import { largest, sum } from "../../core/lists";
import { lazy } from "../../core/payload";
import { hrefWith, type Route } from "../../core/route";
import { Legend } from "../../plots/series";
import type { Subject } from "../model";
import { calls, functions, loops, overview, type CallFrame } from "../parts";
import { hrefOf } from "../subjects";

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

const tree = lazy((): Node => {
  const { total_s, frames } = calls();
  const all: CallFrame = {
    id: rootId,
    parent: null,
    kind: "function",
    name: "All threads",
    function: null,
    loop: null,
    self_s: 0,
    total_s,
  };
  const root = stratify<CallFrame>()
    .id(({ id }) => String(id))
    .parentId(({ id, parent }) => (id === rootId ? null : String(parent ?? rootId)))([all, ...frames]);
  // Totals come from the writer, since they hold the frames that were too thin to keep.
  root.each((node) => Object.assign(node, { value: node.data.total_s }));
  return partition<CallFrame>()(root.sort((a, b) => b.data.total_s - a.data.total_s));
});

function subjectOf({ kind, loop, function: id }: CallFrame): Subject | undefined {
  if (loop !== null && kind === "loop") return loops()[loop];
  return id === null ? undefined : functions()[id];
}

function shareOf(time: number): string {
  return percent((100 * time) / calls().total_s);
}

/** A match under another match is counted once. */
function matchedTime(node: Node, matches: (name: string) => boolean): number {
  if (matches(node.data.name)) return node.data.total_s;
  return sum((node.children ?? []).map((child) => matchedTime(child, matches)));
}

function Frame({ node, focus, faded }: { node: Node; focus: Node; faded: boolean }) {
  const { id, name, total_s, self_s } = node.data;
  const span = focus.x1 - focus.x0;
  const width = Math.min((node.x1 - node.x0) / span, 1);
  const named = width >= thinnestNamed;
  return (
    <a
      href={hrefWith({ zoom: id === rootId ? "" : String(id) })}
      class={faded ? "faded" : undefined}
      tabIndex={named ? undefined : -1}
      aria-label={name}
      data-help={`${name}\n${shareOf(total_s)} (${seconds(total_s)}) with all under it\n${shareOf(self_s)} in itself`}
      style={{
        left: `${(100 * Math.max(node.x0 - focus.x0, 0)) / span}%`,
        width: `${100 * width}%`,
        top: node.depth * frameHeight,
        backgroundColor: id === rootId ? "var(--rest)" : looks[node.data.kind].color,
      }}
    >
      {named && name}
    </a>
  );
}

export function CallPaths({ params }: Route) {
  const { run } = overview();
  if (!run || calls().frames.length === 0)
    return <Empty title="No call paths">The run has no samples.</Empty>;
  const focus = tree().find(({ data }) => String(data.id) === params.zoom) ?? tree();
  const below = focus.descendants().filter(({ x0, x1 }) => x1 - x0 >= thinnest * (focus.x1 - focus.x0));
  const nodes = [...focus.ancestors().slice(1).reverse(), ...below];
  const matches = matcher(params.q);
  const subject = subjectOf(focus.data);
  return (
    <div class="stack">
      <ViewTitle title="Call paths">
        A bar is as wide as its CPU time, and under it is what it runs. Choose one to zoom in.{" "}
        {!run.call_paths && (
          <>
            Callers are missing here: record with <code>--call-paths</code> to see them.
          </>
        )}
        {run.call_paths &&
          run.cut_off_paths_pct !== null &&
          `${percent(run.cut_off_paths_pct)} of the paths were cut off before their thread's start.`}
      </ViewTitle>
      <div class="toolbar">
        <SearchBox label="Highlight by name" param="q" params={params} />
        {params.q && <span role="status">{shareOf(matchedTime(tree(), matches))} of the time matches</span>}
        <span class="spring" />
        {subject && <a href={hrefOf(subject)}>Open {focus.data.name}</a>}
        {focus.parent && <a href={hrefWith({ zoom: "" })}>Zoom out</a>}
      </div>
      <div class="card">
        <div class="flames" style={{ height: (largest(nodes.map(({ depth }) => depth)) + 1) * frameHeight }}>
          {nodes.map((node) => (
            <Frame key={node.data.id} node={node} focus={focus} faded={!matches(node.data.name)} />
          ))}
        </div>
        <Legend items={Object.values(looks)} />
      </div>
    </div>
  );
}

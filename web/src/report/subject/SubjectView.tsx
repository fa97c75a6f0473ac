import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Empty, Facts, Prose, Section, Tag, Warnings } from "../../components/basics";
import { capitalized, place, words } from "../../core/format";
import { groupBy, isPresent } from "../../core/lists";
import { href, type Params, type Route } from "../../core/route";
import { columnsOf, factsOf } from "../columns";
import { Gain } from "../Gain";
import { isLoop, type QualityDetail, type Subject } from "../model";
import { functionDetails, functions, loopDetails, loops } from "../parts";
import { CallSiteLink, functionOf, nestOf, SubjectLink, usersCallOf } from "../subjects";
import { codeOf } from "./code";
import { CodeView } from "./CodeView";
import { ControlFlow } from "./ControlFlow";
import { Cycles, InstructionMix, Streams } from "./iteration";
import { Callees, Callers, NestedLoops, ThreadTimes, Versions, WhenItRan } from "./relations";

const loopKeys = [
  "exclusive.coverage_pct",
  "exclusive.max_thread_time_s",
  "gflops",
  "quality.vectorization_ratio_pct",
  "quality.vector_length_use_pct",
  "quality.cycles",
  "counted.cycles_per_iteration",
  "quality.bottleneck",
];
const functionKeys = [
  "coverage_pct",
  "max_thread_time_s",
  "with_callees_pct",
  "outside_loops.coverage_pct",
  "threads",
  "gflops",
];

function Heading({ subject }: { subject: Subject }) {
  const around = isLoop(subject)
    ? [functionOf(subject), ...nestOf(subject.parent).reverse()].filter(isPresent)
    : [];
  const site = usersCallOf(subject);
  return (
    <div class="headline">
      <ol class="crumbs" aria-label="Where it is">
        <li>
          <a href={href("functions", { module: subject.module })}>{subject.module}</a>
        </li>
        {around.map((outer, depth) => (
          <li key={depth}>
            <SubjectLink subject={outer} />
          </li>
        ))}
      </ol>
      <h1>
        {isLoop(subject) ? `Loop at ${subject.location}` : subject.name}{" "}
        {isLoop(subject) && <Tag>{words(subject.level)}</Tag>}{" "}
        {isLoop(subject) && subject.version !== "main" && <Tag>{subject.version} version</Tag>}
      </h1>
      {site && (
        <p>
          Mostly reached from <CallSiteLink site={site} />.
        </p>
      )}
    </div>
  );
}

function Advice({ subject }: { subject: Subject }) {
  const { advice, verdict, remarks } = subject;
  if (advice.length === 0 && !verdict && remarks.length === 0) return null;
  return (
    <Section title="Advice">
      {verdict && (
        <p>
          <Prose text={verdict} />
        </p>
      )}
      <ol class="advice">
        {advice.map(({ rule, evidence, cure, seconds_saved, expected_speedup, is_ceiling }, index) => (
          <li key={index}>
            <div>
              <h3>{capitalized(words(rule))}</h3>
              <p>
                <Prose text={evidence} />
              </p>
              <p>
                <Prose text={cure} />
              </p>
            </div>
            <Gain
              saved={seconds_saved}
              factor={expected_speedup}
              of={isLoop(subject) ? "the loop" : "this code"}
              isCeiling={is_ceiling}
            />
          </li>
        ))}
      </ol>
      {remarks.length > 0 && <h3>The compiler's remarks</h3>}
      {remarks.map(({ line, text }, index) => (
        <p key={index}>
          <span class="quiet">Line {line}: </span>
          {text}
        </p>
      ))}
    </Section>
  );
}

function Origin({ subject }: { subject: Subject }) {
  const func = functionOf(subject);
  const asCode = (text: string | null | undefined) => text && <code>{text}</code>;
  return (
    <details class="card">
      <summary>Symbol and compilation options</summary>
      <Facts
        facts={[
          { label: "Symbol", value: asCode(func?.symbol) },
          { label: "Lines", value: subject.source && place(subject.source) },
          { label: "File", value: subject.source?.file },
          { label: "Options", value: asCode(func?.compilation_options) ?? "not recorded" },
        ]}
      />
    </details>
  );
}

function AllFigures({ subject }: { subject: Subject }) {
  const groups = [...groupBy(columnsOf(subject).slice(1), ({ group }) => group)]
    .map(([group, columns]) => ({
      group,
      facts: factsOf(
        subject,
        columns.map(({ key }) => key),
      ),
    }))
    .filter(({ facts }) => facts.length > 0);
  return (
    <details class="card">
      <summary>All figures</summary>
      <div class="flowing">
        {groups.map(({ group, facts }) => (
          <div key={group}>
            <h3>{group}</h3>
            <Facts facts={facts} />
          </div>
        ))}
      </div>
    </details>
  );
}

function SubjectView({
  subject,
  detail,
  params,
}: {
  subject: Subject;
  detail: QualityDetail | null | undefined;
  params: Params;
}) {
  const code = useMemo(() => codeOf(subject), [subject]);
  const func = functionOf(subject);
  const codeView = useRef<HTMLDivElement>(null);
  // Links further down choose an instruction.
  useLayoutEffect(() => {
    if (params.at) codeView.current?.scrollIntoView({ block: "nearest" });
  }, [params.at]);
  return (
    <div class="stack">
      <Heading subject={subject} />
      <Facts look="figures" facts={factsOf(subject, isLoop(subject) ? loopKeys : functionKeys)} />
      <Warnings sentences={[func?.problem, func?.count_refusal].filter(isPresent)} />
      <Advice subject={subject} />
      {(code ?? detail ?? subject.source) && (
        <div ref={codeView}>
          <CodeView
            subject={subject}
            code={code}
            critical={detail?.critical_dependency.map(Number) ?? []}
            params={params}
          />
        </div>
      )}
      <Versions subject={subject} />
      <NestedLoops subject={subject} />
      <div class="flowing">
        {detail && <Cycles subject={subject} detail={detail} code={code} />}
        {detail && <InstructionMix subject={subject} detail={detail} />}
        <Callees subject={subject} />
        <Callers subject={subject} />
        {detail && <Streams subject={subject} detail={detail} code={code} />}
        <ThreadTimes subject={subject} />
        <WhenItRan subject={subject} />
      </div>
      {code && <ControlFlow subject={subject} code={code} />}
      <Origin subject={subject} />
      <AllFigures subject={subject} />
    </div>
  );
}

export function LoopView({ subject: id, params }: Route) {
  const loop = loops()[Number(id)];
  if (!loop) return <Empty title="No such loop">This report has no loop {id}.</Empty>;
  return <SubjectView subject={loop} detail={loopDetails()[loop.id]} params={params} />;
}

export function FunctionView({ subject: id, params }: Route) {
  const func = functions()[Number(id)];
  if (!func) return <Empty title="No such function">This report has no function {id}.</Empty>;
  return <SubjectView subject={func} detail={functionDetails()[func.id]} params={params} />;
}

// The code around a subject, and how its time is spread.
import { Facts, Section } from "../../components/basics";
import { number, plural } from "../../core/format";
import { descending } from "../../core/lists";
import { withBar } from "../../table/cells";
import { column, SmallTable } from "../../table/SmallTable";
import { factsOf, loopColumns, pick } from "../columns";
import { isLoop, type CallSite, type Loop, type Subject } from "../model";
import { overview, threads, timeline, type Spread } from "../parts";
import { groupingNote, ThreadBars } from "../spreads";
import { CallSiteLink, coverageOf, keptFor, loopsBySource, loopsWithin, nameOf } from "../subjects";
import { BusyPlot } from "../views/TimelineView";

interface Props {
  subject: Subject;
}

const mostRows = 12;

export function Versions({ subject }: Props) {
  const versions = isLoop(subject) ? (loopsBySource().get(subject.source_loop) ?? []) : [];
  if (versions.length < 2) return null;
  const keys = [
    "location",
    "exclusive.coverage_pct",
    "quality.vector_length_use_pct",
    "quality.elements_per_iteration",
    "quality.cycles",
    "observed.trip_count",
    "counted.iterations",
  ];
  return (
    <Section
      title="Versions"
      note="The compiler made several loops of this one. A peel comes before the main loop, a tail finishes after it, and an alternate runs in its place."
    >
      <SmallTable rows={versions} columns={pick(loopColumns(), keys)} isCurrent={(row) => row === subject} />
    </Section>
  );
}

export function NestedLoops({ subject }: Props) {
  const inside = descending(loopsWithin(subject), coverageOf);
  if (inside.length === 0) return null;
  const keys = [
    "location",
    "level",
    "exclusive.coverage_pct",
    "inclusive.coverage_pct",
    "quality.vector_length_use_pct",
    "first_advice.rule",
  ];
  return (
    <Section
      title="Loops inside it"
      note={
        inside.length > mostRows && `The first ${mostRows} of ${inside.length}. The Functions view has all.`
      }
    >
      <SmallTable rows={inside.slice(0, mostRows)} columns={pick(loopColumns(), keys)} />
    </Section>
  );
}

export function Callers({ subject }: Props) {
  if (subject.called_from.length === 0) return null;
  return (
    <Section title="Called from" note="The nearest call sites in your code.">
      <SmallTable<CallSite>
        rows={subject.called_from}
        columns={[
          column("Call site", "text", (site) => site.function, {
            cell: (site) => <CallSiteLink site={site} />,
          }),
          withBar(
            column<CallSite>("Share", "percent", ({ share_pct }) => share_pct),
            100,
          ),
        ]}
      />
    </Section>
  );
}

export function Callees({ subject }: Props) {
  if (!isLoop(subject) || subject.callees.length === 0) return null;
  return (
    <Section title="What it calls">
      <SmallTable<Loop["callees"][number]>
        rows={subject.callees}
        columns={[
          column("Function", "text", ({ name }) => name),
          column("Calls an iteration", "number", ({ calls_per_iteration }) => calls_per_iteration),
          column("Coverage", "percent", ({ coverage_pct }) => coverage_pct, {
            help: "Its share of all CPU time, on behalf of this loop.",
            whyUnknown: () => "No sampled call path passes through this call.",
          }),
        ]}
      />
    </Section>
  );
}

export function ThreadTimes({ subject }: Props) {
  const data = threads();
  const spread = keptFor(data, subject);
  if (!data || !spread) return null;
  const hosts = overview().run?.hosts.length ?? 0;
  const ran = `${number(subject.threads ?? 0)} of ${plural(overview().run?.threads ?? 0, "thread")} ran it.`;
  return (
    <Section title="Time in each thread" note={`${ran} ${groupingNote(data)}`}>
      <ThreadBars threads={data} spread={spread} />
      <Facts facts={factsOf(subject, ["speedup_if_balanced", "deviation_wall_time_s"])} />
      <SmallTable<Spread["slowest"][number]>
        rows={spread.slowest}
        columns={[
          column("Slowest", "text", ({ name }) => name),
          column("Node", "text", ({ node }) => (hosts > 1 ? node : null)),
          column("Time", "seconds", ({ time_s }) => time_s),
        ]}
      />
    </Section>
  );
}

export function WhenItRan({ subject }: Props) {
  const bins = timeline();
  const values = keptFor(bins, subject);
  if (!bins || !values) return null;
  return (
    <Section title="When it ran">
      <BusyPlot
        label="Its CPU time over the run"
        bins={bins}
        height={170}
        layers={[{ name: nameOf(subject), color: "var(--exe)", values }]}
      />
    </Section>
  );
}

// Finding, naming and linking to loops and functions.
import { fileName } from "../core/format";
import { descending, groupBy, isPresent } from "../core/lists";
import { lazy } from "../core/payload";
import { href } from "../core/route";
import { isLoop, type CallSite, type Func, type Loop, type Subject } from "./model";
import { functions, loops, type BySubject } from "./parts";

export function hrefOf(subject: Subject): string {
  return href(`${isLoop(subject) ? "loop" : "function"}/${subject.id}`);
}

/** The user's hottest call, unless the user wrote the code. */
export function usersCallOf(subject: Subject): CallSite | undefined {
  return subject.source?.in_library === false ? undefined : subject.called_from[0];
}

/** A library's loop goes by the user's line that leads to it, and then by its own. */
export function nameOf(subject: Subject): string {
  if (!isLoop(subject)) return subject.name;
  const site = usersCallOf(subject);
  return site?.file ? `${fileName(site.file)}:${site.line ?? 0} › ${subject.location}` : subject.location;
}

/** Tells a loop from the other versions of its source loop, and says where it is. */
export function longNameOf(subject: Subject): string {
  if (!isLoop(subject)) return subject.name;
  return `${nameOf(subject)}${subject.version === "main" ? "" : ` (${subject.version})`} in ${subject.function}`;
}

export function SubjectLink({ subject }: { subject: Subject }) {
  const help = isLoop(subject) ? `Loop ${subject.id}: ${longNameOf(subject)}` : (subject.symbol ?? undefined);
  return (
    <>
      <a href={hrefOf(subject)} data-help={help}>
        {nameOf(subject)}
      </a>
      {isLoop(subject) && subject.version !== "main" && <span class="quiet"> {subject.version}</span>}
    </>
  );
}

/** "solver.c:12-18 in sweep" */
export function PlacedLink({ subject }: { subject: Subject }) {
  return (
    <>
      <SubjectLink subject={subject} />
      {isLoop(subject) && <span class="quiet"> in {subject.function}</span>}
    </>
  );
}

export function CallSiteLink({ site }: { site: CallSite }) {
  const text =
    site.file === null ? site.function : `${fileName(site.file)}:${site.line ?? 0} in ${site.function}`;
  const loop = site.loop === null ? undefined : loops()[site.loop];
  return loop ? <a href={hrefOf(loop)}>{text}</a> : <span>{text}</span>;
}

/** Of a loop's own blocks; of a whole function. */
export function coverageOf(subject: Subject): number {
  return (isLoop(subject) ? subject.exclusive?.coverage_pct : subject.coverage_pct) ?? 0;
}

export function hottest<Item extends Subject>(subjects: readonly Item[]): Item[] {
  return descending(
    subjects.filter((subject) => coverageOf(subject) > 0),
    coverageOf,
  );
}

export function functionOf(subject: Subject): Func | undefined {
  return isLoop(subject) ? functions()[subject.function_id] : subject;
}

/** Without the loops in which a runtime spins: they are nobody's work, and cannot be made faster. */
export function hottestWork<Item extends Subject>(subjects: readonly Item[]): Item[] {
  return hottest(subjects).filter((subject) => !["omp", "mpi"].includes(functionOf(subject)?.category ?? ""));
}

const loopsByParent = lazy(() => groupBy(loops(), ({ parent }) => parent));
export const loopsBySource = lazy(() => groupBy(loops(), ({ source_loop }) => source_loop));

export function childrenOf(subject: Subject): Loop[] {
  if (isLoop(subject)) return loopsByParent().get(subject.id) ?? [];
  return subject.loops.map((id) => loops()[id]).filter(isPresent);
}

/** The loop with this id, and then those around it, from the inside out. */
export function nestOf(id: number | null): Loop[] {
  const loop = id === null ? undefined : loops()[id];
  return loop ? [loop, ...nestOf(loop.parent)] : [];
}

export function keptFor<Kept>(kept: BySubject<Kept> | null, subject: Subject): Kept | undefined {
  return kept?.[isLoop(subject) ? "loops" : "functions"][subject.id];
}

/** The subjects that a view with a `by` parameter draws. */
export function chosenSubjects(by: string | undefined): Subject[] {
  return by === "functions" ? hottest(functions()) : hottestWork(loops());
}

export const subjectChoices = [
  ["", "Loops"],
  ["functions", "Functions"],
] as const;

// The rows that stand for all the binary versions and inlined copies of one loop of the source.
import { plural } from "../core/format";
import { groupBy, sum } from "../core/lists";
import { cellOf } from "../table/cells";
import type { SubjectColumn } from "./columns";
import type { Loop, Subject } from "./model";
import { copies, loops } from "./parts";
import { coverageOf, hottest } from "./subjects";

/** It sorts as the hottest of its members, but for the figures that add up. */
interface SourceLoop extends Loop {
  members: Loop[];
}

const summedKeys = ["exclusive.coverage_pct", "exclusive.wall_time_s", "samples"];

function sourceLoop(first: Loop, members: Loop[]): SourceLoop {
  const leader = hottest(members)[0] ?? first;
  const exclusive = leader.exclusive && {
    ...leader.exclusive,
    coverage_pct: sum(members.map(coverageOf)),
    wall_time_s: sum(members.map((one) => one.exclusive?.wall_time_s ?? 0)),
  };
  const samples = leader.samples === null ? null : sum(members.map((one) => one.samples ?? 0));
  return { ...leader, exclusive, samples, members };
}

/** A loop that is alone stands for itself. */
export function sourceLoops(): Loop[] {
  const groups = groupBy(loops(), ({ source_loop }) => copies()[source_loop]?.first ?? source_loop);
  return [...groups.values()].flatMap((members) =>
    members[0] && members.length > 1 ? [sourceLoop(members[0], members)] : members,
  );
}

export function membersOf(row: Subject): Loop[] | undefined {
  return (row as Partial<SourceLoop>).members;
}

function describe(members: readonly Loop[]): string {
  const count = new Set(members.map(({ source_loop }) => source_loop)).size;
  return count > 1 ? `${count} copies` : plural(members.length, "version");
}

/** For a group, it shows only what holds for all members. */
export function groupedColumn(column: SubjectColumn): SubjectColumn {
  const { key, value, whyUnknown } = column;
  const isShared = (members: readonly Loop[]) =>
    ["function", "module"].includes(key) && new Set(members.map(value)).size === 1;
  const cell = (row: Subject) => {
    const members = membersOf(row);
    if (!members || summedKeys.includes(key) || isShared(members)) return cellOf(column, row);
    return (
      key === "location" && (
        <>
          {(row as Loop).location} <span class="quiet">{describe(members)}</span>
        </>
      )
    );
  };
  return { ...column, cell, whyUnknown: (row) => (membersOf(row) ? undefined : whyUnknown?.(row)) };
}

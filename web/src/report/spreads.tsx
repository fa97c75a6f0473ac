// A loop's or function's time in each thread.
import { plural, seconds } from "../core/format";
import { largest } from "../core/lists";
import type { Spread, Threads } from "./parts";

function describeColumn({ columns }: Threads, spread: Spread, column: number): string {
  const { first = "", last = "" } = columns[column] ?? {};
  const most = seconds(spread.max_s[column] ?? 0);
  if (first === last) return `${first}: ${most}`;
  return `${first} to ${last}\nSlowest ${most}, mean ${seconds(spread.mean_s?.[column] ?? 0)}`;
}

export function groupingNote({ threads_per_column: size }: Threads): string {
  return size > 1
    ? `Each column stands for ${plural(size, "neighbouring thread")}, and shows the slowest.`
    : "";
}

const mostNamedColumns = 8;

export function ColumnNames({ threads: { columns } }: { threads: Threads }) {
  const few = columns.length <= mostNamedColumns;
  const names = few ? columns.map(({ first }) => first) : [columns[0]?.first, columns.at(-1)?.last];
  return (
    <div class={few ? "column-names each" : "column-names"}>
      {names.map((name) => (
        <span key={name}>{name}</span>
      ))}
    </div>
  );
}

interface Props {
  threads: Threads;
  spread: Spread;
}

/** One row of the heat map: the darker, the closer to the row's slowest thread. */
export function HeatRow({ threads, spread }: Props) {
  const most = largest(spread.max_s);
  const few = spread.max_s.length <= mostNamedColumns;
  return (
    <div class={few ? "heat few" : "heat"}>
      {spread.max_s.map((time, column) => (
        <span
          key={column}
          style={{ "--heat": most > 0 ? (time / most) ** 2 : 0 }}
          data-help={describeColumn(threads, spread, column)}
        >
          {few && seconds(time)}
        </span>
      ))}
    </div>
  );
}

export function ThreadBars({ threads, spread }: Props) {
  const most = largest(spread.max_s);
  return (
    <>
      <div class="thread-bars">
        {spread.max_s.map((time, column) => (
          <span key={column} data-help={describeColumn(threads, spread, column)}>
            <span style={{ height: `${(100 * time) / most}%` }} />
          </span>
        ))}
      </div>
      <ColumnNames threads={threads} />
    </>
  );
}

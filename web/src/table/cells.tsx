import type { ComponentChildren } from "preact";
import { Bar, Dash } from "../components/basics";
import { isNumeric, valueAt, type Column, type Value } from "../core/columns";
import { format } from "../core/format";

export interface TableColumn<Row> extends Column {
  /** What it sorts by, and shows unless it has a `cell`. */
  value: (row: Row) => Value;
  cell?: (row: Row) => ComponentChildren;
  /** Why a null value is unknown. With no reason the row has no such figure, and its cell is blank. */
  whyUnknown?: (row: Row) => string | undefined;
  /** Stands for the title in a small table. */
  heading?: ComponentChildren;
  /** In pixels. */
  width?: number;
  /** Its heading in the list of columns to choose from. */
  group?: string;
}

/** A column that shows the row's value at its key. */
export function keyed<Row extends object>(column: Column): TableColumn<Row> {
  return { ...column, value: (row) => valueAt(row, column.key) };
}

/** The same column, with a bar beside each figure that is full at `full`. */
export function withBar<Row>(column: TableColumn<Row>, full: number, color?: string): TableColumn<Row> {
  const cell = (row: Row) => {
    const value = column.value(row);
    if (typeof value !== "number") return plainCell(value, column);
    return (
      <span class="with-bar">
        <Bar fraction={value / full} color={color} />
        <span>{format(value, column.unit)}</span>
      </span>
    );
  };
  return { ...column, cell, width: 132 };
}

/** A speedup is tinted by how much there is to gain. */
function toneOf(value: Value, { unit }: Column): string | undefined {
  if (value === null) return "quiet";
  if (unit !== "speedup" || typeof value !== "number") return undefined;
  return value < 1.05 ? "quiet" : value >= 2 ? "gain" : undefined;
}

export function plainCell(value: Value, column: Column): ComponentChildren {
  const text = format(value, column.unit);
  const mayBeCut = typeof value === "string" && text.length > 18;
  return (
    <span class={toneOf(value, column)} data-help={mayBeCut ? text : undefined}>
      {text}
    </span>
  );
}

export function cellOf<Row>(column: TableColumn<Row>, row: Row): ComponentChildren {
  const value = column.value(row);
  if (value === null && column.whyUnknown) {
    const why = column.whyUnknown(row);
    return why && <Dash why={why} />;
  }
  return column.cell ? column.cell(row) : plainCell(value, column);
}

export function alignment({ unit }: Column): string {
  return isNumeric(unit) ? "numeric" : "textual";
}

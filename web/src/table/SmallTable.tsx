import { isNumeric, type Unit, type Value } from "../core/columns";
import { alignment, cellOf, type TableColumn } from "./cells";

/** A column of a table that is not driven by keys. */
export function column<Row>(
  title: string,
  unit: Unit,
  value: (row: Row) => Value,
  more: Partial<TableColumn<Row>> = {},
): TableColumn<Row> {
  return { key: title, title, unit, help: "", value, ...more };
}

interface Props<Row> {
  columns: readonly TableColumn<Row>[];
  rows: readonly Row[];
  isCurrent?: (row: Row) => boolean;
}

/** A few rows, all drawn, in the order given. A column with nothing known is left out. */
export function SmallTable<Row>({ columns, rows, isCurrent }: Props<Row>) {
  const shown = columns.filter(({ value }) => rows.some((row) => value(row) !== null));
  return (
    <div class="small-table">
      <table>
        <thead>
          <tr>
            {shown.map((one) => (
              <th
                key={one.key}
                class={alignment(one)}
                style={{ width: one.width ?? (isNumeric(one.unit) ? 104 : undefined) }}
                scope="col"
              >
                {one.heading ?? (
                  <span data-help={one.help || undefined} tabIndex={one.help ? 0 : undefined}>
                    {one.title}
                  </span>
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index} aria-current={isCurrent?.(row)}>
              {shown.map((one) => (
                <td key={one.key} class={alignment(one)}>
                  {cellOf(one, row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

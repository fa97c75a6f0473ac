import {
  createTable,
  getCoreRowModel,
  getFilteredRowModel,
  getSortedRowModel,
  type ColumnDef,
  type Row as ModelRow,
} from "@tanstack/table-core";
import { useMemo } from "preact/hooks";
import type { TableColumn } from "./cells";

export interface TableData<Row> {
  /** Keep these two the same objects between renders: sorted rows are cached by them. */
  rows: Row[];
  columns: readonly TableColumn<Row>[];
  childrenOf?: (row: Row) => Row[] | undefined;
}

export type Filter<Row> = (row: Row) => boolean;

export interface Sorting {
  key: string;
  descending: boolean;
}

const filterId = "(filter)";

/** A row stays if it or any row under it passes the filter. */
export function passes<Row>(
  row: Row,
  filter: Filter<Row>,
  childrenOf: TableData<Row>["childrenOf"],
): boolean {
  return filter(row) || (childrenOf?.(row)?.some((child) => passes(child, filter, childrenOf)) ?? false);
}

function definitions<Row>({ columns, childrenOf }: TableData<Row>): ColumnDef<Row>[] {
  return [
    ...columns.map(({ key, value }): ColumnDef<Row> => ({
      id: key,
      accessorFn: (row) => value(row) ?? undefined,
      sortingFn: "basic",
      sortUndefined: "last",
    })),
    { id: filterId, filterFn: (row, _id, filter: Filter<Row>) => passes(row.original, filter, childrenOf) },
  ];
}

/** The top-level rows, filtered and sorted. */
export function useRowModel<Row>(
  data: TableData<Row>,
  sorting?: Sorting,
  filter?: Filter<Row>,
): ModelRow<Row>[] {
  const table = useMemo(
    () =>
      createTable<Row>({
        data: data.rows,
        columns: definitions(data),
        getSubRows: data.childrenOf,
        getCoreRowModel: getCoreRowModel(),
        getFilteredRowModel: getFilteredRowModel(),
        getSortedRowModel: getSortedRowModel(),
        autoResetAll: false,
        state: {},
        onStateChange: () => undefined, // The address holds the state.
        renderFallbackValue: null,
      }),
    [data.rows, data.columns],
  );
  const columnFilters = useMemo(() => (filter ? [{ id: filterId, value: filter }] : []), [filter]);
  const order = useMemo(
    () => (sorting ? [{ id: sorting.key, desc: sorting.descending }] : []),
    [sorting?.key, sorting?.descending],
  );
  table.setOptions((options) => ({
    ...options,
    state: { ...table.initialState, columnFilters, sorting: order },
  }));
  return table.getSortedRowModel().rows;
}

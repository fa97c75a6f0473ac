import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { number, plural } from "../core/format";
import { groupBy } from "../core/lists";
import { listOf, setParams, toggled } from "../core/route";
import type { TableColumn } from "./cells";
import { DataTable, type DataTableProps } from "./DataTable";
import { passes } from "./useRowModel";

interface ChooserProps<Row> {
  columns: readonly TableColumn<Row>[];
  chosen: readonly string[];
}

function ColumnChooser<Row>({ columns, chosen }: ChooserProps<Row>) {
  const menu = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    const close = (event: Event) => {
      const outside = !(event.target instanceof Node && menu.current?.contains(event.target));
      if (event instanceof KeyboardEvent ? event.key === "Escape" : outside)
        menu.current?.removeAttribute("open");
    };
    const listening = new AbortController();
    for (const type of ["pointerdown", "keydown"])
      addEventListener(type, close, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  const choose = (keys: readonly string[]) => setParams({ columns: keys.join() || "none" });

  return (
    <details class="menu" ref={menu}>
      <summary>Columns</summary>
      <div class="menu-body">
        <div class="toolbar">
          <button onClick={() => setParams({ columns: "" })}>Default</button>
          <button onClick={() => setParams({ columns: "all" })}>All</button>
          <button onClick={() => choose([])}>None</button>
        </div>
        <div class="menu-groups">
          {[...groupBy(columns, ({ group }) => group)].map(([group, members]) => (
            <fieldset key={group}>
              {group && <legend>{group}</legend>}
              {members.map(({ key, title, help }) => (
                <label key={key} class="check" data-help={help}>
                  <input
                    type="checkbox"
                    checked={chosen.includes(key)}
                    onChange={() => choose(toggled(chosen, key))}
                  />
                  {title}
                </label>
              ))}
            </fieldset>
          ))}
        </div>
      </div>
    </details>
  );
}

interface Props<Row> extends Omit<DataTableProps<Row>, "shown"> {
  /** Shown until the user chooses, in this order. The first of `columns` is always shown. */
  defaultKeys: readonly string[];
  /** What a top-level row is, for the count under the table. */
  noun: string;
  /** The filters. */
  children?: ComponentChildren;
  /** Stands between the filters and the table. */
  notice?: ComponentChildren;
  footer?: ComponentChildren;
}

/** A table that fills the window, under its filters and a choice of columns. */
export function Explorer<Row>({ defaultKeys, noun, children, notice, footer, ...table }: Props<Row>) {
  const [name, ...optional] = table.columns;
  const { rows, filter, childrenOf } = table;
  const passing = useMemo(
    () => (filter ? rows.filter((row) => passes(row, filter, childrenOf)) : rows).length,
    [rows, filter],
  );
  const wanted = table.params.columns;
  const chosen = wanted === "all" ? optional.map(({ key }) => key) : wanted ? listOf(wanted) : defaultKeys;
  const shown = chosen.flatMap((key) => optional.filter((one) => one.key === key));
  return (
    <div class="explorer">
      <h1>{table.label}</h1>
      <div class="toolbar">
        {children}
        <span class="spring" />
        {table.childrenOf && (
          <>
            <button onClick={() => setParams({ fold: "open", flip: "" })}>Unfold all</button>
            <button onClick={() => setParams({ fold: "closed", flip: "" })}>Fold all</button>
          </>
        )}
        <ColumnChooser columns={optional} chosen={shown.map(({ key }) => key)} />
      </div>
      {notice}
      <DataTable {...table} shown={name ? [name, ...shown] : shown} />
      <p class="note">
        {filter && `${number(passing)} of `}
        {plural(rows.length, noun)} listed. {footer}
      </p>
    </div>
  );
}

import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import { options } from "preact";
import { useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";

const mostPrintedRows = 500;

/** The browser lays out the paper as soon as beforeprint returns, so the rows cannot wait for a later tick. */
function renderAtOnce(change: () => void): void {
  options.debounceRendering = (render) => render();
  change();
  delete options.debounceRendering;
}

function usePrinting(): boolean {
  const [printing, setPrinting] = useState(false);
  useLayoutEffect(() => {
    const listening = new AbortController();
    addEventListener("beforeprint", () => renderAtOnce(() => setPrinting(true)), {
      signal: listening.signal,
    });
    addEventListener("afterprint", () => setPrinting(false), { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return printing;
}

/** Rows from `first` up to, but not including, `end`. */
export interface RowRange {
  first: number;
  end: number;
}

/** Draws only the rows in sight of a long list of equal rows. On paper, it draws `printed`, or all. */
export function useVirtualRows(
  count: number,
  rowHeight: number,
  printed: RowRange = { first: 0, end: count },
) {
  const scroller = useRef<HTMLDivElement>(null);
  const [, redraw] = useReducer<number, null>((draws) => draws + 1, 0);
  const settings = useMemo(
    () => ({
      count,
      overscan: 8,
      initialRect: { width: innerWidth, height: innerHeight },
      getScrollElement: () => scroller.current,
      estimateSize: () => rowHeight,
      onChange: () => redraw(null),
      scrollToFn: elementScroll,
      observeElementRect,
      observeElementOffset,
    }),
    [count, rowHeight],
  );
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, Element>(settings));
  virtualizer.setOptions(settings);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());

  const printing = usePrinting();
  const items = virtualizer.getVirtualItems();
  const first = printing ? printed.first : (items[0]?.index ?? 0);
  const end = printing ? Math.min(printed.end, first + mostPrintedRows) : first + items.length;
  return {
    scroller,
    first,
    end,
    spaceAbove: printing ? 0 : first * rowHeight,
    spaceBelow: printing ? 0 : (count - end) * rowHeight,
    unprinted: printing ? printed.end - end : 0,
  };
}

import { useLayoutEffect, useRef } from "preact/hooks";

/** Numbers the present entry of the browser's history, when it is first seen. */
function historyEntry(): number {
  if (typeof history.state !== "number") history.replaceState(Math.random(), "");
  return history.state as number;
}

const positions = new Map<number, number>();

/**
 * Starts a new `place` at its top, and returns to where the reader was after Back or Forward. The browser would
 * do that before the view is drawn, while the page is still too short.
 */
export function useScrollMemory(place: string): void {
  const shown = useRef({ place, entry: historyEntry() });
  useLayoutEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    history.scrollRestoration = "manual";
    addEventListener("pagehide", () => (history.scrollRestoration = "auto"), { signal });
    // A click may leave before the scroll that preceded it is reported.
    for (const type of ["scroll", "click"])
      addEventListener(type, () => positions.set(shown.current.entry, scrollY), { signal });
    return () => listening.abort();
  }, []);
  useLayoutEffect(() => {
    const entry = historyEntry();
    if (entry === shown.current.entry) return;
    const top = positions.get(entry) ?? (place === shown.current.place ? scrollY : 0);
    shown.current = { place, entry };
    scrollTo(0, top);
    positions.set(entry, top);
  });
}

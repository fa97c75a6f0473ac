import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { useVirtualRows, type RowRange } from "../components/useVirtualRows";
import { plural } from "../core/format";

export const lineHeight = 20;
const rowsAbove = 3;

interface Props {
  label: string;
  count: number;
  row: (index: number) => ComponentChildren;
  classOf: (index: number) => string;
  /** The row that it opens at. */
  start: number;
  /** It is scrolled into sight whenever it changes. */
  inSight: number | undefined;
  selected: number | undefined;
  onSelect: (index: number, step: number) => void;
  onHover?: (index: number | undefined) => void;
  printed?: RowRange;
}

const steps: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** Lines of code, of which one can be chosen by pointer or by the arrow keys. */
export function Listing({
  label,
  count,
  row,
  classOf,
  start,
  inSight,
  selected,
  onSelect,
  onHover,
  printed,
}: Props) {
  const { scroller, first, end, spaceAbove, spaceBelow, unprinted } = useVirtualRows(
    count,
    lineHeight,
    printed,
  );
  const scrollTo = (index: number) => scroller.current?.scrollTo({ top: (index - rowsAbove) * lineHeight });
  useLayoutEffect(() => scrollTo(start), []);
  useLayoutEffect(() => {
    if (inSight === undefined || !scroller.current) return;
    const offset = inSight * lineHeight - scroller.current.scrollTop;
    if (offset < 0 || offset + lineHeight > scroller.current.clientHeight) scrollTo(inSight);
  }, [inSight]);

  const move = (event: KeyboardEvent) => {
    const step = steps[event.key];
    if (!step) return;
    event.preventDefault();
    onSelect(
      selected === undefined ? (inSight ?? start) : Math.min(Math.max(selected + step, 0), count - 1),
      step,
    );
  };
  return (
    <div
      class="listing"
      role="listbox"
      aria-label={label}
      tabIndex={0}
      ref={scroller}
      onKeyDown={move}
      onMouseLeave={() => onHover?.(undefined)}
    >
      <div style={{ paddingTop: spaceAbove, paddingBottom: spaceBelow }}>
        {Array.from({ length: end - first }, (_, offset) => first + offset).map((index) => (
          <div
            key={index}
            role="option"
            class={classOf(index)}
            aria-selected={index === selected}
            onClick={() => onSelect(index, 0)}
            onMouseEnter={() => onHover?.(index)}
          >
            {row(index)}
          </div>
        ))}
        {unprinted > 0 && <div>And {plural(unprinted, "more line")}.</div>}
      </div>
    </div>
  );
}

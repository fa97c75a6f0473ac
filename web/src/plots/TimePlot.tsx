import { area, curveStepAfter } from "d3-shape";
import { useState } from "preact/hooks";
import { number, seconds } from "../core/format";
import { descending, largest, sum } from "../core/lists";
import { labelHeight, labelWidth } from "./labels";
import { Plot, type Scale } from "./Plot";
import type { Named } from "./series";

export interface Layer extends Named {
  /** One a bin. */
  values: readonly number[];
}

/** Bins from `first` up to, but not including, `end`. */
export interface BinRange {
  first: number;
  end: number;
}

export interface Selection {
  selected?: BinRange;
  /** Called after a drag across two bins or more. */
  onSelect?: (range: BinRange) => void;
}

interface Props extends Selection {
  label: string;
  yLabel: string;
  start: number;
  binWidth: number;
  layers: readonly Layer[];
  height?: number;
}

/** The highest box of `width` bins that lies wholly within a layer, whose edges are given bin by bin. */
function roomIn(bottoms: readonly number[], tops: readonly number[], width: number) {
  const boxes = bottoms.slice(width - 1).map((_, first) => ({
    first,
    bottom: largest(bottoms.slice(first, first + width)),
    top: Math.min(...tops.slice(first, first + width)),
  }));
  return descending(boxes, ({ bottom, top }) => top - bottom)[0];
}

interface BrushProps extends Selection {
  bins: number;
  xOf: (bin: number) => number;
  y: Scale;
  describe: (bin: number) => string;
}

/** Lies over the layers: it explains each bin, lets a drag select some, and veils the others. */
function Brush({ bins, xOf, y, describe, selected, onSelect }: BrushProps) {
  const [drag, setDrag] = useState<{ from: number; to: number }>();
  const binAt = ({ clientX, currentTarget }: PointerEvent) => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    return Math.min(Math.max(Math.floor((bins * (clientX - left)) / width), 0), bins - 1);
  };
  const rangeOf = (from: number, to: number) =>
    from === to ? undefined : { first: Math.min(from, to), end: Math.max(from, to) + 1 };
  const shown = (drag && rangeOf(drag.from, drag.to)) ?? selected;
  const [bottom = 0, top = 0] = y.range();
  const strip = (first: number, end: number) => ({
    x: xOf(first),
    width: xOf(end) - xOf(first),
    y: top,
    height: bottom - top,
  });
  const begin = (event: PointerEvent) => {
    (event.target as Element).setPointerCapture(event.pointerId);
    setDrag({ from: binAt(event), to: binAt(event) });
  };
  const finish = (event: PointerEvent) => {
    const range = drag && rangeOf(drag.from, binAt(event));
    setDrag(undefined);
    if (range) onSelect?.(range);
  };
  return (
    <g
      class={onSelect && "brush"}
      onPointerDown={onSelect && begin}
      onPointerMove={(event) => drag && setDrag({ ...drag, to: binAt(event) })}
      onPointerUp={finish}
      onPointerCancel={() => setDrag(undefined)}
    >
      {Array.from({ length: bins }, (_, bin) => (
        <rect key={bin} class="probe" {...strip(bin, bin + 1)} data-help={describe(bin)} />
      ))}
      {shown && <rect class="veil" {...strip(0, shown.first)} />}
      {shown && <rect class="veil" {...strip(shown.end, bins)} />}
    </g>
  );
}

/** Layers stacked over time, the first at the bottom. Each is named where it has room. */
export function TimePlot({ label, yLabel, start, binWidth, layers, height, ...selection }: Props) {
  const bins = largest(layers.map(({ values }) => values.length));
  const edges = Array.from({ length: bins + 1 }, (_, bin) => bin);
  const timeOf = (bin: number) => start + bin * binWidth;
  const topOf = (layer: number, bin: number) =>
    sum(layers.slice(0, layer + 1).map(({ values }) => values[Math.min(bin, bins - 1)] ?? 0));
  const describe = (bin: number) =>
    [
      `${seconds(timeOf(bin))} to ${seconds(timeOf(bin + 1))}`,
      ...layers
        .filter(({ values }) => values[bin])
        .map(({ name, values }) => `${name}: ${number(values[bin] ?? 0)}`),
    ].join("\n");
  const peak = largest(edges.map((bin) => topOf(layers.length, bin)));

  const marks = (x: Scale, y: Scale) => {
    const xOf = (bin: number) => x(timeOf(bin));
    const shapeOf = (layer: number) =>
      area<number>(
        xOf,
        (bin) => y(topOf(layer - 1, bin)),
        (bin) => y(topOf(layer, bin)),
      ).curve(curveStepAfter)(edges);
    const nameOn = ({ name, values }: Layer, layer: number) => {
      const width = Math.ceil(labelWidth(name) / (xOf(1) - xOf(0)));
      const edge = (of: number) => values.map((_, bin) => topOf(of, bin));
      const room = roomIn(edge(layer - 1), edge(layer), width);
      if (!room || y(room.bottom) - y(room.top) < labelHeight) return null;
      return (
        <text
          key={layer}
          class="label"
          x={xOf(room.first + width / 2)}
          y={y((room.bottom + room.top) / 2)}
          dy="0.32em"
          text-anchor="middle"
        >
          {name}
        </text>
      );
    };
    return (
      <>
        {layers.map(({ color }, layer) => (
          <path key={layer} style={{ fill: color }} d={shapeOf(layer) ?? ""} />
        ))}
        {layers.length > 1 && layers.map(nameOn)}
        <Brush bins={bins} xOf={xOf} y={y} describe={describe} {...selection} />
      </>
    );
  };
  return (
    <Plot
      label={label}
      height={height}
      x={{ label: "Seconds since the start", domain: [start, timeOf(bins)] }}
      y={{ label: yLabel, domain: [0, peak], nice: true }}
    >
      {marks}
    </Plot>
  );
}

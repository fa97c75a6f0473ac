import { scaleLinear, scaleLog, type ScaleContinuousNumeric } from "d3-scale";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { number } from "../core/format";

export type Scale = ScaleContinuousNumeric<number, number>;

export interface Axis {
  label: string;
  domain: readonly [number, number];
  log?: boolean;
  /** Extends the domain to round numbers. */
  nice?: boolean;
  /** No ticks between whole numbers. */
  whole?: boolean;
  ticks?: readonly number[];
  format?: (value: number) => string;
}

export interface PlotProps {
  /** Says what it shows, to those who cannot see it. */
  label: string;
  x: Axis;
  y: Axis;
  height?: number;
}

const margin = { top: 26, right: 16, bottom: 40, left: 52 };

function useWidth() {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(640);
  useLayoutEffect(() => {
    const measure = () => setWidth(Math.max(box.current?.clientWidth ?? 0, 240));
    measure();
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return { box, width };
}

function layOut(axis: Axis, from: number, to: number, pixelsPerTick: number) {
  const [low, high] = axis.domain;
  const scale: Scale = (axis.log ? scaleLog() : scaleLinear())
    .domain([low, high > low ? high : low + 1])
    .range([from, to]);
  const wanted = Math.max(2, Math.abs(to - from) / pixelsPerTick);
  if (axis.nice) scale.nice(wanted);
  // A logarithmic scale gives an empty label to the ticks that would crowd it.
  const label = scale.tickFormat(wanted);
  const ticks =
    axis.ticks ??
    scale.ticks(wanted).filter((tick) => label(tick) && (!axis.whole || Number.isInteger(tick)));
  return { scale, ticks, format: axis.format ?? number };
}

/** Axes and a grid, as wide as their place. `children` draws the marks. */
export function Plot({
  label,
  x,
  y,
  height = 260,
  children,
}: PlotProps & { children: (x: Scale, y: Scale) => ComponentChildren }) {
  const { box, width } = useWidth();
  const right = width - margin.right;
  const bottom = height - margin.bottom;
  const across = layOut(x, margin.left, right, 90);
  const up = layOut(y, bottom, margin.top, 48);
  return (
    <div class="plot" ref={box}>
      <svg viewBox={`0 0 ${width} ${height}`} height={height} role="group" aria-label={label}>
        {up.ticks.map((tick) => (
          <g key={tick} transform={`translate(0,${up.scale(tick)})`}>
            <line class="grid" x1={margin.left} x2={right} />
            <text x={margin.left - 8} dy="0.32em" text-anchor="end">
              {up.format(tick)}
            </text>
          </g>
        ))}
        {across.ticks.map((tick) => (
          <g key={tick} transform={`translate(${across.scale(tick)},${bottom})`}>
            <line class="axis" y2="4" />
            <text y="17" text-anchor="middle">
              {across.format(tick)}
            </text>
          </g>
        ))}
        <line class="axis" x1={margin.left} x2={right} y1={bottom} y2={bottom} />
        <text x={(margin.left + right) / 2} y={height - 4} text-anchor="middle">
          {x.label}
        </text>
        <text y="11">{y.label}</text>
        {children(across.scale, up.scale)}
      </svg>
    </div>
  );
}

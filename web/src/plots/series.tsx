import { area, curveStepAfter, line } from "d3-shape";
import type { ComponentChildren } from "preact";
import { number, percent, seconds } from "../core/format";
import { largest, sum } from "../core/lists";
import { Plot, type PlotProps } from "./Plot";

const paletteSize = 8;

export function seriesColor(index: number): string {
  return `var(--series-${index % paletteSize})`;
}

export interface Named {
  name: string;
  color: string;
  href?: string;
  help?: string;
  /** Stands after the name in the legend. */
  figure?: ComponentChildren;
}

export function Legend({ items }: { items: readonly Named[] }) {
  return (
    <ul class={items.some(({ href }) => href) ? "legend long" : "legend"}>
      {items.map(({ name, color, href, help, figure }, index) => (
        <li key={index} data-help={help}>
          <span class="swatch" style={{ background: color }} />
          {href ? <a href={href}>{name}</a> : <span>{name}</span>}
          {figure && <b>{figure}</b>}
        </li>
      ))}
    </ul>
  );
}

export interface Share extends Named {
  value: number;
}

/** One bar, divided among the parts of a whole. */
export function SharesBar({ shares }: { shares: readonly Share[] }) {
  const total = sum(shares.map(({ value }) => value));
  return (
    <div class="shares">
      {shares
        .filter(({ value }) => value > 0)
        .map(({ name, color, value }) => (
          <span
            key={name}
            style={{ width: `${(100 * value) / total}%`, background: color }}
            data-help={`${name}: ${percent((100 * value) / total)}`}
          />
        ))}
    </div>
  );
}

export interface Line extends Named {
  points: readonly (readonly [x: number, y: number])[];
  dashed?: boolean;
}

const mostDots = 40;

export function LinePlot({ lines, ...plot }: PlotProps & { lines: readonly Line[] }) {
  const dotted = lines.every(({ points }) => points.length <= mostDots);
  const [formatX, formatY] = [plot.x.format ?? number, plot.y.format ?? number];
  return (
    <>
      <Plot {...plot}>
        {(x, y) =>
          lines.map(({ name, color, points, dashed }, index) => (
            <g key={index} style={{ color }}>
              <path
                class={dashed ? "line dashed" : "line"}
                d={line()(points.map(([a, b]) => [x(a), y(b)])) ?? ""}
              />
              {!dashed &&
                dotted &&
                points.map(([a, b]) => (
                  <circle
                    key={a}
                    class="dot"
                    cx={x(a)}
                    cy={y(b)}
                    r="3"
                    data-help={`${name}\n${plot.x.label}: ${formatX(a)}\n${plot.y.label}: ${formatY(b)}`}
                  />
                ))}
            </g>
          ))
        }
      </Plot>
      <Legend items={lines} />
    </>
  );
}

export interface Layer extends Named {
  /** One a bin. */
  values: readonly number[];
}

interface TimePlotProps {
  label: string;
  yLabel: string;
  start: number;
  binWidth: number;
  layers: readonly Layer[];
  height?: number;
}

/** Layers stacked over time, the first at the bottom. */
export function TimePlot({ label, yLabel, start, binWidth, layers, height }: TimePlotProps) {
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

  return (
    <Plot
      label={label}
      height={height}
      x={{ label: "Seconds since the start", domain: [start, timeOf(bins)] }}
      y={{ label: yLabel, domain: [0, peak], nice: true }}
    >
      {(x, y) => (
        <>
          {layers.map(({ color }, layer) => {
            const shape = area<number>(
              (bin) => x(timeOf(bin)),
              (bin) => y(topOf(layer - 1, bin)),
              (bin) => y(topOf(layer, bin)),
            );
            return <path key={layer} style={{ fill: color }} d={shape.curve(curveStepAfter)(edges) ?? ""} />;
          })}
          {edges.slice(0, bins).map((bin) => (
            <rect
              key={bin}
              class="probe"
              x={x(timeOf(bin))}
              width={x(binWidth) - x(0)}
              y={y.range()[1]}
              height={y(0) - (y.range()[1] ?? 0)}
              data-help={describe(bin)}
            />
          ))}
        </>
      )}
    </Plot>
  );
}

import { line } from "d3-shape";
import type { ComponentChildren } from "preact";
import { number, percent } from "../core/format";
import { sum } from "../core/lists";
import { Plot, type PlotProps } from "./Plot";

const paletteSize = 12;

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

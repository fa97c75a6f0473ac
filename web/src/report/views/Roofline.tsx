import { Empty, Section, ViewTitle } from "../../components/basics";
import { Switch } from "../../components/controls";
import { capitalized, number, percent, plural } from "../../core/format";
import { largest } from "../../core/lists";
import type { Route } from "../../core/route";
import { Plot, type Scale } from "../../plots/Plot";
import { Legend, seriesColor } from "../../plots/series";
import { SmallTable } from "../../table/SmallTable";
import { loopColumns, pick } from "../columns";
import type { Loop, Roofs } from "../model";
import { loops, overview } from "../parts";
import { coverageOf, hottest, hrefOf, longNameOf } from "../subjects";

const mostPoints = 300;
const mostRows = 20;
const tableKeys = [
  "location",
  "function",
  "exclusive.coverage_pct",
  "counted.arithmetic_intensity",
  "gflops",
  "roofline.roof",
  "roofline.attainable_gflops",
  "roofline.attained_pct",
];

interface Point {
  loop: Loop;
  /** Infinite for a loop that works in registers. It is drawn at the right edge. */
  intensity: number;
  gflops: number;
}

function colorOf(roof: string | undefined, roofs: Roofs): string {
  const level = roofs.levels.findIndex(({ name }) => name === roof);
  return roof === undefined ? "var(--rest)" : seriesColor(level + 1);
}

function describe({ loop, intensity, gflops }: Point): string {
  const traffic = Number.isFinite(intensity)
    ? `at ${number(intensity)} FLOP a byte`
    : "with no memory access";
  const place = loop.roofline
    ? `\n${percent(loop.roofline.attained_pct)} of the ${loop.roofline.roof} roof`
    : "";
  return `${longNameOf(loop)}\n${percent(coverageOf(loop))} of the time\n${number(gflops)} GFLOP/s ${traffic}${place}`;
}

function RoofLines({ roofs, x, y }: { roofs: Roofs; x: Scale; y: Scale }) {
  const [left = 0, right = 0] = x.domain();
  const [floor = 0] = y.domain();
  const slope = (Math.atan2(y(10) - y(1), x(10) - x(1)) * 180) / Math.PI;
  const firstRidge = roofs.gflops / largest(roofs.levels.map(({ gb_per_s }) => gb_per_s));
  return (
    <>
      {roofs.levels.map(({ name, gb_per_s }, level) => {
        const start = Math.max(left, floor / gb_per_s);
        return (
          <g key={name} style={{ color: colorOf(name, roofs) }}>
            <line
              class="line"
              x1={x(start)}
              y1={y(start * gb_per_s)}
              x2={x(roofs.gflops / gb_per_s)}
              y2={y(roofs.gflops)}
            />
            <text
              transform={`translate(${x(start)},${y(start * gb_per_s)}) rotate(${slope})`}
              x={12 + 28 * level}
              y="-5"
            >
              {name}
            </text>
          </g>
        );
      })}
      <g style={{ color: colorOf("compute", roofs) }}>
        <line class="line" x1={x(firstRidge)} x2={x(right)} y1={y(roofs.gflops)} y2={y(roofs.gflops)} />
        <line
          class="line dashed"
          x1={x(2 * firstRidge)}
          x2={x(right)}
          y1={y(2 * roofs.gflops)}
          y2={y(2 * roofs.gflops)}
        />
        <text x={x(right)} y={y(roofs.gflops) - 6} text-anchor="end">
          Double precision
        </text>
        <text x={x(right)} y={y(2 * roofs.gflops) - 6} text-anchor="end">
          Single precision
        </text>
      </g>
    </>
  );
}

function RooflinePlot({ roofs, points }: { roofs: Roofs; points: Point[] }) {
  const ridges = roofs.levels.map(({ gb_per_s }) => roofs.gflops / gb_per_s);
  const intensities = points.map(({ intensity }) => intensity).filter(Number.isFinite);
  const speeds = points.map(({ gflops }) => gflops);
  const left = Math.min(...intensities, ...ridges.map((ridge) => ridge / 4)) / 3;
  return (
    <Plot
      label="Each loop's speed against its arithmetic intensity, under the machine's roofs"
      height={460}
      x={{
        label: "Arithmetic intensity: FLOP a byte loaded or stored",
        log: true,
        domain: [left, largest([...intensities, ...ridges]) * 3],
      }}
      y={{
        label: "GFLOP/s",
        log: true,
        domain: [Math.min(...speeds, roofs.gflops / 30) / 3, largest([...speeds, 2 * roofs.gflops]) * 1.5],
      }}
    >
      {(x, y) => (
        <>
          <RoofLines roofs={roofs} x={x} y={y} />
          {points.map((point) => (
            <a
              key={point.loop.id}
              href={hrefOf(point.loop)}
              aria-label={longNameOf(point.loop)}
              data-help={describe(point)}
            >
              <circle
                class={point.loop.roofline?.level_is_inferred ? "point hollow" : "point"}
                cx={x(Math.min(point.intensity, x.domain()[1] ?? 0))}
                cy={y(point.gflops)}
                r={4 + 1.6 * Math.sqrt(coverageOf(point.loop))}
                style={{ color: colorOf(point.loop.roofline?.roof, roofs) }}
              />
            </a>
          ))}
        </>
      )}
    </Plot>
  );
}

export function Roofline({ params }: Route) {
  const allRoofs = overview().roofs;
  const roofs = params.threads === "1" ? allRoofs[0] : allRoofs.at(-1);
  const points = hottest(loops())
    .map((loop) => ({
      loop,
      intensity: loop.counted?.bytes === 0 ? Infinity : (loop.counted?.arithmetic_intensity ?? 0),
      gflops: loop.gflops ?? 0,
    }))
    .filter(({ intensity, gflops }) => intensity > 0 && gflops > 0)
    .slice(0, mostPoints);
  if (!overview().run?.counted) {
    return (
      <Empty title="No roofline: this run has no counts">
        A roofline needs each loop's FLOP and bytes. <code>loopglass run --count</code> counts them in a
        second run, and measures the machine's roofs.
      </Empty>
    );
  }
  if (!roofs) {
    return (
      <Empty title="No roofline: the machine's roofs are unknown">
        Run <code>loopglass calibrate DIR</code> on the machine that ran the program, and write this page
        again.
      </Empty>
    );
  }
  if (points.length === 0) {
    return <Empty title="No loop to place">No counted loop has FLOP and enough samples for a speed.</Empty>;
  }
  const choices = allRoofs.map(
    ({ threads }) => [threads === 1 ? "1" : "", plural(threads, "thread")] as const,
  );
  const limits = [
    { name: "compute", figure: `${number(roofs.gflops)} GFLOP/s` },
    ...roofs.levels.map(({ name, gb_per_s }) => ({ name, figure: `${number(gb_per_s)} GB/s` })),
  ];
  return (
    <div class="stack">
      <ViewTitle title="Roofline">
        Each circle is a loop, sized by its time. One that is close under its roof is as fast as this machine
        allows; one far under it has room to gain.
      </ViewTitle>
      <Section
        title={`Roofs for ${plural(roofs.threads, "thread")}`}
        note="A circle has the colour of its roof. A hollow one's roof is inferred from its speed: its data may well be in a nearer cache."
        aside={
          choices.length > 1 && <Switch label="Roofs for" param="threads" params={params} choices={choices} />
        }
      >
        <RooflinePlot roofs={roofs} points={points} />
        <Legend
          items={limits.map(({ name, figure }) => ({
            name: `${capitalized(name)} roof`,
            figure,
            color: colorOf(name, roofs),
          }))}
        />
      </Section>
      <Section title="Loops on the roofline">
        <SmallTable
          rows={points.slice(0, mostRows).map(({ loop }) => loop)}
          columns={pick(loopColumns(), tableKeys)}
        />
      </Section>
    </div>
  );
}

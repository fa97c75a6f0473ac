// Where labels can stand in a plot without covering each other.

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A box is wider than its text, which stands at the side nearest to what it names. */
export interface LabelBox extends Box {
  anchor?: "start" | "end";
}

export function textPlace({ x, y, width, anchor }: LabelBox) {
  const share = { start: 0, middle: 0.5, end: 1 }[anchor ?? "middle"];
  return { x: x + share * width, y: y + labelHeight - 3, "text-anchor": anchor ?? "middle" };
}

export const labelHeight = 14;
const characterWidth = 6.6;

/** An estimate that errs on the wide side, since text cannot be measured before it is drawn. */
export function labelWidth(text: string): number {
  return text.length * characterWidth;
}

function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function holds(outer: Box, { x, y, width, height }: Box): boolean {
  return (
    x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height
  );
}

/** Takes the first of the `wanted` boxes that lies within `bounds` and is free, and adds it to `taken`. */
export function claimBox(wanted: readonly LabelBox[], bounds: Box, taken: Box[]): LabelBox | undefined {
  const free = wanted.find((box) => holds(bounds, box) && !taken.some((other) => overlap(box, other)));
  if (free) taken.push(free);
  return free;
}

/** The places for a label beside a mark: right, left, below and above. */
export function boxesAround(mark: Box, text: string): LabelBox[] {
  const size = { width: labelWidth(text), height: labelHeight };
  const level = mark.y + (mark.height - size.height) / 2;
  const centred = mark.x + (mark.width - size.width) / 2;
  return [
    { x: mark.x + mark.width + 3, y: level, anchor: "start" as const },
    { x: mark.x - size.width - 3, y: level, anchor: "end" as const },
    { x: centred, y: mark.y + mark.height + 1 },
    { x: centred, y: mark.y - size.height - 1 },
  ].map((corner) => ({ ...corner, ...size }));
}

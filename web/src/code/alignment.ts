import { diffArrays } from "diff";

/** One row of two listings side by side. A side with no line there is undefined. */
export interface AlignedRow<Line> {
  before?: Line;
  after?: Line;
  differs: boolean;
}

/** Pairs the lines with equal keys, by Myers's algorithm. Those that differ stand opposite each other. */
export function align<Line>(
  before: readonly Line[],
  after: readonly Line[],
  keyOf: (line: Line) => string,
): AlignedRow<Line>[] {
  const rows: AlignedRow<Line>[] = [];
  let [nextBefore, nextAfter] = [0, 0];
  const addUpTo = (endBefore: number, endAfter: number, differs: boolean) => {
    while (nextBefore < endBefore || nextAfter < endAfter) {
      rows.push({
        before: nextBefore < endBefore ? before[nextBefore++] : undefined,
        after: nextAfter < endAfter ? after[nextAfter++] : undefined,
        differs,
      });
    }
  };
  let [endBefore, endAfter] = [0, 0];
  for (const { added, removed, count } of diffArrays(before.map(keyOf), after.map(keyOf))) {
    const isShared = !added && !removed;
    if (isShared) addUpTo(endBefore, endAfter, true);
    if (!added) endBefore += count;
    if (!removed) endAfter += count;
    if (isShared) addUpTo(endBefore, endAfter, false);
  }
  addUpTo(endBefore, endAfter, true);
  return rows;
}

/**
 * An instruction without what any rebuild changes: addresses, offsets and the choice among registers of one kind.
 * The kind stays, so that `addpd %xmm0` and `addpd %ymm0` differ, as do `v0.2d` and `v0.4s`.
 */
export function instructionShape(text: string): string {
  const [mnemonic = "", ...operands] = text.split(/\s+/);
  const shape = operands
    .join("")
    .replace(/(?<![\w.$#-])-?(0x[\da-f]+|\d+)(?![\w)])/g, "")
    .replace(/\b(?:[re]?(?:[abcd]x|[sd]il?|[bs]pl?)|[abcd]l|r\d+[dwb]?)\b/g, "r")
    .replace(/\b([xyz]mm|[a-z])\d+\b/g, "$1");
  return `${mnemonic} ${shape}`;
}

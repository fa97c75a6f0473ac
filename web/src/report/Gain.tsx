import { seconds, speedup } from "../core/format";

export const ceilingHelp =
  "A ceiling: the gain may be smaller. A forecast needs figures that this report lacks.";

interface Props {
  saved: number | null;
  factor: number | null;
  /** What the factor speeds up. */
  of: string;
  isCeiling: boolean;
}

/** What a change would gain. A ceiling is never shown as a forecast. */
export function Gain({ saved, factor, of, isCeiling }: Props) {
  if (saved === null && factor === null) return <div class="gain-box quiet">gain unknown</div>;
  const help = isCeiling ? ceilingHelp : "A forecast of the gain, with the limits of memory.";
  return (
    <div class="gain-box" data-help={help} tabIndex={0}>
      <span>{isCeiling ? "up to" : "about"} </span>
      <b>{saved === null ? speedup(factor ?? 1) : seconds(saved)}</b>
      <div>
        {saved !== null && "saved"}
        {saved !== null && factor !== null && `, ${speedup(factor)} `}
        {factor !== null && `for ${of}`}
      </div>
    </div>
  );
}

// What every listing of source or assembly is drawn from.
import { Prose, Tag } from "../components/basics";
import type { Token } from "./highlight";

export interface Source {
  path: string;
  text: string | null;
  problem: string;
  is_newer_than_binary: boolean;
}

export function Tokens({ tokens = [] }: { tokens: readonly Token[] | undefined }) {
  return (
    <span>
      {tokens.map(({ text, look }, place) => (
        <span key={place} class={look}>
          {text}
        </span>
      ))}
    </span>
  );
}

export function InstructionText({ text }: { text: string }) {
  const [mnemonic, ...operands] = text.split(/\s+/);
  return (
    <>
      <span class="mnemonic">{mnemonic} </span>
      <span>{operands.join(" ")}</span>
    </>
  );
}

/** A figure over a bar. `heat` runs from 0 to 1. */
export function Share({ heat, text }: { heat: number; text: string }) {
  return (
    <span class="share" style={{ "--heat": heat || 0 }}>
      {heat > 0 && text}
    </span>
  );
}

export function NewerTag({ source }: { source: Source | undefined }) {
  if (!source?.is_newer_than_binary) return null;
  return (
    <Tag
      warns
      help="The file was changed or copied after the binary was built, so its lines may not match the code."
    >
      newer than the binary
    </Tag>
  );
}

/** Stands for a listing, and says why there is none. */
export function Absent({ text }: { text: string }) {
  return (
    <p class="listing absent">
      <span>
        <Prose text={text} />
      </span>
    </p>
  );
}

import type { ComponentChildren } from "preact";
import { unknown } from "../core/format";

interface Parent {
  children?: ComponentChildren;
}

/** A view's title, and a sentence on how to read it. */
export function ViewTitle({ title, children }: Parent & { title: string }) {
  return (
    <div class="view-title">
      <h1>{title}</h1>
      {children && <p>{children}</p>}
    </div>
  );
}

interface SectionProps extends Parent {
  title: string;
  note?: ComponentChildren;
  /** Stands at the right of the title. */
  aside?: ComponentChildren;
}

export function Section({ title, note, aside, children }: SectionProps) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {note && <p class="note">{note}</p>}
      {children}
    </section>
  );
}

/** Stands where there is nothing to show, and says why. */
export function Empty({ title, children }: Parent & { title: string }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

/** A sentence in which code stands between backquotes. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`]*)`/).map((piece, index) => (index % 2 ? <code>{piece}</code> : piece))}</>;
}

/** More would push the answer out of sight. */
const mostOpenWarnings = 3;

export function Warnings({ sentences }: { sentences: readonly string[] }) {
  if (sentences.length === 0) return null;
  const lines = sentences.map((text) => (
    <p key={text}>
      <Prose text={text} />
    </p>
  ));
  const folded = lines.length > mostOpenWarnings ? lines.splice(mostOpenWarnings - 1) : [];
  return (
    <section class="warnings" aria-label="Warnings">
      {lines}
      {folded.length > 0 && (
        <details>
          <summary>{folded.length} more warnings</summary>
          {folded}
        </details>
      )}
    </section>
  );
}

export function Tag({ help, warns, children }: Parent & { help?: string; warns?: boolean }) {
  return (
    <span class={warns ? "tag warns" : "tag"} data-help={help} tabIndex={help ? 0 : undefined}>
      {children}
    </span>
  );
}

/** Stands for an unknown figure, and says why it is unknown. */
export function Dash({ why }: { why: string }) {
  return (
    <span class="dash" role="img" aria-label={`Unknown. ${why}`} data-help={why} tabIndex={0}>
      {unknown}
    </span>
  );
}

/** `fraction` runs from 0 to 1. */
export function Bar({ fraction, color }: { fraction: number; color?: string }) {
  const width = `${100 * Math.min(Math.max(fraction || 0, 0), 1)}%`;
  return (
    <span class="bar" aria-hidden="true">
      <span style={{ width, background: color }} />
    </span>
  );
}

export interface Fact {
  label: string;
  /** A fact without a value is left out. */
  value: ComponentChildren;
  help?: string;
}

/** Labelled values: as a list, or as a row of large figures. */
export function Facts({ facts, look = "list" }: { facts: readonly Fact[]; look?: "list" | "figures" }) {
  const known = facts.filter(({ value }) => Boolean(value) || value === 0);
  if (known.length === 0) return null;
  return (
    <dl class={`facts facts-${look}`}>
      {known.map(({ label, value, help }) => (
        <div key={label}>
          <dt>
            <span data-help={help} tabIndex={help ? 0 : undefined}>
              {label}
            </span>
          </dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

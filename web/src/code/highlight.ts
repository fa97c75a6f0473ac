import type { RootContent } from "hast";
import cpp from "highlight.js/lib/languages/cpp";
import fortran from "highlight.js/lib/languages/fortran";
import { createLowlight } from "lowlight";

export interface Token {
  text: string;
  /** highlight.js's classes. */
  look?: string;
}

const highlighter = createLowlight({ cpp, fortran });
/** A longer file would hold up the view for a second. */
const mostHighlightedBytes = 400_000;

function languageOf(path: string): string | undefined {
  if (/\.(f|for|ftn|fpp|f\d\d)$/i.test(path)) return "fortran";
  // Headers have any ending, or none.
  return /\.(s|asm)$/i.test(path) ? undefined : "cpp";
}

function flatten(node: RootContent, look?: string): Token[] {
  if (node.type === "text") return [{ text: node.value, look }];
  if (node.type !== "element") return [];
  const classes = node.properties.className;
  return node.children.flatMap((child) => flatten(child, Array.isArray(classes) ? classes.join(" ") : look));
}

/** The tokens of each line. They stay text: no markup is made from a source. */
export function highlightLines(path: string, source: string): Token[][] {
  const text = source.replaceAll("\r\n", "\n").replace(/\n$/, "");
  const language = text.length <= mostHighlightedBytes ? languageOf(path) : undefined;
  const tokens = language
    ? highlighter.highlight(language, text).children.flatMap((node) => flatten(node))
    : [{ text }];
  const lines: Token[][] = [[]];
  for (const token of tokens) {
    token.text.split("\n").forEach((piece, index) => {
      if (index > 0) lines.push([]);
      if (piece) lines.at(-1)?.push({ ...token, text: piece });
    });
  }
  return lines;
}

import { classHighlighter, highlightCode } from "@lezer/highlight";
import { parser } from "@lezer/javascript";
import { diffArrays } from "diff";

const CONTEXT_LINES = 3;
// Past it, two long and unlike texts are shown one after the other.
const DIFF_TIMEOUT_MS = 300;

/**
 * Characters that can't be seen, or that reorder their neighbours. Some end a comment without starting a line, so
 * whoever reviews the code would miss a statement.
 */
const HIDDEN = /((?!\t)[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;
/** An emoji may be spelt with these, and they hide nothing. */
const IN_EMOJI = /^[\u200d\ufe0f]$/u;

export type Token = { text: string; className: string };
export type Line = { number: number; tokens: Token[]; change?: "added" | "removed" };
/** A number stands for that many unchanged lines. */
type DiffRow = Line | number;

const withPlainBreaks = (code: string): string => code.replaceAll("\r\n", "\n").replace(/\n+$/, "");

function revealed(text: string, className: string): Token[] {
  return text.split(HIDDEN).flatMap((part, place) => {
    if (place % 2 === 0 || IN_EMOJI.test(part)) return part ? { text: part, className } : [];
    const codePoint = part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return { text: `U+${codePoint}`, className: "tok-hidden" };
  });
}

/** JavaScript as highlighted lines. */
export function linesOf(source: string): Line[] {
  const code = withPlainBreaks(source);
  if (!code) return [];
  const lines: Line[] = [{ number: 1, tokens: [] }];
  highlightCode(
    code,
    parser.parse(code),
    classHighlighter,
    (text, className) => lines.at(-1)?.tokens.push(...revealed(text, className)),
    () => lines.push({ number: lines.length + 1, tokens: [] }),
  );
  return lines;
}

/** Every line of both versions, in order. A removed line has its old number. */
export function diffLines(before: string, after: string): Line[] {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const textsOf = (lines: Line[]): string[] => lines.map(({ tokens }) => tokens.map(({ text }) => text).join(""));
  const parts = diffArrays(textsOf(old), textsOf(fresh), { timeout: DIFF_TIMEOUT_MS }) ?? [
    { count: old.length, added: false, removed: true },
    { count: fresh.length, added: true, removed: false },
  ];
  return parts.flatMap(({ count, added, removed }): Line[] => {
    if (added) return fresh.splice(0, count).map((line) => ({ ...line, change: "added" }));
    const earlier = old.splice(0, count);
    return removed ? earlier.map((line) => ({ ...line, change: "removed" })) : fresh.splice(0, count);
  });
}

/** Folds away the lines that are far from any change. */
export function foldUnchanged(lines: Line[]): DiffRow[] {
  const rows: DiffRow[] = [];
  for (const [place, line] of lines.entries()) {
    const around = lines.slice(Math.max(0, place - CONTEXT_LINES), place + CONTEXT_LINES + 1);
    const last = rows.at(-1);
    if (around.some(({ change }) => change)) rows.push(line);
    else if (typeof last === "number") rows[rows.length - 1] = last + 1;
    else rows.push(1);
  }
  return rows;
}

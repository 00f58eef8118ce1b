/** The most of a file that a model is given at once. */
export const PART_BYTES = 16_000;

/** What tells where a value ends. */
export type Syntax = "json" | "csv" | "lines";

/** `isCutInside` if one value is longer than a part, and goes on in the next. */
export type Part = { start: number; end: number; isCutInside: boolean };

const [NEWLINE, SPACE, QUOTE, COMMA, BACKSLASH] = Buffer.from('\n ",\\');
const OPENERS = new Set(Buffer.from("[{"));
const CLOSERS = new Set(Buffer.from("]}"));
/** Any cut between words is worse than any between values. */
const BETWEEN_WORDS = 1e9;

/** Gives, for each byte in turn, the cost of a cut after it: the lower the better, and Infinity inside a value. */
function costsFor(syntax: Syntax): (byte: number) => number {
  let [isQuoted, isEscaped, depth, previous] = [false, false, 0, NEWLINE];
  if (syntax === "lines") return (byte) => (byte === NEWLINE ? 0 : byte === SPACE ? BETWEEN_WORDS : Infinity);
  if (syntax === "csv") {
    return (byte) => {
      // A mark in the middle of a field, as in 5" disk, opens nothing. One that is doubled closes and opens again.
      if (byte === QUOTE) isQuoted = !isQuoted && /[\n,;\t|"]/.test(String.fromCharCode(previous ?? 0));
      if (byte !== SPACE) previous = byte;
      return byte === NEWLINE && !isQuoted ? 0 : Infinity;
    };
  }
  return (byte) => {
    if (isEscaped) isEscaped = false;
    else if (byte === QUOTE) isQuoted = !isQuoted;
    else if (isQuoted) isEscaped = byte === BACKSLASH;
    else if (OPENERS.has(byte)) depth += 1;
    else if (CLOSERS.has(byte)) depth -= 1;
    else if (byte === COMMA || (byte === NEWLINE && depth === 0)) return depth;
    return Infinity;
  };
}

/** Cuts UTF-8 text between lines, rows, or the outermost JSON values that will do. The parts join up to the whole. */
export function splitParts(bytes: Uint8Array, syntax: Syntax, size = PART_BYTES): Part[] {
  const costOf = costsFor(syntax);
  const parts: Part[] = [];
  let start = 0;
  let cuts: { end: number; cost: number }[] = [];
  for (let at = 0; at < bytes.length; at += 1) {
    while (at - start >= size) {
      // So that one good cut near the start makes no part of a few bytes.
      const late = cuts.filter(({ end, cost }) => end - start > size / 4 && cost < BETWEEN_WORDS);
      const choices = late.length > 0 ? late : cuts;
      const best = choices.reduce((one, other) => (other.cost <= one.cost ? other : one), { end: at, cost: Infinity });
      let { end } = best;
      while (end > start + 1 && (bytes[end] ?? 0) >> 6 === 0b10) end -= 1;
      parts.push({ start, end, isCutInside: best.cost >= BETWEEN_WORDS });
      start = end;
      cuts = cuts.filter((cut) => cut.end > end);
    }
    const cost = costOf(bytes[at] ?? 0);
    if (cost < Infinity) cuts.push({ end: at + 1, cost });
  }
  return [...parts, { start, end: bytes.length, isCutInside: false }];
}

/** As much of a text as makes one part. It is quick, however long the text. */
export function startOf(text: string, size = PART_BYTES): string {
  const bytes = Buffer.from(text.slice(0, size + 2));
  const [first] = splitParts(bytes, /^\s*(\[\s*)*[[{]\s*["\d]/.test(text.slice(0, 100)) ? "json" : "lines", size);
  return bytes.toString("utf8", 0, first?.end);
}

// Ways to spoil a valid input. Each keeps most of its structure, so that a parser gets past its first check.
import fc, { type Arbitrary } from "fast-check";

const AWKWARD = [
  ..." \t\n\r\0\"'`\\/*_-~#@$%&|,.:;=+?!<>()[]{}0a",
  ...[
    "\r\n",
    "\ufeff",
    "\u00a0",
    "\u200b",
    "\u2028",
    "\u0301",
    "\ud83d",
    "👩‍👩‍👧",
    "İ",
    "ß",
    "ﷺ",
    "９",
    "٣",
    "，",
    "年",
  ],
  ...["-1", "00", "1e9", "9999", "2147483648", "9".repeat(25), "NaN", "null", "__proto__", "constructor", "$&"],
];

/** Long enough for a cost that grows with the square of the length to show. */
const LONGEST_RUN = 40_000;

const place = fc.nat(9999).map((n) => n / 10_000);
const edit = <Piece>(pieces: Arbitrary<Piece>) =>
  fc.record({
    at: place,
    drop: fc.oneof(fc.constant(0), fc.nat(8)),
    // A number stands for so many of the characters that come next.
    put: fc.oneof(pieces, fc.nat(12)),
    fill: fc.oneof({ weight: 15, arbitrary: fc.constant(0) }, { weight: 1, arbitrary: fc.nat(LONGEST_RUN) }),
  });

/** Up to four edits, each of which drops, adds or repeats something. `words` are the format's own. */
export function mutated(valid: Arbitrary<string>, words: string[] = [], longest = LONGEST_RUN): Arbitrary<string> {
  const pieces = fc.oneof(fc.constantFrom(...AWKWARD), fc.constantFrom("", ...words));
  return fc.tuple(valid, fc.array(edit(pieces), { maxLength: 4 })).map(([start, edits]) =>
    edits.reduce((text, { at, drop, put, fill }) => {
      const index = Math.floor(at * (text.length + 1));
      const piece = typeof put === "number" ? text.slice(index, index + put) : put;
      const times = 1 + Math.floor(Math.min(fill, Math.max(0, longest - text.length)) / (piece.length || 1));
      return text.slice(0, index) + piece.repeat(times) + text.slice(index + drop);
    }, start),
  );
}

/** Overwrites a few bytes, often with what a length or an offset would choke on, and may cut the end off. */
export function mutatedBytes(valid: Arbitrary<Uint8Array>): Arbitrary<Buffer> {
  const bytes = fc.oneof(
    fc.constantFrom([0], [0x80], [0xff], [0xff, 0xff], [0, 0, 0, 0], [0xff, 0xff, 0xff, 0x7f]),
    fc.array(fc.nat(255), { minLength: 1, maxLength: 4 }),
  );
  const edits = fc.array(fc.tuple(place, bytes), { maxLength: 4 });
  return fc.tuple(valid, edits, fc.oneof(fc.constant(1), fc.constant(1), place)).map(([start, edits, kept]) => {
    const copy = Buffer.from(start);
    for (const [at, put] of edits) Buffer.from(put).copy(copy, Math.floor(at * copy.length));
    return copy.subarray(0, Math.ceil(kept * copy.length));
  });
}

const strayValue = fc.oneof(
  fc.constantFrom(undefined, null, true, 0, -1, 1.5, 1e21, 2 ** 31, "", [], {}, [[]], [null], { toString: 1 }),
  fc.constantFrom(...AWKWARD),
  fc.jsonValue({ maxDepth: 2 }),
);

function pathsIn(value: unknown): string[][] {
  const inner = value && typeof value === "object" ? Object.entries(value) : [];
  return inner.flatMap(([key, item]) => [[key], ...pathsIn(item).map((path) => [key, ...path])]);
}

function withValue(outer: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  if (!outer || typeof outer !== "object") return outer;
  return Object.assign(Array.isArray(outer) ? [...outer] : { ...outer }, { [key]: withValue(outer[key], rest, value) });
}

/** One of the samples as JSON, with up to three of its values left out, spoilt, or of another type. */
export function mutatedJson(...samples: object[]): Arbitrary<string> {
  const spoilt = JSON.parse(JSON.stringify(samples)).map((sample) => {
    const changes = pathsIn(sample).map((path) => {
      const old = path.reduce((outer, key) => outer[key], sample);
      const written = typeof old === "string" ? old : JSON.stringify(old);
      return fc.tuple(fc.constant(path), fc.oneof(strayValue, mutated(fc.constant(written))));
    });
    return fc
      .array(fc.oneof(...changes), { maxLength: 3 })
      .map((all) => JSON.stringify(all.reduce((value, [path, put]) => withValue(value, path, put), sample)));
  });
  return fc.oneof(...spoilt);
}

/** Words of a format in any order. */
export const soupOf = (words: string[], maxLength = 12, between = ""): Arbitrary<string> =>
  fc.array(fc.constantFrom(...words), { maxLength, size: "max" }).map((some) => some.join(between));

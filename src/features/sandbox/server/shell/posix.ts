// Rules of C and POSIX for which just-bash uses JavaScript's. `scripts/just-bash/fixes.mjs` puts them in place.

/** `%f`, which takes an exact half to the even digit, where `toFixed` takes it up. */
export function fixed(value: number, digits: number): string {
  const rounded = value.toFixed(digits);
  if (!Number.isFinite(value) || digits > 20 || Math.abs(value) >= 1e21) return rounded;
  const half = new RegExp(`^(-?\\d+\\.\\d{${digits}})50*$`).exec(value.toFixed(100))?.[1]?.replace(/\.$/, "");
  return half && /[02468]$/.test(half) ? half : rounded;
}

/** `%e`, whose exponent has at least two digits. */
export const exponential = (value: number, digits: number): string =>
  value.toExponential(digits).replace(/(?<=e[+-])\d$/, "0$&");

/** `%g`. */
export function general(value: number, precision: number): string {
  const digits = Math.max(1, precision) - 1;
  const scientific = exponential(value, digits);
  const exponent = Number(scientific.split("e")[1]);
  const text = exponent >= -4 && exponent <= digits ? fixed(value, digits - exponent) : scientific;
  return text.replace(/(\.\d*?)0+(?=e|$)/, "$1").replace(/\.(?=e|$)/, "");
}

/** A value of `awk`'s as text. */
export const awkText = (value: unknown): string =>
  typeof value === "number" && !Number.isInteger(value) ? general(value, 6) : String(value);

/** The items that `xargs` reads. With `-I` each is a line. */
export function xargsItems(input: string, areLines: boolean): string[] {
  const item = areLines ? /(?![ \t])(?:"[^"\n]*"|'[^'\n]*'|\\.|[^\n])+/gsu : /(?:"[^"\n]*"|'[^'\n]*'|\\.|[^ \t\n])+/gsu;
  return (input.match(item) ?? []).map((text) =>
    text.replace(/"([^"]*)"|'([^']*)'|\\(.)|["']/gsu, (_, double?: string, single?: string, escaped?: string) => {
      const meant = double ?? single ?? escaped;
      if (meant === undefined) throw new Error("unmatched quote. Use -0, or -d '\\n'");
      return meant;
    }),
  );
}

const CLASSES = {
  alpha: /\p{Alphabetic}/u,
  alnum: /[\p{Alphabetic}\p{Nd}]/u,
  word: /[\p{Alphabetic}\p{Nd}_]/u,
  lower: /\p{Lowercase}/u,
  upper: /\p{Uppercase}/u,
};
/** No letter comes after the planes of ideographs. */
const LAST_LETTER = 0x3_ff_ff;
const knownRanges = new Map<string, number[]>();

export const isLetterOrDigit = (code: number): boolean => CLASSES.alnum.test(String.fromCodePoint(code));

/** The first and last code point of each stretch of a class such as `[:alpha:]`, as in a UTF-8 locale. */
export function classRanges(name: keyof typeof CLASSES): number[] {
  const ranges = knownRanges.get(name) ?? [];
  if (knownRanges.has(name)) return ranges;
  for (let code = 0; code <= LAST_LETTER; code += 1) {
    const wasInside = ranges.length % 2 === 1;
    if (CLASSES[name].test(String.fromCodePoint(code)) !== wasInside) ranges.push(wasInside ? code - 1 : code);
  }
  knownRanges.set(name, ranges);
  return ranges;
}

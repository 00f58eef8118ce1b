export type Decimal = "." | ",";

/** JavaScript would round a number with more. */
const EXACT_DIGITS = 15;

const PLAIN: Record<Decimal, RegExp> = { ".": /^-?\d+(\.\d+)?$/, ",": /^-?\d+$/ };
const AROUND = /^(\(?)(-?)(?:[A-Z]{0,2}\p{Sc} ?)?([-+]?)([\d.,][\d.,' ]*?)(e[-+]?\d{1,2})? ?(%|\p{Sc}|元)?(-?)(\)?)$/iu;
const DIGITS: Record<Decimal, RegExp> = {
  ".": /^(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  ",": /^(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d+))?$/,
};
/** Most cells are plain, and are settled without the slow way. */
const NO_THOUSANDS = /^-?\d+\.\d\d?$/;
const LONGEST_NUMBER = 40;

/** Digits that would not survive as a number: an id, a postcode or a telephone number. */
export const isCode = (text: string): boolean => /^(0\d+|\+\d{7,}|-?\d{16,})$/.test(text);

/** As people and spreadsheets write one: `1,234.5`, `1 234,5`, `(12)`, `$3` or `12%`. Null for anything else. */
export function parseNumber(text: string, decimal: Decimal): number | null {
  if (text.length <= EXACT_DIGITS && PLAIN[decimal].test(text)) return Number(text);
  if (text.length > LONGEST_NUMBER || (decimal === "," && NO_THOUSANDS.test(text))) return null;
  const found = AROUND.exec(text.normalize("NFKC").replace("−", "-").replaceAll("’", "'"));
  if (!found) return null;
  const [, open, before, sign, digits = "", exponent = "", unit, after, close] = found;
  const [, whole, fraction = "0"] = DIGITS[decimal].exec(digits) ?? [];
  const minuses = [open, before, sign === "-", after].filter(Boolean).length;
  if (whole === undefined || minuses > 1 || Boolean(open) !== Boolean(close)) return null;
  const wholeDigits = whole.replace(/\D/g, "");
  if (wholeDigits.length > EXACT_DIGITS) return null;
  const power = Number(exponent.slice(1)) - (unit === "%" ? 2 : 0);
  return Number(`${minuses ? "-" : ""}${wholeDigits}.${fraction}e${power}`);
}

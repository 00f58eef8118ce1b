/** A date as it was written. A range may leave the year or the month to its other end. */
export type WrittenDate = { year?: number; month?: number; day: number; isAmbiguous?: boolean };
/** `isUnclear`: the number after the dash may be the end of a range, or the start of a note. */
export type Found = { from: WrittenDate; to?: WrittenDate; end: number; isUnclear?: boolean };

const MONTHS = "january february march april may june july august september october november december".split(" ");
const MONTH = `(?<name>${[...MONTHS, "sept", ...MONTHS.map((name) => name.slice(0, 3))].join("|")})(?![a-z])\\.?`;
const DAY = "(?<day>\\d{1,2})(?!\\d)(?:st|nd|rd|th| ?[日号])?";
const YEAR = "(?:,?[ -](?<year>\\d{4})(?!\\d))?";

const sticky = (source: string): RegExp => new RegExp(source, "iy");

const DAY_THEN_MONTH = sticky(`${DAY}\\.?[ -]?(?:of )?${MONTH}${YEAR}`);
const BARE_DAY = sticky(`${DAY}(?![-/.:]\\d)${YEAR}`);
/** A number that counts or names something else, as in "10th anniversary" and "3号楼". */
const NOT_A_DAY = sticky(
  "\\d+(?:st|nd|rd|th)?[ -]?(?:(?:anniversary|birthday|annual|years?|days?|weeks?|hours?|[ap]m)\\b|天|周年|[点时%届]|号[楼线馆厅])",
);
const WHOLE_DATES = [
  sticky(`(?<year>\\d{4}) ?[-/.年] ?(?<month>\\d{1,2}) ?[-/.月] ?${DAY}`),
  sticky("(?<year>20\\d\\d)(?<month>\\d\\d)(?<day>\\d\\d)(?!\\d)"),
  // With dots the day comes first everywhere.
  sticky("(?<day>\\d{1,2})\\.(?<month>\\d{1,2})\\.(?<year>\\d{4})?(?!\\d)"),
  sticky("(?<first>\\d{1,2})[-/](?<second>\\d{1,2})[-/](?<year>\\d{4})(?!\\d)"),
  sticky(`(?<month>\\d{1,2}) ?月 ?${DAY}`),
  DAY_THEN_MONTH,
  sticky(`${MONTH} ?${DAY}${YEAR}`),
];
const RANGE_ENDS = [...WHOLE_DATES, sticky(`(?<month>\\d{1,2})[-/.]${DAY}`), BARE_DAY];
const RANGE_MARK =
  / ?(?:[-=]*>|-+|[~→]|\.{2,3}|起?[至到]|(?:up )?(?:to|through|thru|until|till)\b(?: and including)?(?: the)?) ?/iy;
const AND = / ?(?:and|[&和与])(?: the)? ?/iy;
/** ISO 8601's own range. With spaces, or with a third date, a slash divides a list. */
const ISO_RANGE = /(?<!\/)\d{4}-\d\d-\d\d\/\d{4}-\d\d-\d\d(?!\/)/y;
const SLASH = /\//y;
const LEADING_DAY = sticky(DAY);

function matchAt(pattern: RegExp, text: string, index: number): { groups: Record<string, string>; end: number } | null {
  pattern.lastIndex = index;
  const match = pattern.exec(text);
  return match && { groups: match.groups ?? {}, end: pattern.lastIndex };
}

function toSpelt({ year, month, name, day, first, second }: Record<string, string | undefined>): WrittenDate {
  const known = { ...(year && { year: Number(year) }) };
  if (first) {
    const [a, b] = [Number(first), Number(second)];
    return { ...known, month: Math.min(a, b), day: Math.max(a, b), isAmbiguous: a !== b && Math.max(a, b) <= 12 };
  }
  const named = name && MONTHS.findIndex((full) => full.startsWith(name.toLowerCase())) + 1;
  return { ...known, ...((month || named) && { month: Number(month ?? named) }), day: Number(day) };
}

function dateAt(patterns: RegExp[], text: string, index: number): { date: WrittenDate; end: number } | null {
  for (const pattern of patterns) {
    const match = matchAt(pattern, text, index);
    if (match) return { date: toSpelt(match.groups), end: match.end };
  }
  return null;
}

function rangeMarkAt(text: string, index: number, end: number): { end: number } | null {
  const isBetween =
    /between (?:the )?$/i.test(text.slice(Math.max(0, index - 12), index)) ||
    /^[和与][^,。]{1,16}之间/.test(text.slice(end, end + 20));
  const own = isBetween ? AND : matchAt(ISO_RANGE, text, index) && SLASH;
  return (own && matchAt(own, text, end)) ?? matchAt(RANGE_MARK, text, end);
}

/** A dash also leads into a note, so what follows it may be the note's first words, as in "2027-05-03 - 10.30 talk". */
function mayOpenNote(from: string, mark: string, to: string, rest: string): boolean {
  if (!/^ ?-+ ?$/.test(mark) || /\d{4}|日$/.test(to) || !/^[ -]?[\p{L}(]/u.test(rest)) return false;
  if (/-\d\d?$/.test(from)) return true;
  return !/[a-z]{3}/i.test(to) && (mark.includes(" ") || /\d{4}$/.test(from));
}

/** The date or range that begins at an index of tidied text, and where it ends. */
export function findDatesAt(text: string, index: number): Found | null {
  if (/[a-z\d]{2}/i.test(text.slice(Math.max(0, index - 1), index + 1))) return null;
  const whole = dateAt(WHOLE_DATES, text, index);
  // A day alone can only open a range like "1-7 Oct".
  const start = whole ?? dateAt([LEADING_DAY], text, index);
  if (!start) return null;
  const mark = rangeMarkAt(text, index, start.end);
  const isEnd = mark && !matchAt(NOT_A_DAY, text, mark.end);
  const finish = isEnd && dateAt(whole ? RANGE_ENDS : [DAY_THEN_MONTH], text, mark.end);
  if (!mark || !finish) return whole && { from: whole.date, end: whole.end };
  const isUnclear = mayOpenNote(
    text.slice(index, start.end),
    text.slice(start.end, mark.end),
    text.slice(mark.end, finish.end),
    text.slice(finish.end, finish.end + 2),
  );
  return { from: start.date, to: finish.date, end: finish.end, isUnclear };
}

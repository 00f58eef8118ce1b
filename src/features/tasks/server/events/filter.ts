import type { FilterRule } from "../../event-settings";

/** `data` is the body's JSON or its form's fields, if it has either. */
type Filtered = { headers: Record<string, string>; text: string; data: unknown };

/** The first rule that the event fails. */
export function failedRule(rules: FilterRule[], event: Filtered): FilterRule | undefined {
  return rules.find((rule) => {
    const isMatch = valuesFor(rule, event).some((value) => rule.is.some((pattern) => matches(pattern, value)));
    return isMatch === Boolean(rule.not);
  });
}

function valuesFor({ in: place, name }: FilterRule, { headers, text, data }: Filtered): string[] {
  if (place === "body" && name === "") return [text];
  const found = place === "header" ? valuesAt(headers, [name.toLowerCase()]) : valuesAt(data, name.split("."));
  return found.map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
}

/** A list stands for each of its items, unless the path picks one by number. Null counts as absent. */
function valuesAt(value: unknown, path: string[]): unknown[] {
  const [key, ...rest] = path;
  if (value === null || value === undefined) return [];
  if (Array.isArray(value) && !/^\d+$/.test(key ?? "")) return value.flatMap((item) => valuesAt(item, path));
  if (key === undefined) return [value];
  const isThere = typeof value === "object" && Object.hasOwn(value, key);
  return isThere ? valuesAt((value as Record<string, unknown>)[key], rest) : [];
}

/** `*` stands for any text. Each piece is looked for once, so no pattern can backtrack. */
export function matches(pattern: string, value: string): boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return value === first;
  if (!value.startsWith(first)) return false;
  let from = first.length;
  for (const piece of pieces) {
    const at = value.indexOf(piece, from);
    if (at < 0) return false;
    from = at + piece.length;
  }
  return value.length - last.length >= from && value.endsWith(last);
}

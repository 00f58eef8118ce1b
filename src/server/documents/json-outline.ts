const MAX_CHARS = 2500;
const MAX_DEPTH = 6;
const MAX_KEYS = 50;
const MAX_KEY_CHARS = 60;
const MAX_CHOICES = 4;
const MAX_EXAMPLE_CHARS = 30;

type JsonObject = Record<string, unknown>;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A few values that come again and again are choices, such as states, and are all shown. */
function ofStrings(strings: string[]): string {
  const distinct = new Set(strings);
  const short = [...distinct].filter((text) => text && text.length <= MAX_EXAMPLE_CHARS);
  const areChoices = distinct.size <= MAX_CHOICES && distinct.size < strings.length;
  const shown = short.slice(0, areChoices ? MAX_CHOICES : 1);
  return shown.map((text) => JSON.stringify(text)).join(" | ") || "string";
}

function ofNumbers(numbers: number[]): string {
  // An example would show it rounded.
  return numbers.some((number) => Math.abs(number) > Number.MAX_SAFE_INTEGER) ? "number past 2^53" : String(numbers[0]);
}

function ofArrays(arrays: unknown[][], depth: number): string {
  const least = arrays.reduce((length, array) => Math.min(length, array.length), Infinity);
  const most = arrays.reduce((length, array) => Math.max(length, array.length), 0);
  if (most === 0) return "[]";
  return `[${least === most ? most : `${least} to ${most}`} × ${depth > 0 ? outline(arrays.flat(), depth - 1) : "…"}]`;
}

function ofObjects(objects: JsonObject[], depth: number): string {
  if (depth === 0) return "{…}";
  const members = new Map<string, unknown[]>();
  for (const object of objects) {
    for (const [key, value] of Object.entries(object)) {
      if (!members.has(key)) members.set(key, []);
      members.get(key)?.push(value);
    }
  }
  const shown = [...members]
    .filter(([key]) => key.length <= MAX_KEY_CHARS)
    .slice(0, MAX_KEYS)
    .map(([key, values]) => {
      const name = /^\w+$/.test(key) ? key : JSON.stringify(key);
      return `${name}${values.length < objects.length ? "?" : ""}: ${outline(values, depth - 1)}`;
    });
  const more = members.size > shown.length ? [`and ${members.size - shown.length} more keys`] : [];
  return `{${[...shown, ...more].join(", ")}}`;
}

/** What all the values at one place have in common, so that a key which only the last item has is shown too. */
function outline(values: unknown[], depth: number): string {
  const [objects, arrays] = [values.filter(isObject), values.filter(Array.isArray)];
  const strings = values.filter((value) => typeof value === "string");
  const numbers = values.filter((value) => typeof value === "number");
  const kinds = [
    objects.length > 0 && ofObjects(objects, depth),
    arrays.length > 0 && ofArrays(arrays, depth),
    strings.length > 0 && ofStrings(strings),
    numbers.length > 0 && ofNumbers(numbers),
    values.some((value) => typeof value === "boolean") && "boolean",
    values.includes(null) && "null",
  ];
  return kinds.filter(Boolean).join(" | ");
}

/** Its keys and counts, with an example for each short value, as deep as there is room for. */
export function outlineJson(value: unknown): string {
  for (let depth = MAX_DEPTH; ; depth -= 1) {
    const text = outline([value], depth);
    if (text.length <= MAX_CHARS || depth === 0) return text;
  }
}

import { storableText } from "@/lib/storable-text";

/** Models and tools can produce NUL and broken surrogates, which PostgreSQL refuses. A run must not fail for those. */
export function storable<Value>(value: Value): Value {
  if (typeof value === "string") return storableText(value) as Value;
  if (Array.isArray(value)) return value.map(storable) as Value;
  if (value === null || typeof value !== "object" || value instanceof Date) return value;
  return Object.fromEntries(Object.entries(value).map(storable)) as Value;
}

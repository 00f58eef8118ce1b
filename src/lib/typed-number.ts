const MULTIPLES: Record<string, number> = { k: 1000, m: 1_000_000, 万: 10_000 };

/**
 * Reads `128,000`, `128k` or `$2.50`. Blank is null.
 * NaN is anything else, such as `2,5`, where the comma could mean two things.
 */
export function readNumber(typed: string): number | null {
  const text = typed.normalize("NFKC").replace("。", ".").trim().toLowerCase();
  if (!text) return null;
  const [, digits, unit = ""] = /^\$?\s*([1-9]\d{0,2}(?:[, ]\d{3})+(?:\.\d+)?|\d*\.?\d+)\s*([km万])?$/.exec(text) ?? [];
  const value = Number(digits?.replace(/[, ]/g, ""));
  return unit ? Math.round(value * (MULTIPLES[unit] ?? 1)) : value;
}

/** Takes full-width digits and grouped thousands. Anything else that isn't a whole number is NaN. */
export function parseWhole(typed: string): number {
  const text = typed.normalize("NFKC").trim();
  return /^(\d+|\d{1,3}([, ]\d{3})+)$/.test(text) ? Number(text.replace(/\D/g, "")) : Number.NaN;
}

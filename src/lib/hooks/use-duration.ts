import { useFormatter } from "next-intl";

const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** Puts a span of seconds into words, such as "1 hr, 30 min". */
export function useDuration(): (seconds: number) => string {
  const format = useFormatter();
  const amount = (value: number, unit: string): string =>
    format.number(value, { style: "unit", unit, maximumFractionDigits: 1 });

  return (seconds) => {
    if (seconds > 0 && seconds < 1) return amount(Math.round(seconds * 1000), "millisecond");
    if (seconds < 60) return amount(seconds, "second");
    const parts: string[] = [];
    let rest = Math.round(seconds);
    for (const [unit, size] of UNITS) {
      if (rest >= size) parts.push(amount(Math.floor(rest / size), unit));
      rest %= size;
    }
    if (rest > 0) parts.push(amount(rest, "second"));
    return format.list(parts, { type: "unit", style: "narrow" });
  };
}

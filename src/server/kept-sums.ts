// Adding up a large workspace's history takes too long to repeat for each look, so each server keeps the sums a while.
import { MINUTE } from "@/lib/time/wall-time";
import { log } from "./log";
import { processWide } from "./process-wide";

const RENEWED_AFTER_MS = MINUTE;
const MOST_AGE_MS = 10 * MINUTE;
const MOST_KEPT = 200;

/** Sums of fewer rows are quick, and always fresh. */
export const MOST_ROWS_LIVE = 10_000;

type Made<Sums> = { sums: Sums; rowsRead: number };
type Dated<Sums> = Sums & { asOf: string };
type Entry = { kept: Dated<object>; renewal?: Promise<Dated<object>> };

const entries = processWide("keptSums", () => new Map<string, Entry>());

/** `key` must hold all that the sums depend on, the workspace included. A look at old ones renews them behind it. */
export async function keptSums<Sums extends object>(
  key: unknown[],
  now: Date,
  addUp: () => Promise<Made<Sums>>,
): Promise<Dated<Sums>> {
  const name = JSON.stringify(key);
  async function renew(): Promise<Dated<Sums>> {
    const { sums, rowsRead } = await addUp();
    const dated = { ...sums, asOf: now.toISOString() };
    entries.delete(name);
    if (rowsRead > MOST_ROWS_LIVE) entries.set(name, { kept: dated });
    for (const oldest of [...entries.keys()].slice(0, -MOST_KEPT)) entries.delete(oldest);
    return dated;
  }

  const entry = entries.get(name);
  if (!entry) return renew();
  const age = Math.abs(+now - Date.parse(entry.kept.asOf));
  if (age >= RENEWED_AFTER_MS && !entry.renewal) {
    entry.renewal = renew();
    entry.renewal.catch((err) => {
      entries.delete(name);
      log.error({ err }, "Could not renew the kept sums");
    });
  }
  return (age < MOST_AGE_MS ? entry.kept : entry.renewal) as Dated<Sums>;
}

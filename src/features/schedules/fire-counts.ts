import { countUpTo, listed, slice } from "./batches/batch";
import { deadlineOf, firesBetween, type Search } from "./fires";
import type { Schedule } from "./schema";

export type Tally = { period: number; count: number; first: number; last: number; earliest: number[] };
type TallyRequest = Search & { edges: number[]; runsLeft: number; keep: number };

/**
 * Counts the next `runsLeft` fires by period, without visiting each. Period n is [edges[n], edges[n + 1]), and one with
 * no fire is left out. Its `earliest` are its first `keep` fires.
 */
export function tallyFires(
  schedule: Schedule,
  { after, anchor, edges, runsLeft, keep, calendar }: TallyRequest,
): Tally[] {
  const [start = 0] = edges;
  const last = Math.min((edges.at(-1) ?? 0) - 1, deadlineOf(schedule));
  // Fires before the first period matter only if they use up runs.
  const from = Number.isFinite(runsLeft) ? after.getTime() : Math.max(after.getTime(), start - 1);
  const tallies: Tally[] = [];
  let left = runsLeft;
  let period = 0;
  for (const whole of firesBetween(schedule, from, last, anchor, calendar)) {
    if (left <= 0) break;
    const batch = slice(whole, 0, Math.min(whole.size, left));
    left -= batch.size;
    for (let index = countUpTo(batch, start - 1); index < batch.size; ) {
      const first = batch.at(index);
      while ((edges[period + 1] ?? Infinity) <= first) period++;
      const end = countUpTo(batch, (edges[period + 1] ?? Infinity) - 1);
      const open = tallies.at(-1);
      const tally = open?.period === period ? open : { period, count: 0, first, last: first, earliest: [] };
      if (tally !== open) tallies.push(tally);
      tally.count += end - index;
      tally.last = batch.at(end - 1);
      for (; index < end && tally.earliest.length < keep; index++) tally.earliest.push(batch.at(index));
      index = end;
    }
  }
  return tallies;
}

type DueFires = { recent: Date[]; older: { count: number; from: Date; to: Date } | null };

/** The fires in [first, now]: the last `keep` one by one, and a summary of the rest. `first` is always one of them. */
export function dueFires(
  schedule: Schedule,
  { first, now, anchor, keep, calendar }: Omit<Search, "after"> & { first: Date; now: Date; keep: number },
): DueFires {
  if (first > now) return { recent: [], older: null };
  const last = Math.min(now.getTime(), deadlineOf(schedule));
  const batches = [listed([first.getTime()]), ...firesBetween(schedule, first.getTime(), last, anchor, calendar)];
  const olderCount = batches.reduce((total, { size }) => total + size, 0) - keep;

  const due: DueFires = { recent: [], older: null };
  let toSkip = Math.max(0, olderCount);
  for (const batch of batches) {
    const skipped = Math.min(toSkip, batch.size);
    toSkip -= skipped;
    if (skipped > 0) due.older = { count: olderCount, from: first, to: new Date(batch.at(skipped - 1)) };
    for (let index = skipped; index < batch.size; index++) due.recent.push(new Date(batch.at(index)));
  }
  return due;
}

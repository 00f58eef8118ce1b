/**
 * Consecutive fires in rising order, computed on demand. Each kind of schedule yields its fires as batches, so that
 * years of them can be searched and counted without visiting each one.
 */
export type Batch = { size: number; at: (index: number) => number };

export function listed(times: number[], shift = 0): Batch {
  return { size: times.length, at: (index) => (times[index] ?? Number.NaN) + shift };
}

export function evenlySpaced(first: number, step: number, last: number): Batch {
  return { size: Math.max(0, Math.floor((last - first) / step) + 1), at: (index) => first + index * step };
}

/** How many of the fires are at or before an instant. */
export function countUpTo(batch: Batch, instant: number): number {
  let low = 0;
  let high = batch.size;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (batch.at(middle) <= instant) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function slice(batch: Batch, start: number, end = batch.size): Batch {
  return { size: Math.max(0, end - start), at: (index) => batch.at(start + index) };
}

import { setTimeout as sleep } from "node:timers/promises";
import { processWide } from "./process-wide";

/** Reads and small updates still work on a full disk, so only a refused write shows it. It counts for this long. */
const FULL_FOR_MS = 10_000;
const RETRY_MS = 2000;
const DISK_FULL = "53100";

const disk = processWide("disk", () => ({ fullUntil: 0 }));

export function noteFullDisk(): void {
  disk.fullUntil = performance.now() + FULL_FOR_MS;
}

/** Given each error that the database sends, whichever query it is for. */
export function watchForFullDisk({ code }: { code?: string }): void {
  if (code === DISK_FULL) noteFullDisk();
}

export const isDiskFull = (): boolean => performance.now() < disk.fullUntil;

/** For a write whose work has been paid for, or can't be done again. It waits out a full disk, until `signal` aborts. */
export async function whenThereIsRoom<Result>(write: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!isDiskFull()) throw error;
      await sleep(RETRY_MS, undefined, { signal });
    }
  }
}

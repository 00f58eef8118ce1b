import { withQueue } from "@/ledger/lock";
import { startWakeLoop } from "@/lib/wake-loop";
import { announceChange } from "@/server/changes";
import { inSlices, SliceSizer } from "@/server/database/bulk";
import { db } from "@/server/database/client";
import { log } from "@/server/log";
import type { Period } from "../../retention-schema";
import { ageOf, REMOVALS, retentionOf } from "./periods";
import { follow, shrink, stillGoing, type Walk } from "./walk";

const SWEEP_EVERY_MS = 3_600_000;
const LOOK_EVERY_MS = 5000;
const MOST_AT_ONCE = 100;

class Interrupted extends Error {}

/** Runs beside either driver, since a first sweep can take many minutes. */
export function startRetention(): { stop(): Promise<void> } {
  const stopping = new AbortController();
  const loop = startWakeLoop(async () => {
    await prune(new Date(), stopping.signal).catch((err) => log.error({ err }, "Could not look for old data"));
    return new Date(Date.now() + LOOK_EVERY_MS);
  });
  return {
    stop() {
      stopping.abort();
      return loop.stop();
    },
  };
}

/** Sweeps each workspace whose periods have changed, or that no server has begun to sweep within the hour. */
export async function prune(now: Date, signal?: AbortSignal): Promise<void> {
  while (!signal?.aborted) {
    const [due] = await db().$queryRaw<{ id: string }[]>`
      UPDATE workspaces SET swept_at = ${now} WHERE id = (
        SELECT id FROM workspaces
        WHERE retention IS NOT NULL
          AND swept_at BETWEEN ${new Date(+now - SWEEP_EVERY_MS + 1)} AND ${new Date(Math.max(+now, Date.now()) + SWEEP_EVERY_MS)} IS NOT TRUE
        LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
      ) RETURNING id`;
    if (!due) return;
    for (const period of Object.keys(REMOVALS) as Period[]) {
      await sweep(due.id, period, now, signal).catch((err) => {
        if (!(err instanceof Interrupted)) log.error({ err, period }, "Could not remove old data");
      });
    }
    // So that the next start carries on at once.
    if (signal?.aborted) await db().workspace.updateMany({ where: due, data: { sweptAt: null } });
  }
}

async function sweep(workspaceId: string, period: Period, now: Date, signal?: AbortSignal): Promise<void> {
  async function daysNow(): Promise<number | null> {
    const workspace = await db().workspace.findUnique({ where: { id: workspaceId }, select: { retention: true } });
    return workspace && retentionOf(workspace)[period];
  }
  const days = await daysNow();
  if (!days) return;
  const age = ageOf(workspaceId, days, now);
  /** An admin who thinks better of it stops the removal there and then. */
  async function checkStillWanted(): Promise<void> {
    if (signal?.aborted || (await daysNow()) !== days) throw new Interrupted();
  }

  let removed = 0;
  for (const removal of await REMOVALS[period](age)) {
    removed += await ("where" in removal
      ? inSlices((rows) => checkStillWanted().then(() => shrink(removal, rows)))
      : removeAlong(removal, age.cutoff, checkStillWanted));
  }
  if (removed === 0) return;
  log.info({ workspaceId, period, rows: removed }, "Removed old data");
  announceChange(workspaceId);
}

async function removeAlong(walk: Walk, cutoff: Date, check: () => Promise<void>): Promise<number> {
  const sizer = new SliceSizer(MOST_AT_ONCE);
  let removed = 0;
  for await (const found of follow(walk, cutoff)) {
    removed += found.length;
    await check();
    while (found.length > 0) {
      const ids = found.splice(0, sizer.rows);
      await walk.lighten?.(ids);
      while (
        await sizer.time(
          () => removePart(walk, cutoff, ids),
          () => ids.length,
        )
      )
        await check();
    }
  }
  return removed;
}

/** Under the queue's lock, so that no retry, message or task comes to rest on a row as it goes. True if more is left. */
async function removePart(walk: Walk, cutoff: Date, found: string[]): Promise<boolean> {
  const { remove } = walk;
  if (!remove) return false;
  return withQueue(async (tx) => {
    const ids = await stillGoing(tx, walk, cutoff, found);
    return ids.length > 0 && (await remove(tx, ids)) === true;
  });
}

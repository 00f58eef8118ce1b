import { readSchedule } from "@/features/schedules/rules";
import { reschedule } from "@/features/tasks/server/transitions";
import { changeQueue } from "@/ledger/lock";
import { announceChange } from "@/server/changes";
import { db } from "@/server/database/client";

/** A heartbeat's hours are in its owner's zone, so they move when the owner does. */
export async function followOwnersZones(now: Date): Promise<void> {
  const moved = await db().$queryRaw<{ id: string; ownerId: string; timezone: string }[]>`
    SELECT task.id, task.owner_id AS "ownerId", users.timezone FROM heartbeats
    JOIN tasks task ON task.id = heartbeats.task_id JOIN users ON users.id = task.owner_id
    WHERE task.status = 'active' AND task.schedule ->> 'timezone' <> users.timezone`;
  for (const { id, ownerId, timezone } of moved) {
    const changed = await changeQueue(async (tx) => {
      const task = await tx.task.findFirst({ where: { id, ownerId, status: "active" } });
      const schedule = task && readSchedule({ ...(task.schedule as object), timezone });
      return schedule && reschedule(tx, task, schedule, timezone, now);
    });
    if (changed) announceChange(changed.workspaceId);
  }
}

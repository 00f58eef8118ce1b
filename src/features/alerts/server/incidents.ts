import type { Incident } from "@/generated/prisma/client";
import type { LockedTx } from "@/ledger/lock";
import { type Alert, followSigns, type Sign } from "../rules";

/** Opens and closes incidents as the signs say, and returns the alerts that this calls for. */
export async function applySigns(tx: LockedTx, signs: Sign[]): Promise<Alert[]> {
  if (signs.length === 0) return [];
  const before = await tx.$queryRaw<Incident[]>`
    DELETE FROM incidents WHERE task_id = ANY(${[...new Set(signs.map(({ taskId }) => taskId))]}::uuid[])
    RETURNING task_id AS "taskId", kind::text, lane, owner_id AS "ownerId", summarised, opened_at AS "openedAt"`;
  const { open, alerts, endings } = followSigns(before, signs);
  if (open.length > 0) await tx.incident.createMany({ data: open });
  for (const { workspaceId, ownerId, at } of endings) {
    await tx.incident.deleteMany({
      where: { ownerId, summarised: true, openedAt: { lte: at }, task: { workspaceId } },
    });
  }
  return alerts;
}

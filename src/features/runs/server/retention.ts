import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { lockedActor } from "@/access/workspace-lock";
import { db, transaction } from "@/server/database/client";
import type { PreviewRetention, Retention, RetentionPreview } from "../schema";
import { expiredRuns } from "./prune";

export async function getRetention(actor: Actor): Promise<Retention> {
  authorize(actor, "workspace:configure");
  const { retentionDays } = await db().workspace.findUniqueOrThrow({ where: { id: actor.workspaceId } });
  return { days: retentionDays };
}

export function setRetention(actor: Actor, { days }: Retention): Promise<Retention> {
  return transaction(async (tx) => {
    authorize(await lockedActor(tx, actor), "workspace:configure");
    const { id, name, retentionDays } = await tx.workspace.findUniqueOrThrow({ where: { id: actor.workspaceId } });
    if (days === retentionDays) return { days };
    await tx.workspace.update({ where: { id }, data: { retentionDays: days } });
    const details = { from: String(retentionDays ?? "off"), to: String(days ?? "off") };
    await recordAudit(tx, actor, "workspace.retentionChanged", [{ id, name }], details);
    return { days };
  });
}

/** What would go at once, if only this many days were kept. */
export async function previewRetention(caller: Caller, { days }: PreviewRetention): Promise<RetentionPreview> {
  authorize(caller, "workspace:configure");
  const [counts] = await db().$queryRaw<[RetentionPreview]>`
    SELECT count(*) FILTER (WHERE NOT "goesWhole" AND EXISTS (SELECT FROM run_steps WHERE run_id = run.id))::int AS traces,
           count(*) FILTER (WHERE "goesWhole")::int AS "quietRuns"
    FROM (${expiredRuns(caller.workspaceId, days, caller.clock())}) run`;
  return counts;
}

import { type Actor, authorize } from "@/access/actor";
import { recordAudit } from "@/access/audit";
import type { Caller } from "@/access/caller";
import { lockedActor } from "@/access/workspace-lock";
import { Prisma } from "@/generated/prisma/client";
import { db, transaction } from "@/server/database/client";
import {
  COUNTED,
  type Counted,
  PERIOD_NAMES,
  type PreviewRetention,
  type Retention,
  type RetentionPreview,
  type SetRetention,
} from "../../retention-schema";
import { ageOf, REMOVALS, retentionOf } from "./periods";
import { count } from "./walk";

export async function getRetention(actor: Actor): Promise<Retention> {
  authorize(actor, "workspace:configure");
  return retentionOf(await db().workspace.findUniqueOrThrow({ where: { id: actor.workspaceId } }));
}

export function setRetention(actor: Actor, wanted: SetRetention): Promise<Retention> {
  return transaction(async (tx) => {
    authorize(await lockedActor(tx, actor), "workspace:configure");
    const workspace = await tx.workspace.findUniqueOrThrow({ where: { id: actor.workspaceId } });
    const periods = retentionOf(workspace);
    for (const period of PERIOD_NAMES) {
      const days = wanted[period];
      if (days === undefined || days === periods[period]) continue;
      const details = { period, from: String(periods[period] ?? "off"), to: String(days ?? "off") };
      await recordAudit(tx, actor, "workspace.retentionChanged", [workspace], details);
      periods[period] = days;
    }
    const retention = Object.values(periods).some(Boolean) ? periods : Prisma.DbNull;
    await tx.workspace.update({ where: { id: workspace.id }, data: { retention, sweptAt: null } });
    return periods;
  });
}

/** What would go at once under each of these periods, taken by itself. */
export async function previewRetention(caller: Caller, periods: PreviewRetention): Promise<RetentionPreview> {
  authorize(caller, "workspace:configure");
  const names = Object.values(COUNTED).flat();
  const counts = Object.fromEntries(names.map((name) => [name, 0])) as Record<Counted, number>;
  const estimated = new Set<Counted>();
  for (const period of PERIOD_NAMES) {
    const days = periods[period];
    if (!days) continue;
    const age = ageOf(caller.workspaceId, days, caller.clock());
    for (const removal of await REMOVALS[period](age)) {
      if (!removal.counted) continue;
      const { total, isExact } = await count(removal, age.cutoff, period === "days");
      counts[removal.counted] += total;
      if (!isExact) estimated.add(removal.counted);
    }
  }
  return { ...counts, estimated: [...estimated] };
}

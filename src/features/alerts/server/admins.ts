import { rolesThatMay } from "@/access/roles";
import type { Reason } from "@/i18n/reasons";
import type { Transaction } from "@/server/database/client";
import { raiseAlerts } from "./raise";

/** Tells the admins of one workspace, or with none given, those of every workspace and of the instance. */
export async function alertAdmins(
  tx: Transaction,
  { workspaceId }: { workspaceId?: string },
  reason: Reason,
  now: Date,
): Promise<{ workspaceId: string }[]> {
  const ofWorkspace = { role: { in: rolesThatMay("workspace:configure") } };
  const admins = await tx.member.findMany({
    where: workspaceId ? { workspaceId, ...ofWorkspace } : { OR: [ofWorkspace, { user: { isInstanceAdmin: true } }] },
    select: { workspaceId: true, userId: true },
  });
  const alerts = admins.map((admin) => ({ ...admin, reason }));
  await raiseAlerts(tx, alerts, now);
  return admins;
}

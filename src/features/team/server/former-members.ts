import type { AuditAction } from "@/access/audit";
import { db } from "@/server/database/client";

const DEPARTURES = ["member.removed", "member.left"] satisfies AuditAction[];

/** Someone who was once in a workspace may be told that it is there. To anyone else it is not found. */
export async function hasDeparted(userId: string, slug: string): Promise<boolean> {
  // A slug from a URL can hold a NUL, which PostgreSQL would refuse.
  if (slug.includes("\0")) return false;
  const where = { workspace: { slug }, subjectId: userId, action: { in: DEPARTURES } };
  return (await db().auditEvent.findFirst({ where, select: { id: true } })) !== null;
}

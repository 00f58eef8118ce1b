import type { Prisma } from "@/generated/prisma/client";
import type { Messages } from "@/i18n/messages";
import type { Database, Transaction } from "@/server/database/client";
import type { Actor } from "./actor";

type Actions = Messages["team"]["audit"]["actions"];
/** Part of the stored format. Each has a sentence in the `team.audit.actions` messages. */
export type AuditAction = {
  [Subject in keyof Actions]: `${Subject}.${keyof Actions[Subject] & string}`;
}[keyof Actions];

/** Every admin reads these, so they hold names of things and of fields, never a secret or a conversation's text. */
export type AuditDetails = { from?: string; to?: string; role?: string; period?: string; fields?: string[] };

export async function recordAudit(
  tx: Transaction,
  actor: Pick<Actor, "workspaceId" | "userId" | "name">,
  action: AuditAction,
  subjects: { id: string; name: string }[],
  details: AuditDetails = {},
): Promise<void> {
  const event = { workspaceId: actor.workspaceId, actorId: actor.userId, actorName: actor.name, action, details };
  await tx.auditEvent.createMany({
    data: subjects.map(({ id, name }) => ({ ...event, subjectId: id, subjectName: name })),
  });
}

/** Whether any of these events shows that the user left a workspace or was removed from it. */
export async function hasLeft(tx: Database, userId: string, events: Prisma.AuditEventWhereInput): Promise<boolean> {
  const action = { in: ["member.removed", "member.left"] satisfies AuditAction[] };
  return (
    (await tx.auditEvent.findFirst({ where: { ...events, subjectId: userId, action }, select: { id: true } })) !== null
  );
}

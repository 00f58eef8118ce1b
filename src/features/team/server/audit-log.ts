import { type Actor, authorize } from "@/access/actor";
import type { AuditAction, AuditDetails } from "@/access/audit";
import { knownTopics } from "@/features/conversations/server/topic-access";
import { MESSAGES } from "@/i18n/messages";
import type { Page } from "@/lib/schemas";
import { db } from "@/server/database/client";
import { asUuid, newestFirst } from "@/server/database/queries";
import type { AuditSubject } from "../options";
import type { AuditEventView, ListAudit } from "../schema";

export async function listAuditEvents(actor: Actor, input: ListAudit): Promise<Page<AuditEventView>> {
  authorize(actor, "audit:read");
  const filter = {
    workspaceId: actor.workspaceId,
    actorId: input.actorId ? asUuid(input.actorId) : undefined,
    action: input.subject && { in: actionsOn(input.subject) },
  };
  const { items, nextCursor } = await newestFirst("createdAt", input, (page) =>
    db().auditEvent.findMany({ ...page, where: { ...page.where, ...filter } }),
  );
  // A topic's name is for those who see the topic.
  const topicIds = items.filter(({ action }) => action.startsWith("topic.")).map(({ subjectId }) => subjectId);
  const known = await db().topic.findMany({
    where: { id: { in: topicIds }, ...knownTopics(actor) },
    select: { id: true },
  });
  const hidden = new Set(topicIds.filter((id) => !known.some((topic) => topic.id === id)));
  const views = items.map((event) => ({
    id: event.id,
    action: event.action as AuditAction,
    actor: { id: event.actorId, name: event.actorName },
    subject: { id: event.subjectId, name: hidden.has(event.subjectId) ? "" : event.subjectName },
    details: event.details as AuditDetails,
    createdAt: event.createdAt.toISOString(),
  }));
  return { items: views, nextCursor };
}

function actionsOn(subject: AuditSubject): string[] {
  return Object.keys(MESSAGES.en.team.audit.actions[subject]).map((verb) => `${subject}.${verb}`);
}
